"""UCCA's XML: a layer of tokens, and a layer of units over them.

A file of the corpora is one ``<root>`` passage. Several in one file go inside ``<passages>``.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, indent, tostring
from xml.parsers import expat

from twinarc.errors import InputError, OnError, skip_or_raise
from twinarc.formats.files import undecoded
from twinarc.formats.graph_words import covered_words, tokens_of
from twinarc.formats.limits import NESTING
from twinarc.frameworks import UCCA
from twinarc.graph import Edge, Graph, GraphToken, Node, Span

_TERMINAL = "Terminal"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read_ucca_xml(
    data: bytes, source: str | None = None, on_error: OnError = None, encoding: str | None = None
) -> Iterator[Graph]:
    """Read a file's passages. ``encoding`` overrules the one that the file declares.

    Implicit units and linkage have no words, so they are only counted, in ``skipped``.
    """
    top, lines = _parse(data, source, encoding)
    for passage in top if top.tag == "passages" else [top]:
        try:
            yield _Passage(passage, lines, source).graph
        except InputError as error:
            skip_or_raise(error, on_error)


def _parse(
    data: bytes, source: str | None, encoding: str | None
) -> tuple[Element, dict[Element, int]]:
    parser, builder, lines = expat.ParserCreate(encoding), TreeBuilder(), {}
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > NESTING:
            message = f"XML nested more than {NESTING} deep, which no passage needs."
            raise InputError(message, source, parser.CurrentLineNumber)
        lines[builder.start(tag, attributes)] = parser.CurrentLineNumber

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_doctype(*_: object) -> None:
        message = "a DOCTYPE, which UCCA does not use. Remove it: entities are not expanded."
        raise InputError(message, source, parser.CurrentLineNumber)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        message = f"not well-formed XML: {expat.ErrorString(error.code)}."
        line = b"".join(data.splitlines()[error.lineno - 1 : error.lineno])
        cause = undecoded(line.decode(errors="surrogateescape"), "utf-8")
        raise InputError(
            f"{message} Perhaps {cause}" if cause else message, source, error.lineno
        ) from None
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError(f"cannot decode it ({error}). Save it as UTF-8.", source, 1) from None
    return builder.close(), lines


class _Passage:
    def __init__(self, root: Element, lines: dict[Element, int], source: str | None) -> None:
        self._lines, self._source = lines, source
        self._ids: set[str] = set()
        if root.tag != "root" or root.find("layer[@layerID='0']") is None:
            raise self._error(root, 'not a UCCA passage: a <root> with a <layer layerID="0">.')
        self.graph = Graph(self._required(root, "passageID"), UCCA.name, "")
        self.graph.source, self.graph.line = source, lines[root]
        spans = self._read_tokens(root.findall("layer[@layerID='0']/node"))
        self._read_units(root.findall("layer[@layerID='1']/node"), spans)
        if any(map(_is_note, root.iter())):
            self.graph.skipped["paragraph numbers, and notes on passages, units and edges"] += 1

    def _error(self, element: Element, message: str) -> InputError:
        return InputError(message, self._source, self._lines[element])

    def _required(self, element: Element, name: str) -> str:
        if not (value := element.get(name, "").strip()):
            raise self._error(element, f"<{element.tag}> has no {name}.")
        return value

    def _new_id(self, element: Element) -> str:
        name = self._required(element, "ID")
        if name in self._ids:
            raise self._error(element, f"a second node with the ID {name!r:.40}.")
        self._ids.add(name)
        return name

    def _read_tokens(self, terminals: list[Element]) -> dict[str, Span]:
        forms, spans, start = [], {}, 0
        for terminal in terminals:
            attributes = terminal.find("attributes")
            forms.append(self._required(terminal if attributes is None else attributes, "text"))
            spans[self._new_id(terminal)] = (start, start + len(forms[-1]))
            start += len(forms[-1]) + 1
        self.graph.input = " ".join(forms)
        self.graph.tokens = [GraphToken(span) for span in spans.values()]
        return spans

    def _read_units(self, units: list[Element], spans: dict[str, Span]) -> None:
        graph = self.graph
        kept: dict[str, tuple[Element, Node]] = {}
        for unit in units:
            name = self._new_id(unit)
            if unit.get("type") == "LKG":
                graph.skipped["linkage"] += 1
            elif _flag(unit, "implicit"):
                graph.skipped["implicit units"] += 1
            else:
                graph.nodes.append(Node(len(kept)))
                kept[name] = unit, graph.nodes[-1]
        for unit, node in kept.values():
            for edge in unit.findall("edge"):
                target = self._required(edge, "toID")
                if target in spans:
                    node.anchors = sorted([*node.anchors, spans[target]])
                elif target in kept:
                    tags = [self._required(tag, "tag") for tag in edge.findall("category")]
                    for tag in tags or [self._required(edge, "type")]:
                        attributes = {"remote": True} if _flag(edge, "remote") else {}
                        graph.edges.append(Edge(node.id, kept[target][1].id, tag, attributes))
                elif target not in self._ids:
                    raise self._error(edge, f"an edge to {target!r:.40}, which does not exist.")
        children = {edge.target for edge in graph.edges if not edge.remote}
        graph.tops = [node.id for node in graph.nodes if node.id not in children]


def _is_note(element: Element) -> bool:
    """Whether the element has attributes that a graph cannot hold."""
    names = set(element.attrib) - {"text", "remote", "implicit", "paragraph_position", "tag"}
    names -= {"paragraph"} if element.get("paragraph") == "1" else set()
    return element.tag in ("attributes", "extra", "category") and bool(names)


def _flag(element: Element, name: str) -> bool:
    return any(each.get(name, "").lower() == "true" for each in element.findall("attributes"))


def write_ucca_xml(graphs: Iterable[Graph]) -> Iterator[str]:
    rest = iter(graphs)
    first = list(islice(rest, 2))
    if len(first) == 1:
        yield _passage(first[0])
        return
    yield "<passages>\n"
    yield from map(_passage, chain(first, rest))
    yield "</passages>\n"


def _passage(graph: Graph) -> str:
    if "ucca-xml" not in graph.kind.formats:
        raise graph.error(f"is {graph.framework}, and UCCA's XML holds only UCCA. Use MRP.")
    root = _element(None, "root", annotationID="0", passageID=graph.id)
    spans = [token.span for token in tokens_of(graph)]
    forms = [graph.input[start:end] for start, end in spans]
    marks = {edge.target for edge in graph.edges if edge.label == "U"}
    punctuation = {w for n in graph.nodes if n.id in marks for w in covered_words(n, spans)}
    layer = _element(root, "layer", layerID="0")
    for number, form in enumerate(forms, 1):
        kind = "Punctuation" if number - 1 in punctuation else "Word"
        terminal = _element(layer, "node", ID=f"0.{number}", type=kind)
        terminal[0].attrib.update(paragraph="1", paragraph_position=str(number), text=form)

    # UCCA's tools take 1.1 for the top.
    nodes = sorted(graph.nodes, key=lambda node: node.id not in graph.tops)
    names = {node.id: f"1.{number}" for number, node in enumerate(nodes, 1)}
    children: dict[int, dict[tuple[str, bool], list[str]]] = defaultdict(lambda: defaultdict(list))
    for edge in graph.edges:
        children[edge.source][names[edge.target], edge.remote].append(edge.label)
    layer = _element(root, "layer", layerID="1")
    for node in nodes:
        words = covered_words(node, spans)
        is_mark = node.id in marks and not children[node.id]
        unit = _element(layer, "node", ID=names[node.id], type="PNCT" if is_mark else "FN")
        unit[0].attrib.update({} if words or children[node.id] else {"implicit": "True"})
        terminals = {(f"0.{word + 1}", False): [_TERMINAL] for word in words}
        for (target, remote), tags in (children[node.id] | terminals).items():
            element = _element(unit, "edge", toID=target, type=tags[0])
            element[0].attrib.update({"remote": "True"} if remote else {})
            element.extend(Element("category", {"tag": tag}) for tag in tags)
    indent(root)
    text = tostring(root, "unicode") + "\n"
    if found := _NOT_IN_XML.search(text):
        raise graph.error(f"has the character U+{ord(found[0]):04X}, which XML forbids. Use MRP.")
    return text


def _element(parent: Element | None, tag: str, **attributes: str) -> Element:
    element = Element(tag, attributes) if parent is None else SubElement(parent, tag, attributes)
    SubElement(element, "attributes")
    return element
