"""Models on the Hugging Face Hub, named ``owner/name`` or ``owner/name@revision``."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from twinarc.errors import ModelError
from twinarc.formats.files import StrPath

_NAME = re.compile(r"(?P<id>(?P<owner>\w[\w.-]*)/\w[\w.-]*)(@(?P<revision>\w[\w./-]*))?", re.ASCII)


@dataclass
class HubModel:
    name: str
    repository: str
    revision: str | None

    @classmethod
    def named(cls, model: StrPath) -> HubModel | None:
        """``None`` for what is surely a path, so that a mistyped one is sent nowhere."""
        if not isinstance(model, str) or not (match := _NAME.fullmatch(model)):
            return None
        if os.path.lexists(model if match["revision"] else match["owner"]):
            return None
        return cls(model, match["id"], match["revision"])

    def fetch(self, file: str) -> Path:
        """The file in the Hub's cache. Later files come from the same commit, and lie beside it."""
        from huggingface_hub import hf_hub_download

        try:
            path = Path(
                hf_hub_download(
                    self.repository, file, revision=self.revision, library_name="twinarc"
                )
            )
        except Exception as error:  # those of its HTTP client share no other base with its own
            raise ModelError(
                f"{self.name}: there is no such folder here, and the Hugging Face Hub "
                f"{_failure(error, file)}"
            ) from None
        self.revision = path.parents[file.count("/")].name
        return path


def _failure(error: Exception, file: str) -> str:
    from huggingface_hub import errors

    match error:
        case errors.GatedRepoError():
            return "asks you to accept the model's terms, and to run `hf auth login`."
        case errors.RepositoryNotFoundError():
            return "has no such model. Check the name or, if it is private, run `hf auth login`."
        case errors.RevisionNotFoundError():
            return "has no such revision. After @, name a branch, a tag or a commit."
        case errors.LocalEntryNotFoundError():
            return f"is out of reach, with no {file} in its cache. Check the name and the network."
        case errors.EntryNotFoundError():
            return f"has no {file} under that name. Name a model that `twinarc train` wrote."
    reason = str(error).strip().partition("\n")[0]
    return f"did not give {file}: {reason}"
