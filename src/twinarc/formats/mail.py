"""The subject and the body of a mail message, decoded."""

from __future__ import annotations

import codecs
import email
import re
from collections.abc import Iterator
from email import policy
from email.message import EmailMessage
from typing import cast

from twinarc.errors import InputError
from twinarc.formats.html_text import html_text

_QUOTE_MARKS = re.compile(r"(> ?)*")
# Mail programs label their text with the older, smaller character set.
_WIDER_CHARSETS = {
    "iso-8859-1": "cp1252",
    "gb2312": "gb18030",
    "ks_c_5601-1987": "cp949",
    "shift_jis": "cp932",
}


def mail_text(data: bytes, encoding: str, *, is_decoded: bool = False) -> str:
    """The prose of a message, without its other headers and its attachments.

    ``encoding`` is for the parts that declare none. Where the message ``is_decoded``, it is also
    for those that are stored as they are, whatever they declare.
    """
    # A space at the end of a line breaks an encoding, and means something only under DelSp.
    line_end = rb"\r\n?" if re.search(rb"(?i)delsp=", data) else rb"(?<![ \t])[ \t]*(?:\r\n?|\n)"
    data = re.sub(line_end, b"\n", data.removeprefix(codecs.BOM_UTF8).lstrip())
    try:
        message = email.message_from_bytes(data, policy=policy.default)
        paragraphs = list(_texts(message, encoding, is_decoded))
    except (AttributeError, IndexError, RecursionError, TypeError, UnicodeError):  # the library's
        raise InputError("a message with broken headers. Say --input text.") from None
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))


def _texts(part: EmailMessage, encoding: str, is_decoded: bool) -> Iterator[str]:
    yield str(part.get("subject", ""))
    if part.get_content_type() == "multipart/encrypted":
        raise InputError("an encrypted message. Decrypt it first.")
    if part.is_multipart():
        parts = cast(list[EmailMessage], part.get_payload())
        shown = (list(_texts(p, encoding, is_decoded)) for p in parts if not p.is_attachment())
        found = [texts for texts in shown if "".join(texts).strip()]
        # Of several forms of one text, the last is the richest.
        for texts in found[-1:] if part.get_content_subtype() == "alternative" else found:
            yield from texts
    elif part.get_content_type() == "text/html":
        yield html_text(_decode_part(part, encoding, is_decoded))
    elif part.get_content_type() == "text/plain" or part.get_content_maintype() == "multipart":
        yield _without_quote_marks(_decode_part(part, encoding, is_decoded), part)


def _decode_part(part: EmailMessage, encoding: str, is_decoded: bool) -> str:
    charset = part.get_content_charset("us-ascii")
    transfer = str(part.get("content-transfer-encoding", "")).strip().lower()
    if charset == "us-ascii" or (is_decoded and transfer not in ("base64", "quoted-printable")):
        charset = encoding
    try:
        data = cast(bytes, part.get_payload(decode=True) or b"")
        return data.decode(_WIDER_CHARSETS.get(charset, charset))
    except (LookupError, ValueError):
        message = f"a part of the message cannot be read as {charset!r:.40}. Correct its charset."
        raise InputError(message) from None


def _without_quote_marks(text: str, part: EmailMessage) -> str:
    """Drop the ``>`` of quoted lines, and start a paragraph wherever their number changes."""
    cuts_words = str(part.get_param("delsp", "")).lower() == "yes"  # RFC 3676
    parts, depth = [], 0
    for line in text.splitlines():
        words = _QUOTE_MARKS.sub("", line, count=1)
        marks = line[: len(line) - len(words)].count(">")
        if marks != depth:
            parts.append("\n")
        depth = marks
        parts.append(words[:-1] if cuts_words and words.endswith(" ") else f"{words}\n")
    return "".join(parts)
