import gc
import weakref

from twinarc import Sentence, Token, Word
from twinarc.runtime.collector import discarding


class Comments(list):
    """Unlike a sentence, this can be watched through a weak reference."""


def test_a_sentence_is_whole_in_its_turn_and_then_freed_with_no_collection():
    items = discarding(Sentence([Token("a", [Word(1, "a")])], Comments()) for _ in range(2))
    gc.disable()
    try:
        first = next(items)
        assert first.words[0].sentence is first
        comments = weakref.ref(first.comments)
        del first
        list(items)
        assert comments() is None
    finally:
        gc.enable()
