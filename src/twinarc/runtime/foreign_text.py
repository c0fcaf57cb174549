"""Noticing a document that is clearly in none of the model's languages."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from twinarc.document import LANGUAGE_KEY, Sentence
from twinarc.formats.inputs import DocumentStart, Item
from twinarc.model.defaults import INSTALL_MULTI, MULTI_LANGUAGES, MULTILINGUAL_MODEL
from twinarc.model.packs import installed_packs
from twinarc.model.spec import ModelSpec
from twinarc.runtime.identifier import NO_LANGUAGE, chance_of, chances, words_of
from twinarc.runtime.parser import Parser
from twinarc.tasks.lemmas.task import LemmaTask

_SAMPLE = 2000  # characters from the start of each document
_FEWEST_LETTERS = 16
_MOST_KNOWN = 0.6  # of the words; with more, the slow identifier is not even loaded
_MOST_OWN_CHANCE = 0.02
_LEAST_NAMED_CHANCE = 0.9  # a short text is easily taken for a related language
UNDETERMINED = "und"


def watching_language(
    items: Iterable[Item], parser: Parser, warn: Callable[[str], None]
) -> Iterator[Item]:
    """Pass the items on, and ``warn`` of the first document in another language."""
    items, spec = iter(items), parser.spec
    own = [parser.language] if parser.language else spec.languages
    if is_known := own and _word_list(parser):
        for item, name, sample in _sampled(items, obeys_comments=len(spec.languages) > 1):
            yield from [item] if item else ()
            if found := sample and other_language(sample, own, is_known):
                warn(f"warning: {name or 'the input'} {_warning(found, own, spec)}")
                break
    yield from items


def _word_list(parser: Parser) -> Callable[[str], bool] | None:
    """What the model knows of its words. Without that, every start would load the identifier."""
    if parser.spec.treebanks:
        return lambda _: False
    lemmas = (parser._supplier or parser).spec.tasks.get("lemmas")
    return lemmas.dictionary.knows if isinstance(lemmas, LemmaTask) and lemmas.dictionary else None


def _sampled(items: Iterator[Item], obeys_comments: bool) -> Iterator[tuple[Item | None, str, str]]:
    """Each item, with a document's name and its opening text once that is complete."""
    name, sample, is_open = "", "", True
    for item in items:
        if isinstance(item, DocumentStart):
            yield item, name, sample * is_open
            name = item.id if item.whole_file else f"the document {item.id}"
            sample, is_open = "", True
        elif is_open and not (obeys_comments and _has_comment(item)):
            text = " ".join(w.form for w in item.words) if isinstance(item, Sentence) else item.text
            sample += f"{text[: _SAMPLE - len(sample)]}\n"
            is_open = len(sample) < _SAMPLE
            yield item, name, sample * (not is_open)
        else:
            yield item, name, ""
    yield None, name, sample * is_open


def _has_comment(item: Item) -> bool:
    return isinstance(item, Sentence) and item.comment(LANGUAGE_KEY) is not None


def _warning(found: str, own: Sequence[str], spec: ModelSpec) -> str:
    named = f" ({found})" * (found != UNDETERMINED)
    is_chosen = len(own) < len(spec.languages)
    expected = f"{'--language says' if is_chosen else f'the model {spec.card.name} has'}"
    expected += f" ({own[0]})" * (len(own) == 1)
    choice = "auto" if found == UNDETERMINED else found
    if is_chosen and found in (*spec.languages, UNDETERMINED):
        way_out = f"Use --language {choice}."
    elif found in (*MULTI_LANGUAGES, UNDETERMINED) and spec.card.name != MULTILINGUAL_MODEL:
        first = f"To get it, {INSTALL_MULTI}. " * (MULTILINGUAL_MODEL not in installed_packs())
        way_out = f"--model {MULTILINGUAL_MODEL} has {len(MULTI_LANGUAGES)} languages. {first}"
    else:
        way_out = "`twinarc train` makes a model from a UD treebank, and --model names it."
    problem = f"seems to be in another language{named} than {expected}"
    return f"{problem}, so its analysis will be wrong. {way_out}".rstrip()


def other_language(
    text: str, languages: Sequence[str], is_known: Callable[[str], bool]
) -> str | None:
    """The code of the text's language, if that is clearly none of ``languages``."""
    words = [word for word in words_of(text) if len(word) > 1]
    # A capital may mark a foreign name in the model's own language.
    plain = [word for word in words if not word.istitle()]
    if sum(map(len, plain)) < _FEWEST_LETTERS:
        return None
    if sum(is_known(word) for word in plain) > _MOST_KNOWN * len(plain):
        return None
    found = chances(words)
    best, own = next(iter(found)), [chance_of(language, found) for language in languages]
    if None in own or sum(filter(None, own)) > _MOST_OWN_CHANCE or best == NO_LANGUAGE:
        return None
    return best if found[best] > _LEAST_NAMED_CHANCE else UNDETERMINED
