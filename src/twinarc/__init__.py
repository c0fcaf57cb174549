"""twinarc: raw text to words, lemmas, tags, features, dependency trees and semantic graphs.

>>> import twinarc
>>> doc = twinarc.load("en")("She gave me the book.")
>>> doc.sentences[0].root.form
'gave'
"""

from twinarc import startup  # noqa: F401  (first, so that Ctrl-C during the other imports is quiet)
from twinarc.api import load, read
from twinarc.document import Document, EmptyNode, Sentence, Token, Tree, Word
from twinarc.entities import Entity
from twinarc.errors import InputError, ModelError, Notice, TwinarcError, UsageError
from twinarc.graph import Edge, Graph, Node
from twinarc.parser import Parser
from twinarc.phrases import Modifier, Triple
from twinarc.query import Match, Query, search
from twinarc.version import __version__ as __version__
from twinarc.words import Phrase
from twinarc.writers import register_writers

register_writers()

__all__ = [
    "Document",
    "Edge",
    "EmptyNode",
    "Entity",
    "Graph",
    "InputError",
    "Match",
    "ModelError",
    "Modifier",
    "Node",
    "Notice",
    "Parser",
    "Phrase",
    "Query",
    "Sentence",
    "Token",
    "Tree",
    "Triple",
    "TwinarcError",
    "UsageError",
    "Word",
    "load",
    "read",
    "search",
]
