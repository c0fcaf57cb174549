"""The text that a reader sees in HTML or Markdown, with a blank line after each block."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from selectolax.lexbor import LexborNode

MARKUP_KINDS = ("html", "markdown")
_BLOCKS = frozenset(
    "address article aside blockquote button caption center dd details dialog dir div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main "
    "menu nav ol p pre search section summary table td th tr ul".split()
)
_NOT_PROSE = frozenset(
    "audio canvas datalist iframe listing math noembed noframes noscript object pre rp rt script "
    "select style svg template textarea title video xmp".split()
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_LINK_MARKS = ("¶", "#", "§", "↩", "↩\ufe0e", "↑", "^")  # permalinks, and returns from footnotes
_SPACES = re.compile(r"[ \t\r\n\f]+")
_BLANK_LINE = re.compile(r"\n\s*\n")


def visible_text(source: str, kind: str) -> str:
    """Extract the prose of a page whose ``kind`` is "html" or "markdown"."""
    from selectolax.lexbor import LexborHTMLParser

    source = source.removeprefix("\ufeff").replace("\0", "")  # Markdown would show NUL as U+FFFD
    body = LexborHTMLParser(_markdown().render(source) if kind == "markdown" else source).body
    blocks = _BLANK_LINE.split("".join(_pieces(body))) if body else []
    lines = ([_SPACES.sub(" ", line).strip() for line in block.split("\n")] for block in blocks)
    return "\n\n".join(filter(None, ("\n".join(block).strip() for block in lines)))


@cache
def _markdown() -> MarkdownIt:
    """CommonMark with GitHub's extensions, whose marks would otherwise become words."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.front_matter import front_matter_plugin

    options = {"linkify": False, "strikethrough_single_tilde": False, "maxNesting": 100}
    return MarkdownIt("gfm-like2", options).use(front_matter_plugin).use(footnote_plugin)


def _pieces(body: LexborNode) -> Iterator[str]:
    """Walk the tree without recursion, since a page may be nested to any depth."""
    waiting: list[LexborNode | str] = [body]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            yield node
        elif node.is_text_node:
            yield _SPACES.sub(" ", node.text_content or "")
        elif node.tag == "br":
            yield "\n"
        elif node.tag in ("img", "input"):
            yield " "
        elif node.is_element_node:
            edge = "\n\n" if node.tag in _BLOCKS else ""
            children = [] if _is_left_out(node) else list(node.iter(include_text=True))
            waiting += [edge, *reversed(children), edge]


def _is_left_out(element: LexborNode) -> bool:
    """Code, what is not shown, and the links to and from footnotes."""
    attributes = element.attributes
    if element.tag in _NOT_PROSE or _HIDING_STYLE.search(attributes.get("style") or ""):
        return True
    if "hidden" in attributes and attributes["hidden"] != "until-found":
        return True
    if element.tag == "a" and "#" in (attributes.get("href") or ""):
        raised = any(node and node.tag == "sup" for node in (element.parent, element.first_child))
        return raised or element.text().strip() in _LINK_MARKS
    return False
