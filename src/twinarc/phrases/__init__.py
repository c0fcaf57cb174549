"""Noun chunks and subject-verb-object triples, read off a Universal Dependencies tree."""

from twinarc.phrases.chunks import noun_chunks
from twinarc.phrases.triple import Modifier, Triple
from twinarc.phrases.triples import triples

__all__ = ["Modifier", "Triple", "noun_chunks", "triples"]
