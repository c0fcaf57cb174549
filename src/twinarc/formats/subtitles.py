"""What is said in subtitles: SubRip, WebVTT and SubViewer."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from twinarc.errors import InputError

_PAUSE = 2  # seconds of silence, which end a sentence that has no full stop
_TIMES = r"[\d:.,]+ *--> *\d|\d+:\d+:\d+\.\d+,\d+:\d+:"
_CUE_WITH_TEXT = re.compile(rf"^ *(?:{_TIMES}).*\n(?!\d+ *\n.*-->).*\S", re.MULTILINE)
_STYLE = re.compile(
    r"</?(?:[biuscv]|font|lang|ruby)(?:[. ][^<>]*)?>|<[\d:.]+>|<rt>[^<]*(?:</rt>)?|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_TIMED_WORD = re.compile(r"<[\d:.]+><c")
_NEW_SPEAKER = re.compile(r"(?:[-–—](?!\d)|>>+)\s*")
_VOICE = re.compile(r"<v[^ >]* ([^>]*)>")


def subtitle_text(source: str) -> str:
    """The cues' words. A sentence may run on through cues, but not into another speaker's."""
    parts: list[str] = []
    for line, is_break in _spoken_lines(source):
        if parts:
            parts.append("\n\n" if is_break else " ")
        parts.append(line)
    return "".join(parts)


def _spoken_lines(source: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether a paragraph starts with it."""
    rolls = bool(_TIMED_WORD.search(source))  # automatic captions repeat each line as they scroll
    previous, end, voice = "", 0, None
    for cue in _cues(source):
        is_break, end = cue.start_in_seconds - end > _PAUSE, cue.end_in_seconds
        for given in cue.lines:
            if named := _VOICE.match(given):
                is_break, voice = is_break or named[1] != voice, named[1]
            line = html.unescape(_STYLE.sub("", given)).strip()
            if speaker := _NEW_SPEAKER.match(line):
                line = line[speaker.end() :]
            if line and not (rolls and line == previous):
                yield line, is_break or bool(speaker) or _is_sound(previous) or _is_sound(line)
                previous, is_break = line, False


def _is_sound(line: str) -> bool:
    """Whether the line is one such as "[door slams]", which is in no sentence."""
    return line[:1] + line[-1:] in ("[]", "()", "♪♪")


def _cues(source: str) -> list[webvtt.Caption]:
    source = re.sub(r"\r\n?", "\n", source).replace("\ufeff", "").lstrip()
    if not source:
        return []
    lines = [line.rstrip() or line for line in source.split("\n")]  # WebVTT's " " is no blank line
    kind = "vtt" if source.startswith("WEBVTT") else "srt" if "-->" in source else "sbv"
    try:
        cues = webvtt.from_buffer(lines, format=kind).captions
    except (MalformedCaptionError, MalformedFileError) as error:
        raise InputError(f"not SRT, WebVTT or SBV subtitles ({error}). Say --input text.") from None
    # The library passes over a broken cue in silence.
    if (lost := len(_CUE_WITH_TEXT.findall(source)) - len(cues)) > 0:
        message = f"{lost:,} of the subtitles cannot be read. Check their numbers and time codes."
        raise InputError(message)
    return cues
