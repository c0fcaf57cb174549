"""The request syntax of Grew (https://grew.fr/doc/request/), parsed by Lark."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from functools import cache
from itertools import chain, product
from typing import Any

import regex
from lark import Lark, Token, Transformer, UnexpectedInput, v_args
from lark.exceptions import VisitError

from twinarc.errors import UsageError
from twinarc.query.clauses import (
    ABSENT,
    META,
    PRESENT,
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
    Shape,
    Values,
    declared,
    mentioned,
)
from twinarc.query.expressions import compiled, unescaped
from twinarc.query.features import IN_MISC, LABEL_PARTS, RAW_MISC

_GRAMMAR = r"""
request: (block | conditions)+
block: BLOCK "{" (_clause ";"?)* "}"
conditions: "global" "{" ((metadata | shape) ";"?)* "}"
metadata: NAME EQUALITY values | "!" NAME
shape: SHAPE

_clause: node | edge | relation | comparison
node: NAME features ("|" features)*
features: "[" (fallback ("," fallback)* ","?)? "]"
fallback: feature ("/" feature)?
feature: NAME EQUALITY values | NAME -> present | "!" NAME -> absent
values: _value ("|" _value)* | "*" -> any_value
_value: BARE | STRING | REGEX | SLASHED

edge: [NAME ":"] _end ("->" | "-[" label "]->") _end
_end: NAME | STAR
label: values -> listed | "^" values -> unlisted | part ("," part)*
part: PART EQUALITY values -> feature | "!" BARE -> absent

relation: NAME (ORDER | LINK | EQUALITY) NAME
comparison: field EQUALITY (field | values) | field (ORDER | BOUND) (field | NUMBER)
          | distance (EQUALITY | ORDER | BOUND) NUMBER | field -> has | "!" field -> lacks
?key: field | distance
field: FIELD
distance: DISTANCE NAME "," NAME ")"

BLOCK: /(pattern|without|with)\b/
SHAPE.2: /is_(not_)?(projective|tree|forest|cyclic)\b/
DISTANCE.2: /(length|delta)\s*\(/
FIELD.2: /[^\W\d]\w*\$?\.\w+([\/-]\w+)*/
PART.2: /\w+(?=\s*(=|<>))/
REGEX.2: /re"(\\.|[^"\\])*"/
STRING: /"(\\.|[^"\\])*"/
SLASHED: /\/(\\.|[^\/\\])+\/i?/
NAME: /[^\W\d]\w*\$?/
BARE: /-?\w([\w$@:.'-]|\/(?!\w+\s*=))*/
NUMBER: /-?[0-9]{1,9}(\.[0-9]*)?/
STAR: "*"
EQUALITY.2: "=" | "<>"
LINK.2: "->>" | "><"
BOUND.2: "<=" | ">=" | "≤" | "≥"
ORDER: "<<" | ">>" | "<" | ">"
%ignore /\s+/
%ignore /%[^\n]*/
"""
_EXPECTED = {
    "BLOCK": "'pattern', 'with', 'without'",
    "SHAPE": "a shape such as 'is_projective'",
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
_OF_EDGES = (*LABEL_PARTS, "length", "delta")
_OF_RULES = re.compile(r"(rule|commands|package|strat|include|import)\b|#BEGIN")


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
    if "BLOCK" in terminals and (found := _OF_RULES.match(rest)):
        return f"{found[0]} belongs to Grew's rewriting rules, which are not supported."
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

    def conditions(self, *clauses: Clause) -> tuple[str, list[Clause]]:
        return "pattern", list(clauses)

    def metadata(self, name: Token, operator: str = "=", values: Values = ABSENT) -> Comparison:
        return Comparison(Field(META, (str(name),)), "=", _compared(operator, values))

    def shape(self, word: Token) -> Shape:
        return Shape(word.rpartition("_")[2], wanted="_not_" not in word)

    def node(self, name: Token, *choices: list[tuple[Feature, ...]]) -> NodeClause:
        return NodeClause(_name(name), tuple(chain(*choices)))

    def features(self, *fallbacks: list[tuple[Feature, ...]]) -> list[tuple[Feature, ...]]:
        return [tuple(chain(*chosen)) for chosen in product(*fallbacks)]

    def fallback(self, first: Feature, second: Feature | None = None) -> list[tuple[Feature, ...]]:
        """``ExtPos=ADV/upos=ADV`` is a choice of ``ExtPos=ADV`` or ``!ExtPos, upos=ADV``."""
        return [(first,), (Feature(first.name, ABSENT), second)] if second else [(first,)]

    def label(self, *parts: Feature) -> tuple[Feature, ...]:
        return parts

    def feature(self, name: Token, operator: Token, values: Values) -> Feature:
        for value in values.literals:
            if isinstance(value, _Name) and re.fullmatch(r"[^\W\d]\w*\.\w+", value):
                advice = "Compare nodes as in X.lemma = Y.lemma, and put text in double quotes."
                raise _mistake_at(
                    value, f"{value} would be a lexicon, which is not supported. {advice}"
                )
        return Feature(_name(name), _compared(operator, values))

    def present(self, name: Token) -> Feature:
        return Feature(_name(name), PRESENT)

    def absent(self, name: Token) -> Feature:
        return Feature(_name(name), ABSENT)

    def values(self, *tokens: Token) -> Values:
        literals = (_literal(token) for token in tokens if token.type in ("BARE", "STRING"))
        patterns = (_pattern(token) for token in tokens if token.type in ("REGEX", "SLASHED"))
        return Values(frozenset(literals), tuple(patterns))

    def any_value(self) -> Values:
        return PRESENT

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
            if part.name not in LABEL_PARTS:
                message = f"a label has no part {part.name}, only {', '.join(LABEL_PARTS[1:])}."
                raise _mistake_at(part.name, message)
        start, end = (None if token == "*" else _name(token) for token in (source, target))
        return EdgeClause(start, end, label, name and _name(name))

    def relation(self, left: Token, operator: Token, right: Token) -> Relation:
        if operator == "=":
            raise _Mistake("compare features, as in X.lemma = Y.lemma.", operator.start_pos)
        if operator in (">", ">>"):
            return Relation(_name(right), "<" * len(operator), _name(left))
        return Relation(_name(left), str(operator), _name(right))

    def comparison(self, left: Key, operator: Token, right: Field | Values | Token) -> Comparison:
        if operator in ("<<", ">>"):
            raise _Mistake("compare numbers with < or >.", operator.start_pos)
        if isinstance(right, Values):
            return Comparison(left, "=", _compared(operator, right))
        sign = operator.replace("≤", "<=").replace("≥", ">=")
        return Comparison(left, str(sign), right if isinstance(right, Field) else float(right))

    def has(self, field: Field) -> Comparison:
        return Comparison(field, "=", PRESENT)

    def lacks(self, field: Field) -> Comparison:
        return Comparison(field, "=", ABSENT)

    def field(self, token: Token) -> Field:
        owner, _, features = token.partition(".")
        return Field(_name(token, owner), tuple(features.split("/")))

    def distance(self, opening: Token, first: Token, second: Token) -> Distance:
        return Distance(_name(first), _name(second), signed=opening.startswith("delta"))


def _compared(operator: str, values: Values) -> Values:
    return replace(values, negated=not values.negated) if operator == "<>" else values


def _literal(token: Token) -> str:
    return unescaped(token[1:-1]) if token.type == "STRING" else _name(token)


def _pattern(token: Token) -> regex.Pattern[str]:
    try:
        return compiled(token)
    except ValueError as error:
        raise _Mistake(str(error), token.start_pos) from None


def _assembled(blocks: list[tuple[str, list[Clause]]]) -> Request:
    request = Request()
    for keyword, clauses in blocks:
        if keyword == "pattern":
            request.pattern += clauses
        else:
            request.filters.append((keyword == "with", clauses))
    request.nodes, request.edges = declared(request.pattern)
    for clauses in (request.pattern, *(request.pattern + each for _, each in request.filters)):
        nodes, edges = declared(clauses)
        for name in (name for name in nodes + edges if name == META):
            raise _mistake_at(name, f"{META} stands for the comments. Choose another name.")
        for index, edge in enumerate(edges):
            if edge in nodes or edge in edges[:index]:
                raise _mistake_at(edge, f"the name {edge} is taken. Give this edge another.")
        for clause in clauses:
            _check_names(clause, nodes, edges)
    return request


def _check_names(clause: object, nodes: list[str], edges: list[str]) -> None:
    for name in mentioned(clause):
        if name not in nodes and name not in edges:
            known = f" It has {', '.join(nodes + edges)}." if nodes else ""
            message = f"the pattern has no node {name}.{known} To add one, write {name} []."
            raise _mistake_at(name, message)
    match clause:
        case Comparison(left, _, right):
            _check_names(left, nodes, edges)
            _check_names(right, nodes, edges)
        case Field(owner, features):
            for feature in features:
                if owner in edges and feature not in _OF_EDGES:
                    message = f"an edge has no {feature}, only {', '.join(_OF_EDGES)}."
                    raise _mistake_at(owner, message)
                if re.match(f"(?!__id__$|{RAW_MISC}$|{IN_MISC})__", feature):
                    raise _mistake_at(owner, f"{feature} is not supported.")
        case Relation(left, "><" | "<>" as operator, right):
            for name in (name for name in (left, right) if name in nodes):
                raise _mistake_at(name, f"{operator} is for edges, and {name} is a node.")
        case Relation(_, "<<", right) if right in edges:
            pass
        case Relation() | Distance():
            for name in (name for name in mentioned(clause) if name in edges):
                raise _mistake_at(name, f"this needs a node, and {name} is an edge.")
