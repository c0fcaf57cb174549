"""The bodies of requests and replies, and their part of the OpenAPI schema."""

from __future__ import annotations

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import UNSET, Meta, Struct, UnsetType, defstruct, json

from twinarc.engine.request import MAX_K
from twinarc.rows import RowKind, column_type, layout_of
from twinarc.server.forms import MULTIPART, URLENCODED

Text: TypeAlias = str | list[list[str]]

_REFERENCE = "#/components/schemas/{name}"


def _about(text: str) -> Meta:
    return Meta(description=text)


class Record(Struct):
    """One of several texts, with the id that the reply gives it. Other fields are ignored."""

    text: Text | None
    id: str | int | None = None


class ParseRequest(Struct, forbid_unknown_fields=True):
    """What to parse, and how. The fields follow the options of `twinarc parse`."""

    text: Annotated[Text, _about("A string, or a list of words a sentence.")] | UnsetType = UNSET
    texts: Annotated[list[Text | Record], _about("Several, in place of text.")] | UnsetType = UNSET
    model: Annotated[str | None, _about("One of those that /models lists.")] = None
    framework: Annotated[str | None, _about("Predict this graph, such as dm, psd or ucca.")] = None
    input: Literal["text", "paragraphs", "lines", "tokens", "conllu"] = "text"
    output: Literal["json", "conllu"] = "json"
    rows: Annotated[
        RowKind | tuple[RowKind, ...] | None, _about("Reply with these rows, not with sentences.")
    ] = None
    tasks: Annotated[tuple[str, ...] | None, _about("What to predict. The default is all.")] = None
    confidence: Annotated[bool, _about("Give words, sentences and edges a probability.")] = False
    k_best: Annotated[int, Meta(ge=1, le=MAX_K, description="How many trees.")] | None = None
    keep: Annotated[bool, _about("Keep the annotation that CoNLL-U input has.")] = False
    drawings: Annotated[bool, _about("Add SVG of each tree and graph to the JSON.")] = False
    language: Annotated[str | None, _about("A code that /models lists, or auto.")] = None


class Word(Struct):
    """A row of CoNLL-U, with null for `_`."""

    id: int | str
    form: str
    lemma: str | None
    upos: str | None
    xpos: str | None
    feats: str | None
    head: int | None
    deprel: str | None
    deps: str | None
    misc: str | None
    confidence: float | UnsetType | None = UNSET


class Token(Struct):
    """`span` counts code points in the request's text."""

    form: str
    span: tuple[int, int] | None
    words: list[int]
    misc: str | None


class Tree(Struct):
    """One of the `k_best` trees, with a head and a label for each word."""

    rank: int
    probability: float
    heads: list[int]
    deprels: list[str]
    confidences: list[float | None]
    confidence: float | None
    deps: list[str | None]


class Graph(Struct):
    """A semantic graph in MRP. Its anchors count code points in its own `input`."""

    id: str
    flavor: int
    framework: str
    version: float
    time: str
    input: str
    tops: list[int]
    nodes: list[dict[str, Any]]
    edges: list[dict[str, Any]]


class Drawing(Struct):
    """`graph` is `ud` for a tree. From `rank` 2, it shows what differs from the best tree."""

    graph: str
    rank: int
    svg: str


class Entity(Struct):
    text: str
    label: str
    span: tuple[int, int] | None
    words: list[int]


class Sentence(Struct):
    id: str | None
    text: str
    comments: list[str]
    tokens: list[Token]
    words: list[Word]
    empty_nodes: list[Word]
    graphs: dict[str, Graph]
    language: str | UnsetType = UNSET
    confidence: float | UnsetType = UNSET
    entities: list[Entity] | UnsetType = UNSET
    trees: list[Tree] | UnsetType = UNSET
    drawings: list[Drawing] | UnsetType = UNSET


class Document(Struct):
    """One of `texts`. `model` is the one that parsed it."""

    id: str
    model: str
    sentences: list[Sentence]
    notices: list[str]


def _row_schema(name: str, kind: RowKind) -> Any:
    types = {column: column_type(column) for column in layout_of(kind).columns}
    return defstruct(name, [(c, own if own is bool else own | None) for c, own in types.items()])


WordRow: Any = _row_schema("WordRow", "words")
EntityRow: Any = _row_schema("EntityRow", "entities")
TripleRow: Any = _row_schema("TripleRow", "triples")


class Parsed(Struct, kw_only=True):
    """It has the lists that `rows` names, or else `sentences` for `text` or `documents`."""

    model: str
    sentences: list[Sentence] | UnsetType = UNSET
    documents: list[Document] | UnsetType = UNSET
    words: list[WordRow] | UnsetType = UNSET
    entities: list[EntityRow] | UnsetType = UNSET
    triples: list[TripleRow] | UnsetType = UNSET
    notices: list[str]


class Refusal(Struct):
    detail: str


class Health(Struct):
    status: Literal["ok"]
    version: str


class ModelList(Struct):
    """For each model: UDPipe's steps, and twinarc's tasks, graphs, language codes and labels."""

    models: dict[str, list[str]]
    default_model: str
    tasks: dict[str, list[str]]
    graphs: dict[str, list[str]]
    languages: dict[str, list[str]]
    labels: dict[str, dict[str, tuple[str, ...]]]


class ProcessForm(Struct):
    """UDPipe's parameters. `tokenizer`, `tagger` and `parser` are on if present, even empty."""

    data: str
    model: str | UnsetType = UNSET
    tokenizer: str | UnsetType = UNSET
    tagger: str | UnsetType = UNSET
    parser: str | UnsetType = UNSET
    input: str = "conllu"
    output: str = "conllu"


class Processed(Struct):
    model: str
    acknowledgements: list[str]
    result: str
    notices: list[str] | UnsetType = UNSET  # UDPipe has no such key, so it comes only with some


def components() -> dict[str, Any]:
    bodies = (ParseRequest, Parsed, Refusal, Health, ModelList, ProcessForm, Processed)
    return {"schemas": json.schema_components(bodies, ref_template=_REFERENCE)[1]}


def _content(body: type, media_type: str = "application/json") -> dict[str, Any]:
    schema = {"type": "string"} if body is str else {"$ref": _REFERENCE.format(name=body.__name__)}
    return {media_type: {"schema": schema}}


def returning(body: type) -> dict[str, Any]:
    return {"responses": {"200": {"content": _content(body)}}}


def _parsing(result: dict[str, Any], refusal: dict[str, Any]) -> dict[str, Any]:
    reasons = {"400": "Bad input", "413": "Too large", "503": "The queue is full"}
    refusals = {code: {"description": text, "content": refusal} for code, text in reasons.items()}
    return {"responses": {"200": {"content": result}, **refusals}}


def parse_operation() -> dict[str, Any]:
    operation = _parsing(_content(Parsed) | _content(str, "text/plain"), _content(Refusal))
    return operation | {"requestBody": {"required": True, "content": _content(ParseRequest)}}


def process_operation(method: str) -> dict[str, Any]:
    operation = _parsing(_content(Processed), _content(str, "text/plain"))
    if method == "POST":
        content = _content(ProcessForm, URLENCODED) | _content(ProcessForm, MULTIPART)
        return operation | {"requestBody": {"content": content}}
    parameters = [
        {"name": name, "in": "query", "required": name == "data", "schema": {"type": "string"}}
        for name in ProcessForm.__struct_fields__
    ]
    return operation | {"parameters": parameters}
