"""The web page's changes to sentences: a person's edits, and parsing again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from twinarc.document import LANGUAGE_KEY, Sentence, spell
from twinarc.errors import UsageError
from twinarc.evaluation import boundaries
from twinarc.evaluation.correction import Corrector, Draft, release
from twinarc.evaluation.entity_edits import set_entity
from twinarc.evaluation.resplitting import resplit
from twinarc.hand_marks import set_checked
from twinarc.model.languages import chosen_language
from twinarc.model.spec import TOKENS, TREE
from twinarc.parser import Parser
from twinarc.server import page_schema as schema
from twinarc.server.page_schema import Edit, Edited, Entry


def apply_edits(entry: Entry, edits: Sequence[Edit], parser: Parser) -> Edited:
    result = Edited([entry], [])
    for edit in edits:
        step = _apply_edit(result.entries[0], edit, parser)
        result = Edited([*step.entries, *result.entries[1:]], [*result.dropped, *step.dropped])
    return result


def _apply_edit(entry: Entry, edit: Edit, parser: Parser) -> Edited:
    draft, corrector = entry.draft(), Corrector(parser)
    sentence, fixed = draft.sentence, draft.is_fixed
    match edit:
        case schema.SetCells(word, cells):
            return _only(entry.with_sentence(corrector.correct(draft, word, cells).sentence))
        case schema.SetEntity(word, first, last, label):
            set_entity(sentence, word, first, last, label)
            return _only(entry.with_sentence(sentence))
        case schema.Release(word):
            return _only(entry.with_sentence(corrector.settle([release(draft, word)])[0].sentence))
        case schema.Check(checked):
            set_checked(sentence, checked)
            return _only(entry.with_sentence(sentence))
        case schema.UseModel():
            set_checked(sentence, False)
            return _only(*parse_again([entry.with_sentence(sentence)], parser))
        case schema.SetLanguage(language):
            return _only(_with_language(entry, language, parser))
        case schema.RewriteToken(word, form, words):
            recuts = [boundaries.rewrite_token(sentence, word, form, words)]
        case schema.SplitToken(word, at):
            recuts = [boundaries.split_token(sentence, word, at)]
        case schema.JoinTokens(word):
            recuts = [boundaries.join_tokens(sentence, word)]
        case schema.SplitSentence(word, id):
            recuts = boundaries.split_sentence(sentence, word, id)
        case schema.JoinSentences(following):
            second = following.draft()
            recuts = [boundaries.join_sentences(sentence, second.sentence)]
            entry = replace(entry, as_is=entry.as_is or following.as_is)
            fixed = fixed or second.is_fixed
    entries = [entry.with_sentence(corrector.complete(recut, fixed=fixed)) for recut in recuts]
    return Edited(entries, [form for recut in recuts for form in recut.dropped])


def _only(entry: Entry) -> Edited:
    return Edited([entry], [])


def _with_language(entry: Entry, language: str | None, parser: Parser) -> Entry:
    """A sentence that the parser must leave alone only gets the comment."""
    if language is not None and language not in parser.languages:
        raise UsageError(f"the model has no language {language!r:.40}. Choose another model first.")
    entry, draft = replace(entry, language=language), entry.draft()
    if not draft.is_fixed:
        return parse_again([entry], parser)[0]
    draft.sentence.set_comment(LANGUAGE_KEY, language)
    return entry.with_sentence(draft.sentence)


def parse_again(entries: Sequence[Entry], parser: Parser) -> list[Entry]:
    """The parser decides all that no person has: the language, the words and their cells."""
    entries = [replace(entry, as_is=False) for entry in entries]
    drafts = [entry.draft() for entry in entries]
    by_language: dict[str | None, list[int]] = defaultdict(list)
    for place, (entry, draft) in enumerate(zip(entries, drafts, strict=True)):
        draft.sentence.set_comment(LANGUAGE_KEY, entry.language)
        _drop_old_deps(draft.sentence, entry, parser)
        if entry.segmented and TOKENS in parser.tasks:
            by_language[entry.language and chosen_language(parser.spec, entry.language)] += [place]
    for language, places in by_language.items():
        old = [drafts[place].sentence for place in places]
        for place, new in zip(places, _cut_again(old, parser.in_language(language)), strict=True):
            drafts[place] = Draft(new)
    parses = Corrector(parser).parses(drafts)
    return [entry.with_sentence(parse) for entry, parse in zip(entries, parses, strict=True)]


def _drop_old_deps(sentence: Sentence, entry: Entry, parser: Parser) -> None:
    """An earlier model's enhanced graph would not fit this one's tree. A treebank's follows it."""
    if entry.segmented and TREE in parser.tasks:
        for word in sentence.words:
            word.deps = None


def _cut_again(sentences: Sequence[Sentence], parser: Parser) -> list[Sentence]:
    """All are cut together, since the language of a short one follows from those around it."""
    lines = [spell(sentence.tokens) for sentence in sentences]
    cuts = parser("\n".join(lines), input="lines", tasks=[TOKENS]).sentences
    found, offset = [], 0
    for sentence, line, cut in zip(sentences, lines, cuts, strict=True):
        new = resplit(sentence, cut.tokens, offset)
        if new.comment(LANGUAGE_KEY) is None:
            new.set_comment(LANGUAGE_KEY, cut.comment(LANGUAGE_KEY))
        found.append(new)
        offset += len(line) + 1
    return found
