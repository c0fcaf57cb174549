"""Markdown as HTML, in which nothing that the writer meant as text is taken for markup."""

from __future__ import annotations

import html
import re
from collections import defaultdict
from functools import cache

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from twinarc.errors import InputError
from twinarc.formats.html_tags import BLOCKS, INLINE, NOT_PROSE, TAG, VOID
from twinarc.formats.limits import NESTING
from twinarc.formats.prose import prose_paragraphs

_LEVELS = 2 * NESTING  # a list and its item are a level each
_TAG = re.compile(TAG)
_SWALLOWING = NOT_PROSE | {"plaintext", "frameset"}  # left open, these hide or garble the rest
_HARMLESS = (BLOCKS | INLINE | {"tbody", "tfoot", "thead"}) - _SWALLOWING
_ENDS = {"<!--": "-->", "<?": "?>", "<![CDATA[": "]]>"}
_FRONT_MATTER = re.compile(r"(-{3,}|\+{3})[ \t]*\n(.*?)^(?:\1|\.{3})[ \t]*$", re.S | re.M)
_SETTING = re.compile(r"""["']?[\w$@][\w.:/-]*(?: [\w-]+){0,2}["']? *(?::(?: |$)|=)""")
_CONTINUATION = re.compile(r"[\s\]}\[]|-( |$)")


def markdown_html(source: str) -> str:
    """Render CommonMark with GitHub's extensions, whose marks would otherwise become words."""
    return str(_renderer().render(_blank_front_matter(re.sub(r"\r\n?", "\n", source))))


def _blank_front_matter(source: str) -> str:
    """Replace the settings at the top with empty lines. Prose between two rules stays."""
    found = _FRONT_MATTER.match(source)
    if not found or not _are_settings(found[2]):
        return source
    return "\n" * found[0].count("\n") + source[found.end() :]


def _are_settings(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    keys = [line for line in lines if not _CONTINUATION.match(line)]
    if not keys or not all(map(_SETTING.match, keys)):
        return False
    # "Note: call me." is YAML too, so keys with capitals must not look like a paragraph.
    is_like_prose = text.startswith("\n") or all(k.rstrip().endswith((".", "!", "?")) for k in keys)
    return not is_like_prose or not all(key[0].isupper() for key in keys)


@cache
def _renderer() -> MarkdownIt:
    options = {"linkify": False, "strikethrough_single_tilde": False, "maxNesting": _LEVELS + 9}
    renderer = MarkdownIt("gfm-like2", options).use(footnote_plugin)
    block, core = renderer.block.ruler, renderer.core.ruler
    block.before(block.get_all_rules()[0], "nesting", _refuse_deep_nesting)
    block.at("html_block", _html_block, {"alt": ["paragraph", "reference", "blockquote"]})
    core.after("block", "prose_in_code", _keep_prose_in_code)
    core.before("inline", "extra_cells", _keep_extra_cells)
    core.after("inline", "mentioned_tags", _keep_mentioned_tags)
    core.before("footnote_tail", "unused_footnotes", _keep_unused_footnotes)
    return renderer


def _refuse_deep_nesting(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    """At its own limit, the library would drop the rest in silence."""
    if state.level > _LEVELS:
        message = f"lists or quotations nested more than {NESTING} deep. Say --input text."
        raise InputError(message, None, line + 1)
    return False


def _html_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """The library's rule, but a line that only mentions a tag opens a paragraph."""
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith("<", start):
        return False
    for opening, closing in _ENDS.items():
        if state.src.startswith(opening, start) and start > _last_place(state, closing):
            return False
    if (tag := _TAG.match(state.src, start, state.eMarks[line])) and _is_bare(tag):
        name = tag["name"].lower()
        words_follow = re.match(r" +\w", state.src[tag.end() : state.eMarks[line]])
        if name in _SWALLOWING and words_follow:
            blank_line = state.src.find("\n\n", start)
            if f"</{name}" not in state.src[start : blank_line if blank_line > 0 else None].lower():
                return False
        if name not in _HARMLESS | VOID and start > _last_place(state, f"</{name}"):
            return False
    if not rules_block.html_block(state, line, end, silent):
        return False
    if not silent:
        block = state.tokens[-1]
        block.content = _TAG.sub(lambda tag: _closed_tag(tag, state, start), block.content)
    return True


def _last_place(state: StateBlock, text: str) -> int:
    """Where a closing mark last occurs in the source, or -1."""
    places: dict[str, int] = state.env.setdefault("last places", {})
    if not places:
        for found in re.finditer(r"</[^\s/<>]+|-->|\?>|]]>", state.src):
            places[found[0].lower()] = found.start()
    return places.setdefault(text, -1)


def _closed_tag(tag: re.Match[str], state: StateBlock, start: int) -> str:
    """A tag of a block of HTML, made unable to hide the rest of the file."""
    name = tag["name"].lower()
    if tag["slash"] or name not in _SWALLOWING or start < _last_place(state, f"</{name}"):
        return tag[0]
    return html.escape(tag[0]) if _is_bare(tag) else ""


def _is_bare(tag: re.Match[str]) -> bool:
    """Whether an opening tag is as one would write it in a sentence: ``<b>``, ``<your name>``."""
    return not tag["slash"] and not re.search("[=/]", tag["attributes"])


def _keep_mentioned_tags(state: StateCore) -> None:
    """Make text of the tags in "a <title> tag" and "List<String>"."""
    for tokens in (paragraph.children for paragraph in state.tokens if paragraph.children):
        matches = {
            i: _TAG.match(t.content) for i, t in enumerate(tokens) if t.type == "html_inline"
        }
        tags = {index: tag for index, tag in matches.items() if tag}
        partners = _pair_tags(tags)
        for index, tag in tags.items():
            name, token = tag["name"].lower(), tokens[index]
            if name in VOID or tag[0].endswith("/>"):
                continue
            if index in partners:
                first = min(index, partners[index])
                is_mention = _is_bare(tags[first]) and not _touches_next_word(tokens, first)
                if name in _SWALLOWING and is_mention:
                    token.type = "text"
            elif not tag["slash"] and not _is_bare(tag):
                token.content = token.content if name in _HARMLESS else ""
            elif name not in _HARMLESS or not _is_beside_its_text(tokens, index, tag):
                token.type = "text"


def _pair_tags(tags: dict[int, re.Match[str]]) -> dict[int, int]:
    """For each tag that is closed or opened in the same paragraph, the place of the other."""
    partners: dict[int, int] = {}
    unclosed: defaultdict[str, list[int]] = defaultdict(list)
    for index, tag in tags.items():
        openings = unclosed[tag["name"].lower()]
        if not tag["slash"]:
            openings.append(index)
        elif openings:
            partners[index] = openings.pop()
            partners[partners[index]] = index
    return partners


def _is_beside_its_text(tokens: list[Token], index: int, tag: re.Match[str]) -> bool:
    """Whether a tag with no partner is markup all the same, as in ``<li>One<li>Two``."""
    if tag["slash"]:
        return not index or not tokens[index - 1].content.endswith(" ")
    return _touches_next_word(tokens, index)


def _touches_next_word(tokens: list[Token], index: int) -> bool:
    return all(t.type != "text" or t.content[:1].isalnum() for t in tokens[index + 1 : index + 2])


def _keep_prose_in_code(state: StateCore) -> None:
    """Keep the sentences that are code only by an indent, or by a fence that is never closed."""
    for token in state.tokens:
        if token.type == "code_block" or (token.type == "fence" and _is_unclosed(token)):
            prose = prose_paragraphs(token.content)
            token.content = "<hr>" + "".join(state.md.render(each) for each in prose)
            token.type = "html_block"


def _is_unclosed(fence: Token) -> bool:
    first, end = fence.map or (0, 0)
    return end - first < len(fence.content.removesuffix("\n").split("\n")) + 2


def _keep_extra_cells(state: StateCore) -> None:
    """Add to a row's last cell those that the header lacks, which the library would drop."""
    lines = state.src.split("\n")
    cells: list[Token] = []
    line = ""
    for token in state.tokens:
        if token.type == "tr_open" and token.map:
            cells, line = [], lines[token.map[0]].lstrip("> \t").strip()
        elif token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close" and cells:
            extra = escapedSplit(line.removeprefix("|"))[len(cells) :]
            cells[-1].content = " | ".join(
                [cells[-1].content, *filter(None, map(str.strip, extra))]
            )


def _keep_unused_footnotes(state: StateCore) -> None:
    """Leave in its place a footnote that nothing refers to, which the library would drop."""
    numbers = state.env.get("footnotes", {}).get("refs", {})
    kept, is_unused = [], False
    for token in state.tokens:
        if token.type == "footnote_reference_open":
            is_unused = numbers.get(f":{token.meta['label']}", -1) < 0
        if not (is_unused and token.type.startswith("footnote_reference_")):
            kept.append(token)
    state.tokens = kept
