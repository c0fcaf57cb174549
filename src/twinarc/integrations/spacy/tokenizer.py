"""twinarc's tokenizer for spaCy, which cuts text as the model's treebank does."""

# spaCy checks a config against the factory's annotations, so they may not be postponed.
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.util import registry
from spacy.vocab import Vocab

from twinarc.document import Sentence
from twinarc.graph import Span
from twinarc.integrations.spacy.extensions import data_key
from twinarc.integrations.spacy.saving import ModelUser
from twinarc.integrations.spacy.words import mark_sentences
from twinarc.model.spec import TOKENS

_OWN_START = "twinarc_start"


class Tokenizer(ModelUser):
    """Makes a ``Doc`` with its sentences marked, whose text is exactly the text given."""

    def __init__(self, vocab: Vocab, model: str | None = None) -> None:
        super().__init__(model, [TOKENS], threads=1, language=vocab.lang or "")
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        sentences = [list(word_spans(sentence)) for sentence in self._parser(text).sentences]
        doc = doc_of_spans(self.vocab, text, chain.from_iterable(sentences))
        starts = {spans[0][0] for spans in sentences[1:]}
        doc.user_data.update({data_key(_OWN_START, start): True for start in starts})
        mark_sentences(doc, {token.i for token in doc if not token.i or token.idx in starts})
        return doc


def word_spans(sentence: Sentence) -> Iterator[Span]:
    """Each word's span. A token that its words do not spell, like French "du", stays whole."""
    for token in sentence.tokens:
        yield from filter(None, dict.fromkeys(token.word_spans))


def doc_of_spans(vocab: Vocab, text: str, spans: Iterable[Span]) -> Doc:
    """A ``Doc`` with these words. As in spaCy, any whitespace but one space is a token too."""
    words: list[str] = []
    spaces: list[bool] = []
    done = 0

    def add(start: int, end: int) -> None:
        nonlocal done
        words.append(text[start:end])
        spaces.append(text[end : end + 1] == " ")
        done = end + spaces[-1]

    for start, end in spans:
        if start > done:
            add(done, start)
        add(start, end)
    if done < len(text):
        add(done, len(text))
    return Doc(vocab, words, spaces)


def is_own_start(token: Token) -> bool:
    """Whether it was twinarc's tokenizer, and not the user, that began a sentence here."""
    return data_key(_OWN_START, token.idx) in token.doc.user_data


@registry.tokenizers("twinarc.Tokenizer.v1")  # type: ignore[untyped-decorator]
def make_tokenizer(model: str | None = None) -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer(nlp.vocab, model)
