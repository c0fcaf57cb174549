"""Language codes, and the English names that stand for them."""

from __future__ import annotations

import re
from functools import cache, lru_cache

_CODE = re.compile(r"[a-z]{2,3}([-_][A-Za-z0-9]+)*")


@lru_cache(64)
def stated_codes(text: str) -> tuple[str, ...]:
    """The codes for a card's ``de, en`` or ``English``. A card may say anything: then none."""
    if all(map(_CODE.fullmatch, codes := text.replace(",", " ").split())):
        return tuple(codes)
    by_name = {name: code for code, names in english_names().items() for name in (*names, code)}
    found = [by_name.get(name.strip().lower(), "") for name in text.split(",")]
    return tuple(found) if all(found) else ()


@cache
def english_names() -> dict[str, list[str]]:
    """By code, in lower case. A two-letter code comes after any other of its name."""
    from langcodes.registry_parser import parse_registry  # slow to import

    languages = [entry for entry in parse_registry() if entry.get("Type") == "language"]  # type: ignore[no-untyped-call]
    return {
        entry["Subtag"]: [re.sub(r" \(.*", "", name).lower() for name in entry["Description"]]
        for entry in sorted(languages, key=lambda e: ("Deprecated" not in e, -len(e["Subtag"])))
    }
