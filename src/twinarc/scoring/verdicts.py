"""A verdict on each arc of a tree or graph, from which any share of them can be scored."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from twinarc.document import Sentence, Word
from twinarc.formats.graph_words import tokens_of
from twinarc.frameworks import WORDS
from twinarc.graph import Graph
from twinarc.relations import universal
from twinarc.scoring.alignment import Layout, PlacedWord, align
from twinarc.scoring.anchors import Anchors
from twinarc.scoring.graphs import paired_graphs
from twinarc.scoring.score import Score
from twinarc.scoring.sdp import node_masks
from twinarc.scoring.ucca import categories, punctuation_mask


class Link(NamedTuple):
    """An arc's relation, and its length in words: 0 from the root, ``None`` without a head."""

    relation: str
    length: int | None


# By source, or by whether the edge is remote, and then by the text that the edge leads to.
_Links: TypeAlias = dict[tuple[int, int], set[Link]]


class Example(NamedTuple):
    """A gold sentence's words. ``marked`` has the places of those that an arc leads to.

    ``heads`` has the forms of gold's head and the system's, where the arc is in a tree.
    """

    id: str | None
    forms: Sequence[str]
    marked: Sequence[int]
    heads: tuple[str, ...] = ()


class Verdict(NamedTuple):
    """Gold's arc and the system's, or one that has no counterpart, in a gold sentence.

    Only arcs whose labels differ have an ``example``.
    """

    sentence: int
    sentence_length: int
    gold: Link | None
    system: Link | None
    attached: bool = False
    labelled: bool = False  # and attached
    example: Example | None = None


def unlabelled_score(verdicts: Sequence[Verdict]) -> Score:
    return _score(verdicts, sum(verdict.attached for verdict in verdicts))


def labelled_score(verdicts: Sequence[Verdict]) -> Score:
    return _score(verdicts, sum(verdict.labelled for verdict in verdicts))


def _score(verdicts: Sequence[Verdict], correct: int) -> Score:
    gold = sum(verdict.gold is not None for verdict in verdicts)
    return Score(correct, gold, sum(verdict.system is not None for verdict in verdicts))


def tree_verdicts(
    gold: Sequence[Sentence], system: Iterable[Sentence], *, no_punct: bool = False
) -> list[Verdict]:
    """A verdict on each arc, as for LAS. ``no_punct`` skips punctuation and keeps subtypes."""
    expected, found = Layout(gold), Layout(system)
    pairs = align(expected, found)
    counterparts = {g: found.words[s] for s, g in pairs.items()}
    ends = [end for _, end in expected.sentences]
    ignored = None
    if no_punct:
        ignored = "punct" if any(p.word.deprel == "punct" for p in expected.words) else "P"

    def sentence_of(placed: PlacedWord) -> tuple[int, int]:
        index = min(bisect_right(ends, placed.start), len(ends) - 1)
        return index, len(gold[index].words)

    verdicts = []
    for index, theirs in enumerate(expected.words):
        link, ours = _link(theirs.word, no_punct), counterparts.get(index)
        if link.relation != ignored:
            guess = _link(ours.word, no_punct) if ours else None
            attached = ours is not None and _same_head(theirs, ours, pairs)
            labelled = attached and guess is not None and guess.relation == link.relation
            confused = guess is not None and guess.relation != link.relation
            example = _tree_example(theirs.word, ours.word) if ours and confused else None
            verdicts.append(Verdict(*sentence_of(theirs), link, guess, attached, labelled, example))
    for index, ours in enumerate(found.words):
        if index not in pairs and (guess := _link(ours.word, no_punct)).relation != ignored:
            verdicts.append(Verdict(*sentence_of(ours), None, guess))
    return verdicts


def _tree_example(gold: Word, system: Word) -> Example:
    sentence = gold.sentence
    assert sentence is not None
    heads = tuple(word.parent.form if word.parent else "" for word in (gold, system))
    return Example(sentence.id, [word.form for word in sentence.words], [gold.id - 1], heads)


def _link(word: Word, whole_label: bool) -> Link:
    relation = word.deprel or "_"
    # Converters write ROOT, which every model learns as root.
    relation = "root" if whole_label and relation == "ROOT" else relation
    length = word.head and abs(word.head - word.id)
    return Link(relation if whole_label else universal(relation), length)


def _same_head(gold: PlacedWord, system: PlacedWord, pairs: dict[int, int]) -> bool:
    if gold.word.head and system.word.head:
        return pairs.get(system.offset + system.word.head - 1) == gold.offset + gold.word.head - 1
    return gold.word.head == system.word.head == 0


def graph_verdicts(gold: Iterable[Graph], system: Iterable[Graph]) -> Iterator[Verdict]:
    """A verdict on each edge, as for ``LF`` or ``UCCA``. A UCCA edge is as long as its child."""
    for index, (expected, found) in enumerate(paired_graphs(gold, system)):
        anchors = Anchors(expected)
        spans = [token.span for token in tokens_of(expected)]
        words = [anchors.whole([span]) for span in spans]
        forms = [expected.input[start:end] for start, end in spans]
        punctuation = punctuation_mask(expected)
        theirs, ours = (
            _word_links(graph, words)
            if expected.kind is WORDS
            else _unit_links(graph, words, punctuation)
            for graph in (expected, found)
        )
        for key in theirs | ours:
            sides = [sorted(side.get(key, ())) for side in (theirs, ours)]
            spelled = {link.relation.lower() for link in sides[1]}
            shared = [link for link in sides[0] if link.relation.lower() in spelled]
            link, guess = (next(iter(shared or side), None) for side in sides)
            example = None
            if all(sides) and not shared:
                marked = [place for place, word in enumerate(words) if word & key[-1]]
                example = Example(expected.id, forms, marked)
            yield Verdict(index, len(words), link, guess, all(sides), bool(shared), example)


def _word_links(graph: Graph, words: Sequence[int]) -> _Links:
    masks = node_masks(graph)
    place = {id: sum(0 < word < mask & -mask for word in words) for id, mask in masks.items()}
    links: _Links = defaultdict(set)
    for top in graph.tops:
        links[-1, masks[top]].add(Link("top", 0))
    for edge in graph.edges:
        length = max(abs(place[edge.source] - place[edge.target]), 1)
        links[masks[edge.source], masks[edge.target]].add(Link(edge.label, length))
    return links


def _unit_links(graph: Graph, words: Sequence[int], punctuation: int) -> _Links:
    return {
        (remote, mask): {
            Link(f"{label}*" if remote else label, max(sum(bool(word & mask) for word in words), 1))
            for label in labels
        }
        for remote in (False, True)
        for mask, labels in categories(graph, remote, punctuation).items()
    }
