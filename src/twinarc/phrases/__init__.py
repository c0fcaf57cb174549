"""Noun chunks and subject-verb-object triples, read off a Universal Dependencies tree."""

from twinarc.phrases.chunks import noun_chunks
from twinarc.phrases.phrase import Phrase, Triple
from twinarc.phrases.triples import triples

__all__ = ["Phrase", "Triple", "noun_chunks", "triples"]
