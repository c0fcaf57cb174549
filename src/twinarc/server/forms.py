"""A request's parameters, from its query string and either kind of form.

Starlette's own reader turns bytes that are not UTF-8 into other characters without a word.
"""

from __future__ import annotations

from collections.abc import Iterable
from urllib.parse import parse_qsl

from python_multipart.multipart import Field, File, FormParser, parse_options_header

from twinarc.errors import InputError

URLENCODED, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
_MAX_FIELDS = 1000


def parameters(query: bytes, content_type: str | None, body: bytes) -> dict[str, str]:
    """Empty values are kept, and the body's values replace the query's."""
    kind, options = parse_options_header(content_type)
    if body and kind.lower() not in (URLENCODED.encode(), MULTIPART.encode()):
        raise InputError(
            f"cannot read a body of type {content_type!r:.60}. Send {URLENCODED} or {MULTIPART}, "
            "or JSON to /parse."
        )
    try:
        if kind.lower() == MULTIPART.encode():
            return dict([*_urlencoded(query), *_multipart(body, options.get(b"boundary"))])
        return dict([*_urlencoded(query), *_urlencoded(body)])
    except UnicodeDecodeError as error:
        byte = error.object[error.start]
        raise InputError(f"byte 0x{byte:02X} is not UTF-8. Send the text as UTF-8.") from None
    except ValueError as error:
        raise InputError(f"cannot read the form: {error}.") from None


def _urlencoded(data: bytes) -> Iterable[tuple[str, str]]:
    return parse_qsl(
        data.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MAX_FIELDS
    )


def _multipart(body: bytes, boundary: bytes | None) -> Iterable[tuple[str, str]]:
    parts: list[tuple[bytes | None, bytes | None]] = []

    def on_field(field: Field) -> None:
        parts.append((field.field_name, field.value))

    def on_file(file: File) -> None:
        file.file_object.seek(0)
        parts.append((file.field_name, file.file_object.read()))

    in_memory = {"MAX_MEMORY_FILE_SIZE": len(body)}
    reader = FormParser(MULTIPART, on_field, on_file, boundary=boundary, config=in_memory)
    reader.write(body)
    reader.finalize()
    return [((name or b"").decode(), (value or b"").decode()) for name, value in parts]
