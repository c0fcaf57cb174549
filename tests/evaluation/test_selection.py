from twinarc.evaluation.selection import Candidate, select

from support import rows, sentences_of, twinarc_error, twinarc_output

SURE, DOUBTFUL = "She left.", "Buffalo buffalo buffalo that that buffalo of."


def candidate(text, confidence):
    """A flat tree, with the same confidence on every arc."""
    lines = (
        f"{n} {form} _ X _ _ {int(n > 1)} dep _ Confidence={confidence}"
        for n, form in enumerate(text.split(), 1)
    )
    (sentence,) = sentences_of(rows(*lines))
    return Candidate(sentence, sentence)


def chosen(pool, **options):
    return [sentence.text for sentence in select((candidate(*each) for each in pool), **options)]


def test_the_most_doubtful_come_first():
    pool = [("a b c", 0.9), ("d e f", 0.2), ("g h i", 0.6)]
    assert chosen(pool, top=2) == ["d e f", "g h i"]
    assert len(chosen(pool, top=10)) == 3


def test_a_near_copy_gives_way_to_a_less_doubtful_sentence():
    pool = [("sent on 3 May by Al", 0.3), ("sent on 14 May by Bo", 0.31), ("a b c d e f", 0.6)]
    assert chosen(pool, top=2) == ["sent on 3 May by Al", "a b c d e f"]


def test_copies_and_excluded_sentences_are_never_chosen():
    pool = [("a b .", 0.2), ("A b .", 0.2), ("c d .", 0.3), ("e f", 0.9)]
    finished = sentences_of(rows("# text = c d.", "1 c", "2 d."))
    assert chosen(pool, top=4, exclude=finished) == ["a b .", "e f"]


def test_a_budget_of_words_is_filled_and_never_passed():
    pool = [("a b c d", 0.1), ("e f g", 0.2), ("h i", 0.9)]
    assert chosen(pool, words=6) == ["a b c d", "h i"]


def test_text_comes_back_parsed():
    found = twinarc_output("select", "-", "--top=1", "--input=lines", stdin=f"{SURE}\n{DOUBTFUL}\n")
    (sentence,) = sentences_of(found)
    assert (sentence.id, sentence.text) == ("2", DOUBTFUL)
    assert min(word.confidence for word in sentence.words) < 0.8


def test_a_treebank_comes_back_as_it_is_and_its_annotation_is_not_read(tmp_path):
    def block(text, misc):
        words = enumerate(text.replace(".", " .").split(), 1)
        return rows("# by = x", *(f"{n} {form} _ X _ _ {n - 1} dep _ {misc}" for n, form in words))

    path = tmp_path / "bank.txt"
    path.write_text(block(SURE, "Confidence=0.1") + block(DOUBTFUL, "Confidence=High"))
    assert twinarc_output("select", path, "--top=1") == block(DOUBTFUL, "Confidence=High")


def test_wrong_calls():
    assert "--top N" in twinarc_error("select", "-", status=2)
    assert "no sentences" in twinarc_error("select", "-", "--top=1", stdin="\n")
