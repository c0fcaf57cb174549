"""twinarc's tokenizer for spaCy, which cuts text as the model's treebank does."""

# spaCy checks a config against the factory's annotations, so they may not be postponed.
from collections.abc import Callable, Iterator

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab

from twinarc.document import Sentence
from twinarc.graph import Span
from twinarc.integrations.spacy.saving import ModelUser
from twinarc.model.spec import TOKENS


class Tokenizer(ModelUser):
    """Makes a ``Doc`` with its sentences marked, whose text is exactly the text given."""

    def __init__(self, vocab: Vocab, model: str | None = None) -> None:
        super().__init__(model, [TOKENS], threads=1, language=vocab.lang or "")
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        words: list[str] = []
        spaces: list[bool] = []
        starts: list[bool | int | None] = []
        done = 0

        def add(start: int, end: int, opens_sentence: bool) -> None:
            nonlocal done
            starts.append(opens_sentence or not words)
            words.append(text[start:end])
            spaces.append(text[end : end + 1] == " ")
            done = end + spaces[-1]

        for number, sentence in enumerate(self._parser(text).sentences):
            for place, (start, end) in enumerate(_spans(sentence)):
                if start > done:  # as in spaCy, any whitespace but one space is a token
                    add(done, start, False)
                add(start, end, number > 0 and place == 0)
        if done < len(text):
            add(done, len(text), False)
        return Doc(self.vocab, words, spaces, sent_starts=starts)


def _spans(sentence: Sentence) -> Iterator[Span]:
    """Each word's span. A token that its words do not spell, like French "du", stays whole."""
    for token in sentence.tokens:
        yield from filter(None, dict.fromkeys(token.word_spans))


@registry.tokenizers("twinarc.Tokenizer.v1")  # type: ignore[untyped-decorator]
def make_tokenizer(model: str | None = None) -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer(nlp.vocab, model)
