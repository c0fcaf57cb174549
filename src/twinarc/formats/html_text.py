"""The text that a reader sees in HTML, with a blank line after each block."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from twinarc.formats.html_tags import BLOCKS, NOT_PROSE, rewrite_tags
from twinarc.formats.prose import BLANK_LINE, prose_paragraphs

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_BREAK = "\n\n"
_CONTROLS = ("a", "button", "label", "time")
_PICTURES = frozenset("audio canvas iframe img input object select svg textarea video".split())
_MENU_ROLES = ("menu", "menubar", "navigation", "tablist", "toolbar")
_BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-cell", "table-row")
_LINK_MARKS = ("¶", "#", "§", "↩", "↩\ufe0e", "↑", "^")  # permalinks, and returns from footnotes
_SPACES = re.compile(r"[ \t\r\n\f]+")
_TOKEN_CLASS = re.compile(r"([a-z][a-z0-9]?|token)( |$)|(hljs|pl)-")
_LETTER = re.compile(r"[^\W\d_]")
_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’)]*$")


@dataclass(frozen=True, slots=True)
class _Context:
    """What a piece of text is inside.

    ``control`` is the tag of its link, button, label or time, and ``target`` tells one of those
    from the next. ``elements`` are the two innermost elements within the block, inner first.
    """

    control: str | None = None
    target: object = None
    elements: tuple[int, ...] = ()
    in_menu: bool = False
    is_visible: bool = True
    is_preformatted: bool = False


@dataclass(slots=True)
class _Run:
    """A piece of a block's text, and the whitespace before it."""

    gap: str
    text: str
    context: _Context


def html_text(page: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    body = LexborHTMLParser(rewrite_tags(page), scripting=True).body
    text = _BREAK.join(map(_block_text, _blocks(body))) if body else ""
    blocks = BLANK_LINE.split(text)
    lines = ([_SPACES.sub(" ", line).strip() for line in block.split("\n")] for block in blocks)
    return _BREAK.join(filter(None, ("\n".join(block).strip() for block in lines)))


def _blocks(body: LexborNode) -> Iterator[list[_Run]]:
    """Walk the tree without recursion, since a page may be nested deeply."""
    # Even a hidden body is read: pages hide it only until their scripts have run.
    waiting: list[tuple[LexborNode | None, _Context]] = [(None, _Context())]  # None ends a block
    waiting += [(child, _Context()) for child in _children_last_first(body)]
    runs: list[_Run] = []
    gap = ""
    while waiting:
        node, context = waiting.pop()
        if node is None:
            if runs:
                yield runs
            runs, gap = [], ""
        elif node.is_text_node:
            text = (node.text_content or "") if context.is_visible else " "
            text = text if context.is_preformatted else _SPACES.sub(" ", text)
            if words := text.strip(" \n"):
                before, _, text = text.partition(words)
                runs.append(_Run(gap + before, words, context))
                gap = ""
            gap += text
        elif node.tag == "br":
            gap += "\n"
        elif node.tag in _PICTURES:
            gap += " "
        elif node.is_element_node:
            attributes = node.attributes
            style = _declarations(attributes.get("style") or "")
            if _is_hidden(attributes, style):
                continue
            is_block = node.tag in BLOCKS or style.get("display") in _BLOCK_DISPLAYS
            inner = _inner_context(node, attributes, style, context, is_block=is_block)
            children = [] if _is_not_prose(node, attributes) else _children_last_first(node)
            edge = [(None, inner)] if is_block else []
            waiting += [*edge, *((child, inner) for child in children), *edge]


def _children_last_first(element: LexborNode) -> list[LexborNode]:
    return list(element.iter(include_text=True))[::-1]


def _declarations(style: str) -> dict[str, str]:
    """The properties of a ``style`` attribute, of which the last one given counts."""
    pairs = (each.partition(":") for each in style.lower().split(";") if each)
    return {name.strip(): value.partition("!")[0].strip() for name, _, value in pairs}


def _is_hidden(attributes: dict[str, str | None], style: dict[str, str]) -> bool:
    if "display" in style:
        return style["display"] == "none"
    return "hidden" in attributes and attributes["hidden"] != "until-found"


def _is_not_prose(element: LexborNode, attributes: dict[str, str | None]) -> bool:
    """Code and the like, and the links to and from footnotes."""
    if element.tag == "a" and "#" in (attributes.get("href") or ""):
        raised = any(node and node.tag == "sup" for node in (element.parent, element.first_child))
        return raised or element.text().strip() in _LINK_MARKS
    if element.tag == "pre":
        return any(map(_marks_code, element.iter(include_text=True)))
    return element.tag in NOT_PROSE


def _marks_code(node: LexborNode) -> bool:
    """Whether it was ``<code>``, or has a highlighter's class, such as ``k`` or ``hljs-string``."""
    if node.is_comment_node:
        return node.html == "<!--code-->"
    return node.tag == "span" and bool(_TOKEN_CLASS.match(node.attributes.get("class") or ""))


def _inner_context(
    element: LexborNode,
    attributes: dict[str, str | None],
    style: dict[str, str],
    outer: _Context,
    *,
    is_block: bool,
) -> _Context:
    control, target = outer.control, outer.target
    is_anchor = element.tag == "a" and attributes.keys() & {"name", "id"} == attributes.keys()
    if control is None and element.tag in _CONTROLS and not is_anchor:
        # Word processors cut one link into several, which then share their address.
        address = attributes.get("href") or ""
        is_address = len(address) > 1 and not address.startswith("javascript:")
        control, target = element.tag, address if is_address else element.mem_id
    in_menu = outer.in_menu or element.tag == "nav" or attributes.get("role") in _MENU_ROLES
    visibility = style.get("visibility", "visible" if outer.is_visible else "hidden")
    is_visible = visibility not in ("hidden", "collapse")
    elements = () if is_block else (element.mem_id, *outer.elements[:1])
    is_preformatted = outer.is_preformatted or element.tag == "pre"
    return _Context(control, target, elements, in_menu, is_visible, is_preformatted)


def _block_text(runs: list[_Run]) -> str:
    text = _join_runs(runs)
    return _BREAK.join(prose_paragraphs(text)) if runs[0].context.is_preformatted else text


def _join_runs(runs: list[_Run]) -> str:
    """A block's text. What a style sheet would set apart is set apart here by its tags."""
    has_prose = any(run.context.control is None and _LETTER.search(run.text) for run in runs)
    parts, left = [runs[0].text], runs[0]
    opens_sentence = True  # whether the control or the prose of ``left`` does
    for right in runs[1:]:
        if _is_break(left, right, has_prose=has_prose, opens_sentence=opens_sentence):
            parts.append(_BREAK)
        else:
            parts.append(right.gap or (" " if _is_word_boundary(left, right) else ""))
        if left.context.target != right.context.target:
            opens_sentence = parts[-1] == _BREAK
        parts.append(right.text)
        left = right
    return "".join(parts)


def _is_break(left: _Run, right: _Run, *, has_prose: bool, opens_sentence: bool) -> bool:
    """Whether these are separate items, as in a menu or a row of buttons."""
    before, after = left.context, right.context
    if before.target == after.target:
        return False
    if before.control and after.control:
        is_row = not right.gap or after.in_menu or "button" in (before.control, after.control)
        return is_row and (not has_prose or (opens_sentence and before.control == "button"))
    if after.control == "button":
        return bool(_SENTENCE_END.search(left.text[-9:]))
    return before.control == "button" and opens_sentence and right.text[0].isupper()


def _is_word_boundary(left: _Run, right: _Run) -> bool:
    """Whether pieces that touch are two words. Tags also cut words, as in ``<a>dog</a>s``."""
    before, after = left.context, right.context
    last, first = left.text[-1], right.text[0]
    if before.elements == after.elements or not (_is_spaced(last) and _is_spaced(first)):
        return False
    starts_word = last.islower() and first.isupper()
    if before.target != after.target:
        controls = {before.control, after.control}
        return starts_word or None not in controls or bool(controls & {"button", "time"})
    if not (starts_word and before.elements and after.elements and len(left.text) > 2):
        return False
    return before.elements[0] not in after.elements and after.elements[0] not in before.elements


def _is_spaced(character: str) -> bool:
    """Whether it is a digit or a letter with case. Chinese and Thai take no spaces."""
    return character.isdigit() or character.lower() != character.upper()
