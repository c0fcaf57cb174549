"""Trees, enhanced graphs and semantic graphs as diagrams."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from twinarc.document import Sentence, Word
from twinarc.entities import entity_spans
from twinarc.errors import InputError, UsageError
from twinarc.formats.graph_words import covered_words, graph_sentence, tokens_of
from twinarc.graph import Edge, Graph, Span
from twinarc.scoring.anchors import Anchors, yields
from twinarc.tasks.graphs.enhanced import ENHANCED
from twinarc.views.diagram import Arc, Diagram, EntityBar, Multiword, Place

TREE = "ud"


def chosen_analysis(sentence: Sentence, name: str | None) -> str:
    """By default the tree or, where no word has a head, the first graph."""
    if name is None:
        has_heads = any(word.head is not None for word in sentence.words)
        return TREE if has_heads else next(iter(sentence.graphs), TREE)
    if name not in (known := [TREE, ENHANCED, *sentence.graphs]):
        raise UsageError(f"the sentence has no graph {name!r}. Choose from: {', '.join(known)}.")
    return name


def diagram_of(sentences: Sequence[Sentence], name: str, threshold: float) -> Diagram:
    """Several trees may stand side by side; a semantic graph stands alone."""
    if name in sentences[0].graphs:
        return _graph_diagram(sentences[0].graphs[name], threshold)
    diagram = Diagram(sentences=list(sentences))
    for sentence in sentences:
        index = _add_places(diagram, sentence, enhanced=name == ENHANCED)
        diagram.arcs += (_enhanced_arcs if name == ENHANCED else _tree_arcs)(
            sentence, index, threshold
        )
    return diagram


def _add_places(diagram: Diagram, sentence: Sentence, *, enhanced: bool) -> dict[str, int]:
    """Return the index of each id."""
    parsed = any(word.head is not None for word in sentence.words)

    def note(word: Word) -> str:
        if enhanced:
            return "" if word.deps else "no DEPS"
        if word.head is None and word.deprel:
            return f"{word.deprel}, no head"
        return "no head" if parsed and word.head is None else ""

    places = [(word.id, _place(word, note(word))) for word in sentence.words]
    for node in sentence.empty_nodes if enhanced else ():
        places.append((node.after, Place(node.id, f"({node.cells[0]})", node.cells[2].strip("_"))))
    ordered = [place for _, place in sorted(places, key=lambda pair: pair[0])]
    index = {place.id: i for i, place in enumerate(ordered, len(diagram.places))}
    diagram.places += ordered
    diagram.multiwords += [
        Multiword(index[str(token.words[0].id)], index[str(token.words[-1].id)], token.form)
        for token in sentence.tokens
        if len(token.words) > 1
    ]
    diagram.entities += [
        EntityBar(index[str(start + 1)], index[str(stop)], label)
        for start, stop, label in entity_spans(sentence.tokens)
    ]
    return index


def _place(word: Word, note: str = "") -> Place:
    return Place(str(word.id), word.form, word.upos or word.xpos or "", note, word=word)


def _doubt(arc: Word | Edge, threshold: float) -> float | None:
    return arc.confidence if arc.confidence is not None and arc.confidence < threshold else None


def _tree_arcs(sentence: Sentence, index: dict[str, int], threshold: float) -> Iterator[Arc]:
    for word in sentence.words:
        if word.head is not None:
            head, label = index.get(str(word.head)), word.deprel or "_"
            yield Arc(head, index[str(word.id)], label, _doubt(word, threshold))


def _enhanced_arcs(sentence: Sentence, index: dict[str, int], threshold: float) -> Iterator[Arc]:
    empty = [(node.id, _as_word(node.cells[7], sentence)) for node in sentence.empty_nodes]
    for id, word in [*((str(word.id), word) for word in sentence.words), *empty]:
        for head, label in word.enhanced:
            if head and str(head) not in index:
                message = f"DEPS names the empty node {head}, which the sentence lacks."
                raise InputError(message, sentence.source, word.line)
            doubt = _doubt(word, threshold) if head == word.head else None
            yield Arc(index.get(str(head)), index[id], label, doubt, extra=head != word.head)


def _as_word(deps: str, sentence: Sentence) -> Word:
    word = Word(0, "", deps=None if deps == "_" else deps, line=sentence.line)
    word.sentence = sentence
    return word


def _graph_diagram(graph: Graph, threshold: float) -> Diagram:
    if graph.kind.drawing is None:
        raise graph.error("is not anchored in its text, so it cannot be drawn.")
    tokens = tokens_of(graph)
    sentence, spans = graph_sentence(graph, tokens), [token.span for token in tokens]
    draw = _unit_diagram if graph.kind.drawing == "units" else _word_diagram
    return draw(graph, sentence, spans, threshold)


def _word_diagram(graph: Graph, sentence: Sentence, spans: list[Span], threshold: float) -> Diagram:
    index = {}
    for node in graph.nodes:
        if not (covered := covered_words(node, spans)):
            raise graph.error(f"has node {node.id}, which is anchored in no word.")
        index[node.id] = covered[0]
    # Only a node keeps its tag in MRP, so other words go without in every format.
    tags = {index[node.id]: str(node.properties.get("pos", "")) for node in graph.nodes}
    places = [Place(str(w.id), w.form, tags.get(w.id - 1, ""), word=w) for w in sentence.words]
    arcs = [Arc(None, index[top], "top") for top in graph.tops]
    arcs += [
        Arc(index[e.source], index[e.target], e.label, _doubt(e, threshold)) for e in graph.edges
    ]
    return Diagram(places, arcs, sentences=[sentence])


def _unit_diagram(graph: Graph, sentence: Sentence, spans: list[Span], threshold: float) -> Diagram:
    """A unit of one word is that word's place, and an implicit unit has a place of its own."""
    words = {node.id: covered_words(node, spans) for node in graph.nodes}
    under = yields(graph, {id: sum(1 << word for word in set(own)) for id, own in words.items()})
    parent = {edge.target: edge.source for edge in graph.edges if not edge.remote}
    leaves = words.keys() - {edge.source for edge in graph.edges}

    # An implicit unit stands just before its parent's first word.
    keys = [(index, 1, index) for index in range(len(spans))]
    for id in leaves:
        if not words[id]:
            mask = under[parent.get(id, id)]
            keys.append(((mask & -mask).bit_length() - 1, 0, id))
    position = {(is_word, id): i for i, (_, is_word, id) in enumerate(sorted(keys))}
    places = [
        _place(sentence.words[id]) if is_word else Place("", "(implicit)")
        for is_word, id in position
    ]
    units = [id for id in words if id not in leaves or len(words[id]) > 1]
    index = {id: position[(1, words[id][0]) if words[id] else (0, id)] for id in leaves}
    index |= {id: i for i, id in enumerate(units, len(places))}

    anchors = Anchors(graph)
    text = yields(graph, {node.id: anchors.whole(node.anchors) for node in graph.nodes})
    arcs = [Arc(index[id], position[1, word], "") for id in units for word in words[id]]
    for edge in graph.edges:
        # As in scoring, a primary edge is its child's text and its label.
        source = text[edge.source] if edge.remote or not text[edge.target] else None
        ends = index[edge.source], index[edge.target]
        identity = source, text[edge.target], edge.label.upper()
        doubt = _doubt(edge, threshold)
        arcs.append(Arc(*ends, edge.label, doubt, extra=edge.remote, identity=identity))
    return Diagram(places, arcs, units=range(len(places), len(places) + len(units)))
