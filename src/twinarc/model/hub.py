"""Models on the Hugging Face Hub, named ``hf:owner/name`` or ``hf:owner/name@revision``."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from twinarc.errors import InputError, ModelError
from twinarc.formats.files import StrPath, write_text

HUB_PREFIX = "hf:"
HUB_ID = re.compile(r"(?P<id>\w[\w.-]*/\w[\w.-]*)(@(?P<revision>\w[\w./-]*))?", re.ASCII)
_COMMIT = re.compile("[0-9a-f]{40}")


@dataclass
class HubModel:
    """A model's repository. The first ``fetch`` finds the commit that all files come from."""

    name: str
    repository: str
    revision: str
    commit: str | None = None

    @classmethod
    def named(cls, model: StrPath) -> HubModel | None:
        """Split a name that starts with ``hf:``. Any other is local, and gives ``None``."""
        if not (isinstance(model, str) and model.startswith(HUB_PREFIX)):
            return None
        if not (match := HUB_ID.fullmatch(model.removeprefix(HUB_PREFIX))):
            raise ModelError(
                f"{model}: not the name of a model on the Hugging Face Hub. Write hf:owner/name, "
                "or hf:owner/name@revision."
            )
        revision = match["revision"] or "main"
        return cls(model, match["id"], revision, revision if _COMMIT.fullmatch(revision) else None)

    def fetch(self, file: str) -> Path:
        """Download a file into the Hub's cache, unless it is there, and return its path."""
        from huggingface_hub import hf_hub_download

        try:
            # By commit: given a branch, the library would move the cached branch at once.
            commit = self.commit = self.commit or self._find_commit(file)
            return Path(
                hf_hub_download(self.repository, file, revision=commit, library_name="twinarc")
            )
        except Exception as error:  # those of its HTTP client share no other base with its own
            raise ModelError(f"{self.name}: the Hugging Face Hub {_failure(error, file)}") from None

    def keep_for_offline_use(self, snapshot: Path) -> None:
        """Point the cached branch or tag at a snapshot that now holds a whole model."""
        reference = snapshot.parents[1] / "refs" / self.revision
        with suppress(OSError, InputError):  # the cache may be read-only
            if self.revision != snapshot.name:
                reference.parent.mkdir(parents=True, exist_ok=True)
                write_text([snapshot.name], reference)

    def _find_commit(self, file: str) -> str:
        """Ask the Hub what the revision stands for. If it does not answer, ask the cache."""
        from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

        url = hf_hub_url(self.repository, file, revision=self.revision)
        try:
            if commit := get_hf_file_metadata(url, library_name="twinarc").commit_hash:
                return commit
            raise ValueError("the answer names no commit. Check HF_ENDPOINT and any proxy.")
        except Exception:
            cached = try_to_load_from_cache(self.repository, file, revision=self.revision)
            if not isinstance(cached, str):
                raise
            return Path(cached).parent.name


def _failure(error: BaseException, file: str) -> str:
    """What the Hub did, to end a sentence."""
    from huggingface_hub import errors

    reason = str(error).strip().partition("\n")[0]
    match error:
        case errors.LocalEntryNotFoundError(__cause__=BaseException() as cause):
            return _failure(cause, file)
        case errors.GatedRepoError():
            return "asks you to accept the model's terms, and to run `hf auth login`."
        case errors.RepositoryNotFoundError():
            return "has no such model. Check the name or, if it is private, run `hf auth login`."
        case errors.RevisionNotFoundError():
            return "has no such revision. After @, name a branch, a tag or a commit."
        case errors.EntryNotFoundError():
            return f"has no {file} under that name. Name a model that `twinarc train` wrote."
        case errors.HfHubHTTPError() if error.response.status_code in (401, 403):
            status = error.response.status_code
            return f"refused access ({status}). Run `hf auth login` with a token that may read it."
        case errors.HfHubHTTPError() | ValueError():
            return f"did not give {file}: {reason}"
        case OSError(filename=str()):
            return f"has a cache that cannot be written: {reason}"
    return f"is out of reach ({reason}), with no {file} in its cache. Check the network."
