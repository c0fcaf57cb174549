"""Files that a setting names, of which a run of several languages may have one for each."""

from __future__ import annotations

from pathlib import Path

from twinarc.errors import InputError
from twinarc.formats.files import TextFile

LANGUAGE_SLOT = "{language}"


def language_file(setting: str, language: str) -> TextFile | None:
    """The file at a path, in which ``{language}`` stands for a code. A language may lack one."""
    if not setting:
        return None
    path = Path(setting.replace(LANGUAGE_SLOT, language)).expanduser()
    if LANGUAGE_SLOT not in setting or path.exists():
        return TextFile(path)
    if not (folder := Path(setting.partition(LANGUAGE_SLOT)[0] + "_").expanduser().parent).is_dir():
        raise InputError("no such folder.", str(folder))
    return None
