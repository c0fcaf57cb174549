"""Noticing a document that is clearly in none of the model's languages."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, groupby
from operator import itemgetter

from twinarc.batch import Batch
from twinarc.document import LANGUAGE_KEY
from twinarc.errors import Notice
from twinarc.formats.inputs import DocumentEnd, DocumentStart, Streamed
from twinarc.formats.text import Passage
from twinarc.language.identifier import NO_LANGUAGE, chance_of, chances, words_of
from twinarc.language.runs import in_language_runs, mark_language
from twinarc.model.defaults import INSTALL_MULTI, MULTI_LANGUAGES, MULTILINGUAL_MODEL
from twinarc.model.language_codes import stated_codes
from twinarc.model.languages import chosen_language
from twinarc.model.packs import installed_packs
from twinarc.model.spec import ModelSpec
from twinarc.tasks.lemmas.dictionary import Dictionary

_SAMPLE = 2000  # characters from the start of each document
_FEWEST_LETTERS = 16
_MOST_KNOWN = 0.6  # of the words; with more, the slow identifier is not even loaded
_MOST_OWN_CHANCE = 0.02
_LEAST_NAMED_CHANCE = 0.9  # a short text is easily taken for a related language
_LEAST_PACK_CHANCE = 2 / 3  # lower, since the text would otherwise be parsed as English
_MOST_HELD = 100  # items, while the sample is short


@dataclass(frozen=True)
class ForeignText:
    """Finds documents in none of the ``own`` languages, by their opening text.

    ``packs`` gives the languages that other models may parse instead. With the model's
    ``dictionary``, most text is seen to be its own without the identifier.
    """

    spec: ModelSpec
    own: Sequence[str]
    dictionary: Dictionary | None
    packs: Callable[[], Mapping[str, str]]

    def watch(self, items: Iterable[Streamed]) -> Iterator[Streamed]:
        """The items. A foreign document is marked with a pack's languages, or gets a ``Notice``."""
        if len(self.spec.languages) == 1:  # a model of several obeys comments as it chooses
            items = self._as_commented(items)
        for group, documents in groupby(self._grouped(items), itemgetter(0)):
            run = chain.from_iterable(document for _, document in documents)
            if group is None:
                yield from run
            else:
                yield from in_language_runs(run, [*dict.fromkeys([*self.own, *self.packs()])])

    def _grouped(self, items: Iterable[Streamed]) -> Iterator[tuple[object, Iterable[Streamed]]]:
        """Each document after its group, which is ``None`` unless it is for the packs.

        A file's foreign records are one group, with those among them that are too short to tell.
        """
        has_noticed, group = False, None
        for document in _documents(items):
            opening, sample = self._opening(document)
            found, file = self.chances_if_foreign(sample), _file(opening)
            if found and self._fits_packs(sample, found):
                group = file or object()
            elif found:
                notice = Notice(f"{_name(opening[0])} {self.complaint(found)}")
                notice.is_repeat, has_noticed = has_noticed, True
                opening, group = [notice, *opening], None
            elif sample and group and (group != file or self._may_be_own(sample)):
                group = None
            yield group, chain(opening, document)

    def _may_be_own(self, text: str) -> bool:
        """Whether a text that is not clearly foreign was long enough to judge, or has our words."""
        words = words_of(text)
        return bool(_telling_words(words)) or self._knows(words)

    def _knows(self, words: list[str]) -> bool:
        known = sum(map(self.dictionary.knows, words)) if self.dictionary else 0
        return known > _MOST_KNOWN * len(words)

    def _as_commented(self, items: Iterable[Streamed]) -> Iterator[Streamed]:
        """A sentence whose comment names another language goes to its pack, or gets a notice."""
        is_own = lru_cache(partial(chosen_language, self.spec))
        for item in items:
            for header in item.headers if isinstance(item, Batch) else ():
                if not (named := header.comment(LANGUAGE_KEY)) or is_own(named):
                    continue
                codes = (re.split("[-_]", code)[0] for code in stated_codes(named))
                if (code := next(codes, None)) in self.packs():
                    header.model_language = code
                else:
                    mark_language(header, self.own[0], self.own)
            yield item

    def _fits_packs(self, sample: str, found: Mapping[str, float]) -> bool:
        """Whether the packs have the text's language or, where it mixes several, each line's."""
        if not (packs := self.packs()):
            return False
        is_theirs = _share(packs, found) > _LEAST_PACK_CHANCE
        return is_theirs or _each_line_is_in({*self.own, *packs}, sample)

    def _opening(self, document: Iterator[Streamed]) -> tuple[list[Streamed], str]:
        """A document's first items, and their text."""
        opening, sample, obeys_comments = [], "", len(self.spec.languages) > 1
        for item in document:
            opening.append(item)
            if isinstance(item, Passage):
                sample += f"{item.text[:_SAMPLE]}\n"
            elif isinstance(item, Batch):
                forms = item["form"].values()
                for header, words in zip(item.headers, item.packing.slices, strict=True):
                    is_told = obeys_comments and header.comment(LANGUAGE_KEY) is not None
                    if not is_told and header.model_language in (None, *self.own):
                        sample += f"{header.comment('text') or ' '.join(forms[words])}\n"
            if len(sample) >= _SAMPLE or len(opening) >= _MOST_HELD:
                break
        return opening, sample[:_SAMPLE]

    def chances_if_foreign(self, text: str) -> dict[str, float] | None:
        """Each language's chance, the likeliest first, if the text is clearly in none of ours."""
        words = [word for word in words_of(text) if len(word) > 1]
        if not (plain := _telling_words(words)) or self._knows(plain):
            return None
        found = chances(words)
        unknown = any(chance_of(language, found) is None for language in self.own)
        is_own = unknown or _share(self.own, found) > _MOST_OWN_CHANCE
        if is_own or next(iter(found)) == NO_LANGUAGE:
            return None
        # A mix of our own languages may look like yet another one.
        return None if len(self.own) > 1 and _each_line_is_in(self.own, text) else found

    def complaint(self, found: Mapping[str, float]) -> str:
        """What is wrong with a text of these chances, and the way out."""
        spec, code = self.spec, clear_language(found)
        is_chosen = len(self.own) < len(spec.languages)
        expected = "--language says" if is_chosen else f"the model {spec.card.name} has"
        if len(self.own) == 1:
            expected += f" ({self.own[0]})"
        if is_chosen and code in (*spec.languages, None):
            way_out = f"Use --language {code or 'auto'}."
        elif code in (*MULTI_LANGUAGES, None) and spec.card.name != MULTILINGUAL_MODEL:
            way_out = f"--model {MULTILINGUAL_MODEL} has {len(MULTI_LANGUAGES)} languages."
            if MULTILINGUAL_MODEL not in installed_packs():
                way_out += f" To get it, {INSTALL_MULTI}."
        else:
            way_out = "`twinarc train` makes a model from a UD treebank, and --model names it."
        problem = f"seems to be in another language{f' ({code})' if code else ''} than {expected}"
        return f"{problem}, so its analysis will be wrong. {way_out}"


def clear_language(found: Mapping[str, float]) -> str | None:
    """The code of the likeliest of these chances, if it is sure enough to be named."""
    best = next(iter(found))
    return best if found[best] > _LEAST_NAMED_CHANCE else None


def _telling_words(words: list[str]) -> list[str]:
    """Those with no capital, which may mark a foreign name. None, if they are too few to judge."""
    plain = [word for word in words if len(word) > 1 and not word.istitle()]
    return plain if sum(map(len, plain)) >= _FEWEST_LETTERS else []


def _file(opening: list[Streamed]) -> str | None:
    return next((item.source for item in opening if isinstance(item, Passage)), None)


def _share(languages: Iterable[str], found: Mapping[str, float]) -> float:
    return sum(chance_of(language, found) or 0 for language in languages)


def _each_line_is_in(languages: Collection[str], text: str) -> bool:
    lines = (chances(words) for line in text.splitlines() if (words := words_of(line)))
    return all(_share(languages, line) > _LEAST_PACK_CHANCE for line in lines)


def _documents(items: Iterable[Streamed]) -> Iterator[Iterator[Streamed]]:
    """Each document's items, from a ``DocumentStart`` or up to a ``DocumentEnd``."""
    number, has_ended = 0, False

    def document_number(item: Streamed) -> int:
        nonlocal number, has_ended
        if has_ended or isinstance(item, DocumentStart):
            number += 1
        has_ended = isinstance(item, DocumentEnd)
        return number

    return (document for _, document in groupby(items, document_number))


def _name(first: Streamed) -> str:
    if not isinstance(first, DocumentStart):
        return "the text"
    return first.id if first.whole_file else f"the document {first.id}"
