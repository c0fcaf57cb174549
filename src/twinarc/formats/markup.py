"""The prose in a file that also holds markup: HTML, Markdown, mail or subtitles.

Each reader is imported when it is needed, since its library takes time to load.
"""

from __future__ import annotations

import re
from contextlib import suppress

from twinarc.errors import InputError
from twinarc.formats.files import OpenedFile, TextFile

MARKUP_KINDS = ("html", "markdown", "mail", "subtitles")
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""")
# To a browser, ISO-8859-1 means Windows-1252, whose curly quotes are control characters in it.
_WINDOWS_1252 = {n: bytes([n]).decode("cp1252", "ignore") for n in range(0x80, 0xA0)}


def visible_text(source: str, kind: str) -> str:
    """Extract the prose, with a blank line after each block. ``kind`` is of ``MARKUP_KINDS``."""
    source = source.removeprefix("\ufeff").replace("\0", "")  # Markdown would show NUL as U+FFFD
    if kind == "mail":
        from twinarc.formats.mail import mail_text

        return mail_text(source.encode(errors="replace"), "utf-8", is_decoded=True)
    if kind == "subtitles":
        from twinarc.formats.subtitles import subtitle_text

        return subtitle_text(source)
    from twinarc.formats.html_text import html_text

    if kind == "markdown":
        from twinarc.formats.markdown import markdown_html

        source = markdown_html(source)
    return html_text(source)


def read_visible_text(file: TextFile, kind: str) -> str:
    """``visible_text`` of a file. Any byte that does not decode stops it."""
    data = file.data()
    is_stored = not isinstance(file, OpenedFile)  # otherwise its declared encoding is outdated
    try:
        if is_stored and kind == "mail" and b"\0" not in data:  # with NUL: binary, or UTF-16
            from twinarc.formats.mail import mail_text

            return mail_text(data, file.encoding)
        if is_stored and kind == "html" and file.encoding == "utf-8":
            data = _as_declared(data)
        return visible_text(file.decode(data), kind)
    except InputError as error:
        raise InputError(error.message, file.name, error.line or 1) from None


def _as_declared(data: bytes) -> bytes:
    """A page in UTF-8, from the encoding that it declares. If that does not fit, it stays."""
    from selectolax.lexbor import LexborHTMLParser

    with suppress(UnicodeDecodeError):
        if not data.decode().isascii():  # a scraper's copy is UTF-8, whatever it still declares
            return data
    declared = _XML_ENCODING.match(data)
    marked = b'<meta charset="%b">%b' % (declared[1], data) if declared else data
    # As the content of <plaintext>, it is only decoded, and no tree is built yet.
    parser = LexborHTMLParser(marked, is_fragment=True, fragment_tag="plaintext", encoding=True)
    text = parser.raw_html.decode(errors="replace")
    return data if "\ufffd" in text else text.translate(_WINDOWS_1252).encode()
