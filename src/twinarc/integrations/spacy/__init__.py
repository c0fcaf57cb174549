"""twinarc in spaCy, which finds the component and the tokenizer through entry points."""

from twinarc.integrations.spacy.chunks import defer_chunkers_to_mark
from twinarc.integrations.spacy.component import Component, make_component
from twinarc.integrations.spacy.tokenizer import Tokenizer, make_tokenizer

__all__ = ["Component", "Tokenizer", "make_component", "make_tokenizer"]

defer_chunkers_to_mark()
