import numpy as np

from twinarc.batch import Batch
from twinarc.tasks.base import NO_TARGET, PLAIN, Options
from twinarc.tasks.entities import EntityTask

from support.entities import found, marked

TASK = EntityTask(("ORG", "PER"))


def decoded(sentence, tags, options=PLAIN):
    """The sentence after a network has favoured these tags."""
    scores = np.eye(len(TASK.tags), dtype="float32")[[*map(TASK.tags.index, tags.split())]]
    scores[:, 1::2] += 0.1  # B is the second choice
    batch = Batch.of([sentence])
    (parsed,) = TASK.decode(scores, batch, options).sentences()
    assert batch.sentences() == [sentence]
    return parsed


def misc(sentence):
    return [word.misc for word in sentence]


def test_marks_join_what_misc_has():
    parsed = decoded(marked("1 Ada _", "2 King SpaceAfter=No", "3 ! Gloss=x"), "B-PER I-PER O")
    assert misc(parsed) == ["NER=B-PER", "NER=I-PER|SpaceAfter=No", "Gloss=x"]


def test_a_new_parse_replaces_the_old_marks():
    sentence = marked("1 Ada NER=B-ORG", "2 King NER=I-ORG|Gloss=x", "3 left ner=S-PER")
    assert misc(decoded(sentence, "B-PER O O")) == ["NER=B-PER", "Gloss=x", None]


def test_a_stale_mark_leaves_a_multiword_token_too():
    sentence = marked("1-2 Ada's ner=S-ORG", "1 Ada _", "2 's _")
    assert found(decoded(sentence, "O O")) == []


def test_the_users_own_types_stay_and_the_model_works_round_them():
    sentence = marked("1 Bayer _", "2 Aspirin ner=S-DRUG", "3 Ltd _")
    parsed = decoded(sentence, "B-ORG I-ORG I-ORG")
    assert misc(parsed) == ["NER=B-ORG", "ner=S-DRUG", "NER=B-ORG"]


def test_keep_holds_a_marked_sentence_whole_and_fills_an_unmarked_one():
    keep = Options(keep=True)
    for cells in (["NER=B-ORG", None], [None, "NER=O"]):
        sentence = marked(*(f"{n} Ada {cell or '_'}" for n, cell in enumerate(cells, 1)))
        assert misc(decoded(sentence, "B-PER B-PER", keep)) == cells
    assert misc(decoded(marked("1 Ada _"), "B-PER", keep)) == ["NER=B-PER"]


def test_only_a_sentence_that_was_searched_has_targets():
    sentence = marked("1 Ada ner=S-PER", "2 took _", "3 aspirin NER=B-DRUG")
    assert TASK.targets(sentence)["tags"].tolist() == [NO_TARGET] * 4
    sentence.entities_sought = True
    assert TASK.targets(sentence)["tags"].tolist() == [NO_TARGET, 3, 0, NO_TARGET]


def test_fine_tuning_keeps_the_types_unless_the_data_has_new_ones():
    assert TASK.extended(EntityTask(("PER",))) == TASK
    assert TASK.extended(EntityTask(("DRUG", "PER"))).types == ("DRUG", "PER")
