"""Grew's quoted values, and its two kinds of regular expression."""

from __future__ import annotations

import re

import regex

# A set, an escape, repeats of an item, a count in braces, or any one character.
_PIECE = re.compile(r"\[\^?\]?[^\]]*\]|\\.|\)[*+?]|\(\?|[*+?]+|\{[0-9]|.", re.DOTALL)
_OPERATORS = {r"\(": "(", r"\)": ")", r"\|": "|", r"\b": r"\b", ".": ".", "^": "^", "$": "$"}
_OF_PERL = re.compile(r"\||\)[*+?]|\(\?|\{[0-9]|\\[dwspDWSP]")


def unescaped(quoted: str) -> str:
    """What stands between the quotes or slashes. Any other backslash stays."""
    return re.sub(r'\\(["\\])', r"\1", quoted)


def compiled(written: str) -> regex.Pattern[str]:
    """``re"…"`` in the syntax of OCaml's Str, or ``/…/`` and ``/…/i`` in Perl's.

    A wrong one raises ``ValueError``.
    """
    if written.startswith("re"):
        source = _from_ocaml(unescaped(written[3:-1]))
    else:
        source = unescaped(written[1:].rpartition("/")[0])
    try:
        return regex.compile(source, regex.IGNORECASE if written.endswith("i") else 0)
    except (regex.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression: {error}.") from None


def _from_ocaml(source: str) -> str:
    pieces: list[str] = []
    for piece in _PIECE.findall(source):
        if _OF_PERL.fullmatch(piece):  # which Grew would look for as text, and rarely find
            raise ValueError(
                f'{piece} is no operator in Grew\'s re"…". Write the expression as /…/, or put a '
                "character in [ ] to find it as it is."
            )
        if piece in _OPERATORS or re.fullmatch(r"\\[1-9]", piece):
            pieces.append(_OPERATORS.get(piece, piece))
        elif piece[0] in "*+?" and pieces and pieces[-1] not in ("(", "|"):
            pieces.append(piece[0] if len(set(piece)) == 1 else "*")
        elif piece[0] == "[":  # in which a backslash or a bracket is itself
            pieces.append("[" + re.sub(r"[\\\[]", r"\\\g<0>", piece[1:]))
        else:
            pieces.append(regex.escape(piece.removeprefix("\\") or piece))
    return "".join(pieces)
