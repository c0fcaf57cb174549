"""The request syntax of Grew (https://grew.fr/doc/request/), parsed by Lark."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args
from lark.exceptions import VisitError

from twinarc.errors import UsageError
from twinarc.query.clauses import (
    Clause,
    Comparison,
    Distance,
    EdgeClause,
    Feature,
    Field,
    Key,
    NodeClause,
    Relation,
    Request,
    Values,
    declared,
    mentioned,
)

_GRAMMAR = r"""
request: (block | conditions)+
block: BLOCK "{" (_clause ";"?)* "}"
conditions: "global" "{" ((metadata | shape) ";"?)* "}"
metadata: NAME EQUALITY values
shape: SHAPE

_clause: node | edge | relation | comparison
node: NAME features ("|" features)*
features: "[" (feature ("," feature)* ","?)? "]"
feature: NAME EQUALITY values | NAME -> present | "!" NAME -> absent
values: _value ("|" _value)* | "*" -> any_value
_value: BARE | STRING | REGEX | SLASHED

edge: [NAME ":"] _end ("->" | "-[" label "]->") _end
_end: NAME | STAR
label: values -> listed | "^" values -> unlisted | part ("," part)*
part: PART EQUALITY values -> feature | "!" BARE -> absent

relation: NAME (ORDER | LINK) NAME
comparison: field EQUALITY (field | values) | field ORDER field
          | distance (EQUALITY | ORDER | BOUND) NUMBER
?key: field | distance
field: FIELD
distance: DISTANCE NAME "," NAME ")"

BLOCK: /(pattern|without|with)\b/
SHAPE.2: /is_(not_)?projective\b/
DISTANCE.2: /(length|delta)\s*\(/
FIELD.2: /[^\W\d]\w*\$?\.\w+/
PART.2: /\w+(?=\s*(=|<>))/
REGEX.2: /re"(\\.|[^"\\])*"/
STRING: /"(\\.|[^"\\])*"/
SLASHED: /\/(\\.|[^\/\\])+\/i?/
NAME: /[^\W\d]\w*\$?/
BARE: /\w[\w$@:.-]*/
NUMBER: /-?[0-9]{1,9}/
STAR: "*"
EQUALITY.2: "=" | "<>"
LINK.2: "->>" | "><"
BOUND.2: "<=" | ">="
ORDER: "<<" | ">>" | "<" | ">"
%ignore /\s+/
%ignore /%[^\n]*/
"""
_EXPECTED = {
    "BLOCK": "'pattern', 'with', 'without'",
    "SHAPE": "'is_projective'",
    "NAME": "a name",
    "NUMBER": "a number",
    "EQUALITY": "'=', '<>'",
    "ORDER": "'<', '<<'",
    "BOUND": "'<=', '>='",
    "LINK": "'->>'",
    **dict.fromkeys(("FIELD", "DISTANCE"), "a feature such as X.lemma"),
    **dict.fromkeys(("BARE", "STRING", "REGEX", "SLASHED", "PART"), "a value"),
}
# By what stands at the place, and a terminal that would have been right there.
_ADVICE = (
    ("[“”„«»‘’']", "STRING", 'Put a value in straight double quotes, as in "give".'),
    ("!=", "EQUALITY", 'Write <> for "is not".'),
    ("=", "STRING", "Write one = between a feature and its value."),
    ('"', "STRING", "Close the quotation marks."),
    (r"\[", "EQUALITY", "Write a layered feature such as Number[psor] as Number__psor."),
    (r"[^\]};|]", "STRING", "Put punctuation in double quotes."),
)
_EVERY_VALUE = Values(negated=True)


class _Mistake(Exception):
    def __init__(self, message: str, place: int | None) -> None:
        self.message, self.place = message, place or 0


def parse_request(text: str) -> Request:
    """Parse a request. A wrong one raises ``UsageError``, which points at the place."""
    text = _cleaned(text)
    try:
        return _assembled(_parsed(text, "request"))
    except _Mistake as mistake:
        raise _pointing("request", text, mistake) from None


def parse_key(text: str, request: Request) -> Key:
    """Parse what matches are grouped by, such as ``O.lemma``, ``e.label`` or ``length(V,O)``."""
    text = _cleaned(text)
    try:
        key: Key = _parsed(text, "key")
        _check_names(key, request.nodes, request.edges)
    except _Mistake as mistake:
        raise _pointing("key", text, mistake) from None
    return key


def _cleaned(text: str) -> str:
    return unicodedata.normalize("NFC", text).removeprefix("\ufeff").rstrip()


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=["request", "key"])


def _parsed(text: str, start: str) -> Any:
    try:
        return _Builder().transform(_parser().parse(text, start))
    except VisitError as error:
        raise error.orig_exc from None
    except UnexpectedInput as error:
        at_end = getattr(getattr(error, "token", None), "type", None) == "$END"
        place = len(text) if at_end else error.pos_in_stream or 0
        raise _Mistake(_unexpected(error, text[place:]), place) from None


def _unexpected(error: UnexpectedInput, rest: str) -> str:
    state: Any = error.interactive_parser
    terminals = state.accepts() - {"$END"}
    if "BLOCK" in terminals and rest[:1] != "}":
        return "expected a block, as in: pattern { V [upos=VERB]; V -[obj]-> O }"
    if not rest and "RBRACE" in terminals:
        return "the block is not closed. End it with }."
    names = {_EXPECTED.get(t) or repr(_parser().get_terminal(t).pattern.value) for t in terminals}
    *others, last = sorted(names) or ["nothing more"]
    listed = f"{', '.join(others)} or {last}" if others else last
    advice = (say for sign, needs, say in _ADVICE if needs in terminals and re.match(sign, rest))
    return f"expected {listed} here. {next(advice, '')}".rstrip()


def _pointing(what: str, text: str, mistake: _Mistake) -> UsageError:
    before = text[: mistake.place].split("\n")
    line = text.split("\n")[len(before) - 1].rstrip().expandtabs(1)
    return UsageError(
        f"{what}, line {len(before)}, column {len(before[-1]) + 1}: {mistake.message}\n"
        f"  {line}\n  {' ' * len(before[-1])}^"
    )


class _Name(str):
    """A name that remembers where the request has it."""

    place: int | None = None


def _name(token: Token, text: str | None = None) -> _Name:
    name = _Name(text or token)
    name.place = token.start_pos
    return name


def _mistake_at(name: str, message: str) -> _Mistake:
    return _Mistake(message, getattr(name, "place", 0))


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    """Turns Lark's tree into clauses, with a method for each rule of the grammar."""

    def request(self, *blocks: Any) -> list[Any]:
        return list(blocks)

    def block(self, keyword: Token, *clauses: Clause) -> tuple[str, list[Clause]]:
        return str(keyword), list(clauses)

    def conditions(self, *conditions: Feature | bool) -> tuple[str, list[Feature | bool]]:
        return "global", list(conditions)

    def shape(self, word: Token) -> bool:
        return str(word) == "is_projective"

    def node(self, name: Token, *choices: tuple[Feature, ...]) -> NodeClause:
        return NodeClause(_name(name), choices)

    def features(self, *features: Feature) -> tuple[Feature, ...]:
        return features

    label = features

    def feature(self, name: Token, operator: Token, values: Values) -> Feature:
        return Feature(_name(name), _compared(operator, values))

    metadata = feature

    def present(self, name: Token) -> Feature:
        return Feature(_name(name), _EVERY_VALUE)

    def absent(self, name: Token) -> Feature:
        return Feature(_name(name), None)

    def values(self, *tokens: Token) -> Values:
        literals = (_literal(token) for token in tokens if token.type in ("BARE", "STRING"))
        patterns = (_pattern(token) for token in tokens if token.type in ("REGEX", "SLASHED"))
        return Values(frozenset(literals), tuple(patterns))

    def any_value(self) -> Values:
        return _EVERY_VALUE

    def listed(self, values: Values) -> tuple[Feature, ...]:
        return (Feature("label", values),)

    def unlisted(self, values: Values) -> tuple[Feature, ...]:
        return (Feature("label", _compared("<>", values)),)

    def edge(self, name: Token | None, source: Token, *rest: Any) -> EdgeClause:
        label, target = rest[0] if len(rest) == 2 else (), rest[-1]
        if "*" in (source, target) and (name or source == target):
            raise _Mistake(
                "an edge with * needs one named node, and has no name.", source.start_pos
            )
        for part in label:
            if part.name not in ("label", "1", "2"):
                message = "a label has the parts 1 and 2: nsubj:pass is 1=nsubj, 2=pass."
                raise _mistake_at(part.name, message)
        start, end = (None if token == "*" else _name(token) for token in (source, target))
        return EdgeClause(start, end, label, name and _name(name))

    def relation(self, left: Token, operator: Token, right: Token) -> Relation:
        if operator in (">", ">>"):
            return Relation(_name(right), "<" * len(operator), _name(left))
        return Relation(_name(left), str(operator), _name(right))

    def comparison(self, left: Key, operator: Token, right: Field | Values | Token) -> Comparison:
        if operator in ("<<", ">>"):
            raise _Mistake("compare numbers with < or >.", operator.start_pos)
        if isinstance(right, Values):
            return Comparison(left, "=", _compared(operator, right))
        return Comparison(left, str(operator), right if isinstance(right, Field) else int(right))

    def field(self, token: Token) -> Field:
        owner, _, feature = token.partition(".")
        return Field(_name(token, owner), feature)

    def distance(self, opening: Token, first: Token, second: Token) -> Distance:
        return Distance(_name(first), _name(second), signed=opening.startswith("delta"))


def _compared(operator: str, values: Values) -> Values:
    return replace(values, negated=not values.negated) if operator == "<>" else values


def _literal(token: Token) -> str:
    return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if token.type == "STRING" else str(token)


def _pattern(token: Token) -> re.Pattern[str]:
    ignores_case = token.type == "SLASHED" and token.endswith("i")
    source = token[3:-1] if token.type == "REGEX" else token[1 : -1 - ignores_case]
    if token.type == "REGEX" and r"\|" in source:
        # Grew's re"…" is OCaml's dialect, in which it is the escaped | ( ) that are operators.
        swapped = {"(": r"\(", ")": r"\)", "|": r"\|", r"\(": "(", r"\)": ")", r"\|": "|"}
        source = re.sub(r"\\.|[()|]", lambda found: swapped.get(found[0], found[0]), source)
    try:
        return re.compile(source, re.IGNORECASE if ignores_case else 0)
    except (re.error, OverflowError, RecursionError) as error:
        raise _Mistake(f"not a regular expression: {error}.", token.start_pos) from None


def _assembled(blocks: list[tuple[str, list[Any]]]) -> Request:
    request = Request()
    for keyword, clauses in blocks:
        if keyword == "pattern":
            request.pattern += clauses
        elif keyword == "global":
            request.metadata += [each for each in clauses if isinstance(each, Feature)]
            request.projective += [each for each in clauses if isinstance(each, bool)]
        else:
            request.filters.append((keyword == "with", clauses))
    request.nodes, request.edges = declared(request.pattern)
    for clauses in (request.pattern, *(request.pattern + each for _, each in request.filters)):
        nodes, edges = declared(clauses)
        for index, edge in enumerate(edges):
            if edge in nodes or edge in edges[:index]:
                raise _mistake_at(edge, f"the name {edge} is taken. Give this edge another.")
        for clause in clauses:
            if isinstance(clause, Relation | Comparison):
                _check_names(clause, nodes, edges)
    return request


def _check_names(clause: Relation | Comparison | Key, nodes: list[str], edges: list[str]) -> None:
    for name in mentioned(clause):
        if name not in nodes and name not in edges:
            known = f" It has {', '.join(nodes + edges)}." if nodes else ""
            message = f"the pattern has no node {name}.{known} To add one, write {name} []."
            raise _mistake_at(name, message)
    match clause:
        case Comparison(left, _, right):
            for side in (left, right):
                if isinstance(side, Key):
                    _check_names(side, nodes, edges)
        case Field(owner, feature) if owner in edges and feature not in ("label", "1", "2"):
            raise _mistake_at(owner, f"an edge has only {owner}.label, {owner}.1 and {owner}.2.")
        case Relation(left, "><", right):
            for name in (name for name in (left, right) if name in nodes):
                raise _mistake_at(name, f"only edges cross, and {name} is a node.")
        case Relation() | Distance():
            for name in (name for name in mentioned(clause) if name in edges):
                raise _mistake_at(name, f"this needs a node, and {name} is an edge.")
