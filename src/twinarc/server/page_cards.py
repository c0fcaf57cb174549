"""What the web page shows of one sentence: its trees, their drawings, and the model's dissent."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import get_args

from twinarc.document import PREDICTED_CELLS, Sentence
from twinarc.errors import InputError, UsageError
from twinarc.evaluation.correction import Cell, Corrector, Draft, release
from twinarc.evaluation.validation import Labels, sentence_problems
from twinarc.formats.conllu import format_sentence
from twinarc.model.spec import UD
from twinarc.server.page_schema import Card, Option, SentenceRequest, doubt_of, entry_of
from twinarc.tasks.graphs.enhanced import ENHANCED
from twinarc.views.diagram import UNNAMED, Diagram, Names
from twinarc.views.figures import figure
from twinarc.views.pages import figure_svg

ALTERNATIVES = 5
MOST_WORDS_FOR_ALTERNATIVES = 250  # the search takes time with the cube of the length


def card(asked: SentenceRequest, corrector: Corrector, labels: Labels) -> Card:
    """Make the change that is asked for, if any, and describe the result."""
    draft = asked.entry.draft()
    k_best = ALTERNATIVES if len(draft.sentence.words) <= MOST_WORDS_FOR_ALTERNATIVES else 1
    if asked.adopt != 1:
        trees = corrector.alternatives(draft, *corrector.parses([draft], k_best=k_best))
        if not 1 <= asked.adopt <= len(trees):
            raise UsageError(f"the sentence has no tree {asked.adopt}.")
        draft = corrector.adopt(draft, trees[asked.adopt - 1][0])
    if asked.word is not None and asked.release:
        draft = release(draft, asked.word)
    elif asked.word is not None:
        draft = corrector.correct(draft, asked.word, asked.cells)

    (parse,) = corrector.parses([draft], k_best=k_best)
    trees = corrector.alternatives(draft, parse)
    own = trees[0][0]
    graphs = {name: figure_svg(figure([parse], graph=name)) for name in parse.graphs}
    options = []
    for rank, (sentence, probability) in enumerate(trees, 1):
        if rank > 1:
            drawings = _drawings(draft, sentence, own, ("tree 1", f"tree {rank}"))
        elif draft.as_is and parse.root:
            drawings = _drawings(draft, own, parse, ("the model's parse", "the file"))
        else:
            drawings = _drawings(draft, own)
        words = [
            {key: getattr(word, key) for key in ("id", "form", *PREDICTED_CELLS, "confidence")}
            for word in sentence.words
        ]
        conllu, doubt = format_sentence(sentence), doubt_of(draft, sentence, parse)
        options.append(Option(conllu, probability, doubt, words, drawings | graphs))
    problems = [problem.message for problem in sentence_problems(own, labels, partial=True)]
    suggested = _suggestions(own, parse) if corrector.predicts_cells else []
    return Card(entry_of(draft, parse), own.comments, options, suggested, problems)


def _suggestions(own: Sentence, parse: Sentence) -> list[dict[str, object]]:
    """A column that the sentence leaves wholly empty is not disagreed with."""
    filled = (c for c in get_args(Cell) if any(getattr(w, c) is not None for w in own.words))
    cells = {"head", "deprel", *filled}
    return [
        {c: getattr(theirs, c) for c in sorted(cells) if getattr(theirs, c) != getattr(word, c)}
        for word, theirs in zip(own.words, parse.words, strict=True)
    ]


def _drawings(
    draft: Draft, sentence: Sentence, against: Sentence | None = None, names: Names = UNNAMED
) -> dict[str, str]:
    drawings = {}
    if sentence.root or not sentence.graphs:
        drawn = figure([sentence], [against] if against else [], graph=UD, names=names)
        marked = [_with_corrections(diagram, draft) for diagram in drawn.diagrams]
        drawings[UD] = figure_svg(replace(drawn, diagrams=marked))
    if any(word.deps for word in sentence.words):
        with suppress(InputError):  # faulty DEPS are listed among the sentence's problems
            drawings[ENHANCED] = figure_svg(figure([sentence], graph=ENHANCED))
    return drawings


def _with_corrections(diagram: Diagram, draft: Draft) -> Diagram:
    def corrected(index: int, *cells: Cell) -> bool:
        word = diagram.places[index].word
        return word is not None and any((word.id, cell) in draft.corrected for cell in cells)

    arcs = [
        replace(arc, corrected=True, doubt=None)
        if arc.side != "-" and corrected(arc.dependent, "head", "deprel")
        else arc
        for arc in diagram.arcs
    ]
    places = [
        replace(place, tag=f"{place.tag} ✓")
        if corrected(index, "lemma", "upos", "xpos", "feats")
        else place
        for index, place in enumerate(diagram.places)
    ]
    return replace(diagram, arcs=arcs, places=places)
