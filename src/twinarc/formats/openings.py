"""Telling by its first lines that a file with a text's name holds another format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from twinarc.errors import InputError
from twinarc.formats.files import TextFile, extension
from twinarc.formats.signatures import text_format

_COLUMN = r'(?:"?\w[\w .]*"?)?'
_TABLE_HEADER = rf'(?!.{{999}})(?=.*,)({_COLUMN},)*"?text"?(,{_COLUMN})*[\r\n]'
_OPENINGS: dict[str, re.Pattern[str]] = {
    "sdp": re.compile(r"#SDP 201|1(\t[^\t]+){3}\t[+-]\t[+-](\t|\s*$)"),
    "conllu": re.compile(
        r"# ?new(par|doc)\s*$|# ?(sent_id|text|new(par|doc) id|global\.columns) ?="
        r"|1(-\d+)?(\t[^\t]+){9}$"
    ),
    "conllx": re.compile(r"1(\t[^\t]+){5}\t\d+\t[^\t]+$"),
    "mrp": re.compile(r'\{\s*"id"\s*:.*"(input|framework)"\s*:'),
    "jsonl": re.compile(r'\s*\{\s*"(?!sentences": \[)[^"]*"\s*:.*(\}\s*|[^\r\n])\Z'),
    "html": re.compile(r"\s*<(!doctype html|(html|head|body|div|p|h[1-6])[\s>])", re.IGNORECASE),
    "ucca-xml": re.compile(r"<root [^>]*passageID=|<passages>"),
    "subtitles": re.compile(
        r"WEBVTT(\s|$)|\d+:\d+:\d+[,.]\d+( *--> *|,)\d+:\d+:\d+[,.]\d+\s*($|X1)"
    ),
    "tsv": re.compile(_TABLE_HEADER.replace(",", "\t"), re.IGNORECASE),
    "csv": re.compile(f"{_TABLE_HEADER}|{_TABLE_HEADER.replace(',', ';')}", re.IGNORECASE),
}
_JSON = re.compile(r'\s*(\[\s*(\{\s*("|$)|$)|\{\s*("[^"]*"\s*:|$))')
# What may stand before the line that tells: comments, and a subtitle's number.
_PREAMBLE = re.compile(r"\s*$|#|<\?xml|\d+\s*$")
_MAIL_HEADER = re.compile(r"[\w-]+:|[ \t]+\S")
# Only the headers that a program writes, since a memo also opens with "From:" and "To:".
_MAILER_HEADER = re.compile(
    r"MIME-Version: 1|Content-Transfer-Encoding:|Content-Type: (text|multipart)/"
    r"|(Message-ID|Return-Path): *<|Received: (from|by) \S+\.|Delivered-To: \S+@",
    re.IGNORECASE,
)
_MOST_PREAMBLE_LINES = 100


def read_opening(blocks: Iterator[str], file: TextFile) -> tuple[list[str], str | None]:
    """Read the lines that will tell. Returns them, and their kind of input unless it is text."""
    read = []
    for block in islice(blocks, _MOST_PREAMBLE_LINES):
        read.append(block)
        if kind := next((name for name, sign in _OPENINGS.items() if sign.match(block)), None):
            return read, kind
        if problem := _unreadable(block, extension(file.path)):
            raise InputError(problem, file.name, 1)
        if not _PREAMBLE.match(block):
            break
    while read and read[0][:1].isalpha() and _MAIL_HEADER.match(read[-1]):
        if _MAILER_HEADER.match(read[-1]):
            return read, "mail"
        if len(read) == _MOST_PREAMBLE_LINES or not (block := next(blocks, "")):
            break
        read.append(block)
    return read, None


def _unreadable(line: str, extension: str) -> str | None:
    """Say why a file that opens with this line is not prose, though it is text."""
    if name := text_format(line):
        return name
    if line.startswith('{"sentences": ['):
        return "twinarc's own JSON, not text. To parse sentences again, keep them as CoNLL-U."
    if _JSON.match(line) or (extension == ".json" and line.strip()):
        return (
            "JSON, not text. Write it as JSONL, with a record on each line (for an array: "
            "jq -c '.[]' FILE > FILE.jsonl), or say --input text."
        )
    return None
