"""The questions that the rules for phrases ask of a dependency tree."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from twinarc.entities import EntitySpan, entity_spans, read_mark, tag_spans
from twinarc.errors import UsageError
from twinarc.relations import universal
from twinarc.words import Phrase, Word


class TreeIndex:
    """A sentence's words, with the children of each listed once.

    Where some ``words`` are copies that hang elsewhere, phrases are made of the ``originals``.
    """

    def __init__(self, words: list[Word], originals: list[Word] | None = None) -> None:
        if words and all(word.head is None for word in words):
            raise UsageError("phrases are read off a tree. Parse with the tasks tags and tree.")
        self.words, self._originals = words, originals or words
        self._children: list[list[Word]] = [[] for _ in range(len(words) + 1)]
        for word in words:
            if word.head is not None:
                self._children[word.head].append(word)

    @cached_property
    def _entities(self) -> dict[int, EntitySpan]:
        if self._originals and (sentence := self._originals[0].sentence):
            spans = entity_spans(sentence.tokens)
        else:
            spans = tag_spans(read_mark(word.misc) for word in self._originals)
        return {place + 1: span for span in spans for place in range(span.start, span.stop)}

    def entity_label(self, word: Word) -> str | None:
        """The type of the entity that the word is in."""
        return self._entities[word.id].label if word.id in self._entities else None

    def entity_ids(self, word: Word) -> range:
        """The ids of the entity that the word is in, or none."""
        span = self._entities.get(word.id)
        return range(span.start + 1, span.stop + 1) if span else range(0)

    def with_words(self, copies: Iterable[Word]) -> TreeIndex:
        """The tree with these copies, which hang elsewhere, in place of the words of their ids."""
        by_id = {word.id: word for word in copies}
        words = [by_id.get(word.id, word) for word in self.words]
        return TreeIndex(words, self._originals) if by_id else self

    def parent(self, word: Word) -> Word | None:
        return self.words[word.head - 1] if word.head else None

    def children(self, word: Word, *relations: str) -> list[Word]:
        """All children, or those of these relations. ``nsubj`` includes ``nsubj:pass``."""
        found = self._children[word.id]
        return [child for child in found if is_a(child, *relations)] if relations else found

    def below(self, word: Word, follow: Callable[[Word], bool] = bool) -> list[Word]:
        """The word and, parents first, the descendants on paths that ``follow`` accepts."""
        found = [word]
        for each in found:
            # In a file with a cycle, the only word that can be reached twice is the first.
            found += (c for c in self._children[each.id] if c is not word and follow(c))
        return found

    def top_down(self) -> Iterator[Word]:
        """The words that hang from the root, each after its parent."""
        for root in self._children[0]:
            yield from self.below(root)

    def phrase(self, root: Word, ids: Iterable[int]) -> Phrase:
        words = [self._originals[id - 1] for id in sorted(set(ids))]
        return Phrase(words, self._originals[root.id - 1])


def is_a(word: Word, *relations: str) -> bool:
    """Whether the word's relation is one of these, or a subtype of one."""
    return word.deprel in relations or universal(word.deprel or "") in relations


def has(word: Word, feature: str, *values: str) -> bool:
    """Whether the feature has one of the values, also in a list such as ``PronType=Int,Rel``."""
    return any(value in values for value in word.features.get(feature, "").split(","))


def key(word: Word) -> str:
    """What the lists of function words are searched for."""
    return (word.lemma or word.form).lower()
