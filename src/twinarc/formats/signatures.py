"""Naming the format of a file that is not text, with a way to get its text."""

from __future__ import annotations

import re

HEAD_BYTES = 4096
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_PANDOC = "Save it as plain text, or run: pandoc FILE -t plain -o FILE.txt"
_AS_CSV = "Save the sheet as CSV UTF-8."
_UNPACK = "Unpack it, and name the folder."
# Office files share their signatures with ZIP and with each other, so the general name is first.
FORMATS = {
    ".zip": f"a ZIP archive. {_UNPACK} If it is an office document, save it as plain text.",
    ".docx": f"a Word document (DOCX). {_PANDOC}",
    ".doc": "an old Word or Office document (DOC). Save it as plain text.",
    ".odt": f"an OpenDocument text (ODT). {_PANDOC}",
    ".epub": "an EPUB book. Run: pandoc FILE -t plain -o FILE.txt",
    ".rtf": f"an RTF document. {_PANDOC}",
    ".pdf": "a PDF document. To get its text, run: pdftotext FILE",
    ".xlsx": f"an Excel workbook (XLSX). {_AS_CSV}",
    ".xls": f"an Excel workbook (XLS). {_AS_CSV}",
    ".ods": f"an OpenDocument spreadsheet (ODS). {_AS_CSV}",
    ".pptx": "a PowerPoint presentation (PPTX). Save its outline as plain text.",
    ".tar": f"a tar archive. {_UNPACK}",
    ".7z": f"a 7-Zip archive. {_UNPACK}",
    ".rar": f"a RAR archive. {_UNPACK}",
    ".lz4": "LZ4-compressed data. Unpack it first.",
    ".msg": "an Outlook message (MSG). Save it as an .eml file.",
}
_OR_AS_TEXT = "To parse it as it stands, say --input text."
_AS_SRT = f"Convert them: ffmpeg -i FILE FILE.srt. {_OR_AS_TEXT}"
_TEXT_FORMATS = {
    r"\{\\rtf": FORMATS[".rtf"],
    r"From \S+ +\w{3} \w{3} +\d+ \d+:\d\d": (
        f"a mailbox (mbox). Save its messages as .eml files, and name their folder. {_OR_AS_TEXT}"
    ),
    r"\[Script Info\]": f"SubStation Alpha subtitles. {_AS_SRT}",
    r"\{\d+\}\{\d+\}": f"MicroDVD subtitles. {_AS_SRT}",
    r"(<\?xml[^>]*>\s*)?<(tt[ :]|SAMI>)": f"subtitles in XML. Save them as SRT. {_OR_AS_TEXT}",
    r"BEGIN:V(CALENDAR|CARD)": f"a calendar or an address card, not prose. {_OR_AS_TEXT}",
    r"\\documentclass[\[{]": f"a LaTeX document. {_PANDOC}. {_OR_AS_TEXT}",
}


def text_format(line: str) -> str | None:
    """Say what format a file that opens with this line has, if it is one that is not read."""
    return next((name for sign, name in _TEXT_FORMATS.items() if re.match(sign, line)), None)


def binary_format(head: bytes, extension: str) -> str | None:
    """Say what binary format a file with these first bytes has. Returns ``None`` for text."""
    if head.lstrip().startswith(b"%PDF-"):
        return FORMATS[".pdf"]
    # Many signatures are ordinary words, so only data with control characters is looked up.
    controls = len(set(_CONTROL.findall(head)))
    if (controls < 3 and bytes(16) not in head) or head.startswith(_UTF_16_MARKS):
        return None
    if head.startswith(b"PAR1"):
        return "a Parquet file. To parse a column of it, say --input parquet."
    import puremagic

    try:
        matches = puremagic.magic_string(head)
    except puremagic.PureError:
        matches = []
    found = {m.extension: m.name for m in matches if not m.offset or m.extension == ".tar"}
    if extension in FORMATS and found.keys() & FORMATS.keys():
        return FORMATS[extension]
    if known := next((FORMATS[each] for each in FORMATS if each in found), None):
        return known
    if controls < 6:  # text with a few stray characters
        return None
    name = found.get(extension) or next(iter(found.values()), None)
    advice = "If it is text in UTF-16, name that with --encoding."
    return f"not text, but binary data ({name})." if name else f"binary data, not text. {advice}"
