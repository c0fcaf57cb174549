"""Converting between graphs, which are anchored in characters, and sentences of words."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from twinarc.document import NO_SPACE, Sentence, Token, Word, spell
from twinarc.errors import InputError, OnError, skip_or_raise
from twinarc.formats.text import Passage
from twinarc.frameworks import UNITS, WORDS
from twinarc.graph import Graph, GraphToken, Node, Span

_CHUNK = re.compile(r"\S+")
_AT_HYPHEN = re.compile(r"(?<=\w)[-‐‑]\w|(?<=\w[-‐‑])\w")
_ROUGH_WORD = re.compile(r"[\w\u0300-\u036f]+(?:['’-][\w\u0300-\u036f]+)*|['’]\w{1,2}\b|(\S)\1*")


def word_spans(sentence: Sentence) -> tuple[str, list[Span]]:
    """The text that a sentence's graphs anchor into, and where each word lies in it."""
    offset, text = sentence.surface or (0, spell(sentence.tokens))
    spans: list[Span] = []
    start, previous = 0, None
    for token in sentence.tokens:
        if sentence.surface and token.span:
            start = token.span[0] - offset
        elif previous:
            start += len(previous.form) + previous.space_after
        length, count = len(token.form), len(token.words)
        if count == 1:
            spans.append((start, start + (length or 1)))
        else:
            spans += [(start + a, start + max(b, a + 1)) for a, b in pairwise(_word_cuts(token))]
        previous = token
    return text, spans


def _word_cuts(token: Token) -> list[int]:
    """Where each word of a multiword token starts, and where the last one ends."""
    if "".join(word.form for word in token.words) == token.form:
        return list(accumulate((len(word.form) for word in token.words), initial=0))
    # "du" has no place where "de" ends, so its words share out the letters.
    return [len(token.form) * index // len(token.words) for index in range(len(token.words) + 1)]


def hyphenated_runs(text: str, spans: Sequence[Span]) -> list[range]:
    """The words' indices, grouped so that "well", "-" and "known" are together if they touch."""
    starts = [
        index
        for index, (start, _) in enumerate(spans)
        if not (index and spans[index - 1][1] == start and _AT_HYPHEN.match(text, start))
    ]
    return [range(*pair) for pair in pairwise([*starts, len(spans)])]


def anchored_spans(graph: Graph, elsewhere: Iterable[Span]) -> list[Span]:
    """Word spans from a graph's anchors. The spans ``elsewhere`` fill the gaps between them."""
    if graph.nodes and not graph.input:
        raise graph.error("has no input, and this needs its text. Add it, as mtool's --text does.")
    anchors = {anchor for node in graph.nodes for anchor in node.anchors}
    if graph.kind is not WORDS:  # one anchor of a UCCA unit may hold several words
        anchors = {m.span() for anchor in anchors for m in _CHUNK.finditer(graph.input, *anchor)}
    spans = sorted(span for span in anchors if span[0] < span[1])
    for (_, end), (start, _) in pairwise(spans):
        if start < end:
            raise graph.error(f"has anchors that overlap at {start}, so they are not words.")
    free = list(graph.input)
    for start, end in spans:
        free[start:end] = " " * (end - start)
    remaining = "".join(free)
    return sorted([*spans, *(m.span() for s in elsewhere for m in _CHUNK.finditer(remaining, *s))])


def tokens_of(graph: Graph) -> list[GraphToken]:
    """The graph's own tokens or, where it has none, its anchors and a rough cut of the rest."""
    if graph.tokens is not None:
        return graph.tokens
    rough = (match.span() for match in _ROUGH_WORD.finditer(graph.input))
    return [GraphToken(span) for span in anchored_spans(graph, rough)]


def covered_words(node: Node, spans: Sequence[Span]) -> list[int]:
    """The indices of the words that start inside a node's anchors."""
    return [
        index
        for start, end in sorted(set(node.anchors))
        for index in range(bisect_left(spans, (start, 0)), bisect_right(spans, (end, -1)))
    ]


def node_words(graph: Graph, spans: Sequence[Span]) -> dict[int, int]:
    """The index of each node's word, in a graph whose nodes are words."""
    words: dict[int, int] = {}
    taken: set[int] = set()
    for node in graph.nodes:
        covered = covered_words(node, spans)
        if len(covered) != 1 or covered[0] in taken:
            raise graph.error(
                f"has node {node.id}, which does not have exactly one word to itself."
            )
        words[node.id] = covered[0]
        taken.add(covered[0])
    return words


def has_tokens(graph: Graph) -> bool:
    """Whether the words are known without the graph's answer. UCCA anchors every token."""
    return graph.tokens is not None or (graph.kind is UNITS and bool(graph.nodes))


def graph_sentence(graph: Graph, tokens: Sequence[GraphToken]) -> Sentence:
    """A sentence of these tokens, without the graph."""
    if not tokens:
        raise graph.error("has no text. Remove it.")
    made = []
    for number, token in enumerate(tokens, 1):
        form = " ".join(graph.input[slice(*token.span)].split())
        tight = number < len(tokens) and tokens[number].span[0] == token.span[1]
        word = Word(number, form, token.lemma, xpos=token.pos)
        word.misc = NO_SPACE if tight else None
        made.append(Token(form, [word], token.span))
    comments = [_id_comment(graph), f"# text = {spell(made)}"]
    return Sentence(made, comments, surface=(0, graph.input), source=graph.source, line=graph.line)


def sentence_holding(graph: Graph) -> Sentence:
    sentence = graph_sentence(graph, tokens_of(graph))
    sentence.graphs[graph.framework] = graph
    return sentence


def anchored_sentence(graph: Graph, segmented: Sentence) -> Sentence:
    """A segmenter's words, cut again wherever they differ from the graph's anchors."""
    spans = anchored_spans(graph, word_spans(segmented)[1])
    return graph_sentence(graph, [GraphToken(span) for span in spans])


def without_answer(graph: Graph, *, raw: bool) -> Graph:
    """The graph's text and, unless ``raw``, its tokens if they are known."""
    tokens = tokens_of(graph) if has_tokens(graph) and not raw else None
    return replace(graph, tops=[], nodes=[], edges=[], tokens=tokens)


def graph_inputs(graphs: Iterable[Graph], on_error: OnError = None) -> Iterator[Sentence | Passage]:
    """Turn graphs into a parser's input: their words if those are known, or else their text."""
    for graph in graphs:
        if has_tokens(graph) or not graph.input.strip():
            try:
                yield graph_sentence(graph, tokens_of(graph))
            except InputError as error:
                skip_or_raise(error, on_error)
        else:
            yield Passage(
                graph.input,
                offset=0,
                line=graph.line or 1,
                source=graph.source,
                starts_paragraph=False,
                one_sentence=True,
                id_comment=_id_comment(graph),
            )


def _id_comment(graph: Graph) -> str:
    return f"# sent_id = {' '.join(graph.id.split())}"


def empty_graph(sentence: Sentence, framework: str) -> tuple[Graph, list[Span]]:
    """A graph over the sentence's words that has no nodes yet, and the words' spans."""
    text, spans = word_spans(sentence)
    tokens = [GraphToken(s, w.lemma, w.xpos) for s, w in zip(spans, sentence.words, strict=True)]
    graph = Graph(sentence.id or "", framework, text, tokens=tokens)
    graph.source, graph.line = sentence.source, sentence.line
    return graph, spans
