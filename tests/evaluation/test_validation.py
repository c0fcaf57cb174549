import json

import pytest

from support import rows, run_twinarc

DOGS, BARK = "1 Dogs dog NOUN NNS Number=Plur 2 nsubj", "2 bark bark VERB VBP _ 0 root"


@pytest.fixture
def problems(tmp_path):
    def check(text, *flags):
        path = tmp_path / "bank.conllu"
        path.write_text(text, "utf-8")
        result = run_twinarc("validate", path, *flags)
        found = result.stdout.decode().replace(f"{path}:", "").splitlines()
        assert result.returncode == bool(found)
        return found

    return check


def test_a_sound_treebank_has_no_problems(problems):
    assert problems(rows("# sent_id = a", "# text = Dogs bark", DOGS, BARK)) == []


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([DOGS, "2 bark _ VERB _ _ 1 dep"], "1: word 1 'Dogs' is in a cycle of heads: 1 → 2 → 1."),
        (["1 Dogs _ NOUN _ _ 0 root", BARK], "2: word 2 'bark' is a second root, after word 1."),
        (["1 Dogs _ NOUN _ _ 2 root", BARK], "1: word 1 'Dogs' has the relation root, but"),
        ([DOGS, "2 bark _ VERB _ _ 0 obj"], "2: word 2 'bark' has HEAD 0, but"),
        (["1 Dogs", BARK], "1: word 1 'Dogs' has no HEAD and no DEPREL and no UPOS."),
        ([DOGS.replace("nsubj", "nsbuj"), BARK], "treebank lacks. Is it nsubj?"),
        ([DOGS.replace("NOUN", "noun"), BARK], "UPOS 'noun', which the model's treebank lacks."),
        ([DOGS.replace("NNS", "NX"), BARK], "XPOS 'NX'"),
        ([DOGS.replace("=Plur", "=Plur,Dual"), BARK], "FEATS 'Number=Dual'"),
        ([DOGS.replace("Number=", ""), BARK], "not of the form Name=Value"),
        ([DOGS.replace("=Plur", "=Plur|Number=Sing"), BARK], "a feature twice"),
        (["# text = Dogs bite", DOGS, BARK], "1: # text differs from the tokens"),
        ([f"{DOGS} 2.1:nsubj", BARK], "1: DEPS names 2.1"),
        ([f"{DOGS} nsubj", BARK], "1: DEPS has 'nsubj'"),
    ],
)
def test_each_problem_is_named_with_its_line(problems, lines, expected):
    (found,) = problems(rows(*lines))
    assert expected in found


def test_it_reads_on_after_a_broken_sentence(problems):
    sound = rows("# sent_id = a", DOGS, BARK)
    broken, repeated = problems(sound + "1\tGo\n\n" + sound)
    assert broken.startswith("5: 2 columns")
    assert repeated == "7: sent_id 'a' is also that of 1."


def test_options_lift_checks(problems):
    assert problems(rows("1 Dogs", BARK), "--partial") == []
    assert problems(rows(DOGS.replace("nsubj", "SBJ"), BARK), "--any-labels") == []
    (found,) = json.loads("".join(problems(rows(DOGS, "2 bark _ VERB"), "--json")))
    assert (found["line"], found["message"]) == (2, "word 2 'bark' has no HEAD and no DEPREL.")


def test_an_empty_file_does_not_pass(problems):
    assert problems("") == [" no sentences to check."]
