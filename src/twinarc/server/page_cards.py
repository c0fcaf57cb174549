"""What the web page shows of one sentence: its trees, their drawings, and the model's dissent."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import get_args

from twinarc.document import PREDICTED_CELLS, Sentence, Word
from twinarc.entities import entity_spans
from twinarc.errors import InputError
from twinarc.evaluation.correction import Cell, Corrector, changed_words
from twinarc.evaluation.validation import sentence_problems
from twinarc.hand_marks import ARC_CELLS, ENTITY_CELL, marked_cells
from twinarc.model.spec import UD
from twinarc.parser import Parser
from twinarc.server.page_changes import Cells, compare, entity_tags
from twinarc.server.page_languages import Languages
from twinarc.server.page_schema import Card, Changes, Entry, Option, SentenceRequest, treebank_doubt
from twinarc.tasks.entities import ENTITIES
from twinarc.tasks.graphs.enhanced import ENHANCED
from twinarc.views.diagram import UNNAMED, Diagram, Names, Place
from twinarc.views.figures import figure
from twinarc.views.pages import figure_svg

ALTERNATIVES = 5
MOST_WORDS_FOR_ALTERNATIVES = 250  # the search takes time with the cube of the length
_UNDRAWN_CELLS = ("lemma", "xpos", "feats")


def card(asked: SentenceRequest, model: str, parser: Parser, languages: Languages) -> Card:
    """Describe an entry. It is shown as it is, whatever the model would make of it today."""
    entry, corrector = asked.entry, Corrector(parser)
    sentence = entry.draft().sentence
    parse, trees, rank = _trees(entry, asked.origin or entry, corrector)
    graphs = {name: figure_svg(figure([parse], graph=name)) for name in parse.graphs}
    options = []
    for number, (tree, probability) in enumerate(trees, 1):
        drawings = _enhanced_drawing(tree) | graphs
        if number > 1:
            drawings[UD] = _tree_drawing(tree, trees[0][0], ("tree 1", f"tree {number}"))
        elif entry.as_is and parse.root:
            drawings[UD] = _tree_drawing(tree, parse, ("the model's parse", "the file"))
        elif tree.root or not graphs:
            drawings[UD] = _tree_drawing(tree)
        own = entry.with_sentence(tree)
        doubt = treebank_doubt(tree, parse) if entry.as_is else own.doubt
        options.append(Option(own, probability, doubt, _words(tree), drawings))

    language = parse.model_language
    labels = languages.labels(model, language)
    is_chosen = language is not None and entry.language == language
    return Card(
        options,
        rank,
        _changes(sentence, asked.previous) if asked.previous and rank == 1 else None,
        sentence.comments,
        _suggestions(trees[0][0], parse) if entry.as_is and corrector.predicts_cells else [],
        [problem.message for problem in sentence_problems(sentence, labels, partial=True)],
        language,
        None if is_chosen else languages.foreign(model, language, sentence.text),
        {**labels, **(parser.spec.tasks[ENTITIES].labels() if ENTITIES in parser.tasks else {})},
    )


def _trees(
    entry: Entry, origin: Entry, corrector: Corrector
) -> tuple[Sentence, list[tuple[Sentence, float | None]], int]:
    """The model's parse of the origin, its trees, and the rank of the entry among those."""
    draft, sentence = origin.draft(), entry.draft().sentence
    has_others = len(sentence.words) <= MOST_WORDS_FOR_ALTERNATIVES and not entry.checked
    (parse,) = corrector.parses([draft], k_best=ALTERNATIVES if has_others else 1)
    trees = corrector.alternatives(draft, parse)[: None if has_others else 1]
    for place, (tree, probability) in enumerate(trees):
        if len(tree.words) == len(sentence.words) and not changed_words(tree, sentence):
            trees[place] = sentence, probability
            return parse, trees, place + 1
    return _trees(entry, entry, corrector)  # the model has changed since the tree was chosen


def _words(sentence: Sentence) -> list[dict[str, object]]:
    """Each word, with its tag in IOB2 and the entity that it is in."""
    entities = {
        place: {"label": label, "first": start + 1, "last": stop}
        for start, stop, label in entity_spans(sentence.tokens)
        for place in range(start, stop)
    }
    return [
        _word(word) | {"ner": tag, "entity": entities.get(word.id - 1)}
        for word, tag in zip(sentence.words, entity_tags(sentence), strict=True)
    ]


def _word(word: Word) -> dict[str, object]:
    """The word's cells, those that are marked, and its token's form and words."""
    token = word.token
    assert token
    return {key: getattr(word, key) for key in ("id", "form", *PREDICTED_CELLS, "confidence")} | {
        "marked": sorted(marked_cells(word)),
        "token": {"form": token.form, "words": [each.id for each in token.words]},
    }


def _suggestions(own: Sentence, parse: Sentence) -> list[dict[str, object]]:
    """A column that the sentence leaves wholly empty is not disagreed with."""
    filled = (c for c in get_args(Cell) if any(getattr(w, c) is not None for w in own.words))
    cells = {"head", "deprel", *filled}
    return [
        {c: getattr(theirs, c) for c in sorted(cells) if getattr(theirs, c) != getattr(word, c)}
        for word, theirs in zip(own.words, parse.words, strict=True)
    ]


def _changes(sentence: Sentence, previous: Sequence[Entry]) -> Changes:
    before, cells = compare(sentence, [entry.draft().sentence for entry in previous])
    if not sentence.root or all(own == {} for own in cells):
        return Changes(cells, None)
    sentence.entities_sought = before.entities_sought = True  # so that a first or last one shows
    return Changes(cells, _tree_drawing(sentence, before, ("the old tree", "the new tree"), cells))


def _enhanced_drawing(sentence: Sentence) -> dict[str, str]:
    if any(word.deps for word in sentence.words):
        with suppress(InputError):  # faulty DEPS are listed among the sentence's problems
            return {ENHANCED: figure_svg(figure([sentence], graph=ENHANCED))}
    return {}


def _tree_drawing(
    sentence: Sentence,
    against: Sentence | None = None,
    names: Names = UNNAMED,
    changes: Sequence[Cells | None] = (),
) -> str:
    drawn = figure([sentence], [against] if against else [], graph=UD, names=names)
    marked = [_with_marks(diagram, changes) for diagram in drawn.diagrams]
    return figure_svg(replace(drawn, diagrams=marked))


def _with_marks(diagram: Diagram, changes: Sequence[Cells | None]) -> Diagram:
    """Tick what a person set, and name under a word its changed cells that are not drawn."""

    def cells_of(place: Place) -> frozenset[str]:
        return marked_cells(place.word) if place.word else frozenset()

    def annotated(place: Place) -> Place:
        changed = (changes[place.word.id - 1] or {}) if changes and place.word else {}
        undrawn = ", ".join(cell for cell in _UNDRAWN_CELLS if cell in changed)
        tag = f"{place.tag} ✓" if cells_of(place) - ARC_CELLS - {ENTITY_CELL} else place.tag
        return replace(place, tag=tag, note=f"new {undrawn}" if undrawn else place.note)

    arcs = [
        replace(arc, corrected=True, doubt=None)
        if arc.side != "-" and cells_of(diagram.places[arc.dependent]) & ARC_CELLS
        else arc
        for arc in diagram.arcs
    ]
    bars = [
        bar._replace(
            corrected=bar.side != "-" and ENTITY_CELL in cells_of(diagram.places[bar.first])
        )
        for bar in diagram.entities
    ]
    return replace(diagram, arcs=arcs, places=list(map(annotated, diagram.places)), entities=bars)
