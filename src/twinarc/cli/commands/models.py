"""``twinarc models``."""

from __future__ import annotations

import json

from twinarc.cli.options import AsJson
from twinarc.formats.files import write_text
from twinarc.model.description import known_models, model_line

_MORE = """
--model also takes a folder that `twinarc train` wrote, or hf:owner/name on the Hugging Face Hub.
To add a model to this list, run `twinarc package MODEL -o dist`, and install the wheel with pip."""


def models(as_json: AsJson = False) -> None:
    """List the installed models, and say how to get more."""
    found = list(known_models())
    lines = [json.dumps(found, indent=2)] if as_json else [*map(model_line, found), _MORE]
    write_text(f"{line}\n" for line in lines)
