"""Noun chunks and subject-verb-object triples, read off a Universal Dependencies tree."""

from twinarc.phrases.chunks import noun_chunks
from twinarc.phrases.triple import Triple
from twinarc.phrases.triples import triples

__all__ = ["Triple", "noun_chunks", "triples"]
