"""HTML's tags: which is which, and rewriting those that would cost text, time or memory."""

from __future__ import annotations

import html
import re
from collections import Counter

from twinarc.errors import InputError
from twinarc.formats.limits import OPEN_ELEMENTS

BLOCKS = frozenset(
    "address article aside blockquote caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p "
    "pre search section summary table td th tr ul".split()
)
NOT_PROSE = frozenset(
    "audio canvas datalist iframe listing math noembed noframes noscript object pre rp rt script "
    "select style svg template textarea title video xmp".split()
)
VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
# The HTML standard opens these again in each block until they are closed.
_FORMATTING = frozenset("b big code em font i nobr s small strike strong tt u".split())
INLINE = _FORMATTING | frozenset(
    "a abbr bdi bdo button cite data del dfn ins kbd label mark picture q ruby samp span sub sup "
    "time var".split()
)
_NEVER_NESTED = frozenset(
    "a body dd dt frame head html li option p rp rt tbody td tfoot th thead tr".split()
)
_RAW_TEXT = "script|style|textarea|title|iframe|noembed|noframes|noscript|xmp"
# Nothing here can fail once it has begun, so the time is linear even if a tag never ends.
_ATTRIBUTES = r"""(?:[^>=]+|=\s*(?:"[^"]*"?|'[^']*'?)?)*"""
TAG = rf"<(?P<slash>/?)(?P<name>[a-zA-Z][^\s/>]*)(?P<attributes>{_ATTRIBUTES})>?"
_MARKUP = re.compile(rf"<!--(?:-?>|.*?(?:--!?>|\Z))|<!\[CDATA\[(?P<data>.*?)(?:]]>|\Z)|{TAG}", re.S)
_END_OF_RAW_TEXT = {
    name: re.compile(rf"</{name}(?=[\s/>])|\Z", re.IGNORECASE) for name in _RAW_TEXT.split("|")
}
_ENDS_IN_VALUE = re.compile(r"""=[^\s"'=]*/>$""")  # as <a href=/news/> does
_MAY_HIDE = re.compile("hidden|none|visibility", re.IGNORECASE)


def rewrite_tags(page: str) -> str:
    """Prepare a page for the HTML parser.

    - XHTML's ``<script/>`` is closed, and its CDATA becomes text. Both would hide what follows.
    - Formatting tags become comments, or are renamed. Left open, they take quadratic memory.
    - Too many open elements, which take quadratic time, are refused.
    """
    parts: list[str] = []
    unclosed: Counter[str] = Counter()
    position = depth = 0
    while found := _MARKUP.search(page, position):
        parts.append(page[position : found.start()])
        position, name = found.end(), (found["name"] or "").lower()
        if not name:
            parts.append(found[0] if found["data"] is None else html.escape(found["data"]))
            continue
        tag, name = _without_formatting(found, name)
        parts.append(tag)
        if found["slash"]:
            if unclosed[name]:
                unclosed[name] -= 1
                depth -= 1
        elif not name or name in VOID:
            continue
        elif tag.endswith("/>") and (name in NOT_PROSE or not _ENDS_IN_VALUE.search(tag[-200:])):
            # In SVG and MathML the parser closes it too, so the slash must go.
            parts[-1] = f"{tag[:-2]}></{name}>"
        elif name in _END_OF_RAW_TEXT and (end := _END_OF_RAW_TEXT[name].search(page, position)):
            parts.append(page[position : end.start()])
            position = end.start()
        elif name not in _NEVER_NESTED:
            unclosed[name] += 1
            depth += 1
            if depth > OPEN_ELEMENTS:
                message = f"over {OPEN_ELEMENTS:,} tags are left open, such as <{name}>."
                line = page.count("\n", 0, position) + 1
                raise InputError(f"{message} That is the limit. Close them.", None, line)
    return "".join([*parts, page[position:]])


def _without_formatting(found: re.Match[str], name: str) -> tuple[str, str]:
    """The tag and its name. A ``<b>`` becomes a comment or, if it may hide, is renamed."""
    if name not in _FORMATTING:
        return found[0], name
    if found["slash"] or _MAY_HIDE.search(found["attributes"]):
        return f"<{found['slash']}x-{name}{found['attributes']}>", f"x-{name}"
    return f"<!--{name}-->", ""
