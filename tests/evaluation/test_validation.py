import gzip
import json

import pytest

from twinarc.evaluation.validation import Validator
from twinarc.formats.files import TextFile

from support import EWT, SHARED, assert_valid_ud, needs_shared, rows, run_twinarc

SOUND = rows(
    *("# newdoc", "# sent_id = a", "# parallel_id = pud/n1", "# text = Bo can't, Al"),
    "1 Bo Bo PROPN NNP Case=Acc,Nom|Number=Sing|Number[psor]=Plur 2 nsubj 2:nsubj Gloss=b",
    "2-3 can't _ _ _ Typo=Yes _ _ _ SpaceAfter=No",
    "2 ca can AUX MD _ 0 root 0:root",
    "3 n't not PART RB _ 2 advmod 2:advmod",
    "4 , , PUNCT , _ 5 punct 5.1:punct",
    "5 Al Al PROPN NNP _ 2 conj 2:obl:из_за:gen|5.1:nsubj:xsubj",
    "5.1 can can AUX _ Mood=Ind _ _ 2:conj",
    "",
    *("# sent_id = b", "# text = Go", "1 Go go VERB VB _ 0 root 0:root"),
)
HEADER = "# sent_id = a", "# text = Dogs bark"
DOGS, BARK = "1 Dogs dog NOUN NNS Number=Plur 2 nsubj", "2 bark bark VERB VBP _ 0 root"


def problems_in(path, *arguments, **options):
    found = Validator({}, *arguments, **options).problems(TextFile(path))
    return [str(problem).replace(f"{path}:", "") for problem in found]


@pytest.fixture
def problems(tmp_path):
    def check(text, *arguments, name="bank.conllu", **options):
        (tmp_path / name).write_bytes(text.encode())
        return problems_in(tmp_path / name, *arguments, **options)

    return check


def test_a_sound_treebank_has_no_problems(problems, tmp_path):
    assert_valid_ud(SOUND, tmp_path)
    assert problems(SOUND) == problems("") == []


@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        ("# newdoc", "\ufeff# newdoc", "1: a byte-order mark"),
        ("# sent_id = b", "\ufeff# sent_id = b", "13: a byte-order mark"),
        ("\n", "\r\n", "1: lines end in CR LF"),
        ("0:root\t_\n\n", "0:root\t_\n", "15: no blank line after"),
        ("\n\n#", "\n\n\n#", "13: a blank line that ends no sentence"),
        ("\n\n#", "\n\t\n#", "12: a line that only looks blank"),
        ("# newdoc\n", "# newdoc\n\n", "2: a blank line after a comment"),
        ("\n4\t", "\n 4\t", "9: whitespace at the start"),
        ("\n4\t", "\n04\t", "9: ID '04' has a leading zero"),
        ("\n4\t", "\n6\t", "9: ID 6 follows ID 3"),
        ("\t5\tpunct", "\t05\tpunct", "9: HEAD '05' has a leading zero"),
        ("Gloss=b", "Gloss=b\t", "5: 11 columns"),
        ("Gloss=b", "Gloss=b  c", "5: MISC 'Gloss=b  c' has whitespace"),
        ("\tMD", "\tM\u00a0D", "7: XPOS 'M\\xa0D' has whitespace"),
        ("\tgo\t", "\tgo\u0301\t", "15: 'go\u0301' is not in Unicode's normal form"),
        ("= Go", "= Go ", "14: # text ends in whitespace"),
        ("= Go", "= Gone", "13: # text differs from the tokens"),
        ("can't, Al", "can't , Al", "1: # text differs from the tokens"),
        ("can't, Al", "can't,Al", "1: # text has no space after ','"),
        ("# text = Go\n", "", "13: no # text"),
        ("# sent_id = b\n", "", "13: no # sent_id"),
        ("# newdoc", "# sent_id = c", "1: # sent_id twice"),
        ("# newdoc", "# sent_id c", "1: '# sent_id c' is not of the form"),
        ("# newdoc", "# newpar\n# newpar", "1: # newpar twice"),
        ("id = b", "id = a", "13: sent_id 'a' is also that of 1."),
        ("id = b", "id = b/c", "13: sent_id 'b/c' must be one word"),
        ("pud/n1", "PUD/n1", "1: parallel_id 'PUD/n1' is not of the form"),
        ("pud/n1", "pud/n1/alt2", "1: parallel_id 'pud/n1/alt2' is out of turn"),
        ("xsubj\t_\n5.1", "xsubj\tSpaceAfter=Yes\n5.1", "10: word 5 'Al' has 'SpaceAfter=Yes'"),
        ("2:advmod\t_", "2:advmod\tSpaceAfter=No", '8: word 3 "n\'t" has SpaceAfter=No'),
        ("Gloss=b", "Gloss=b|Gloss=c", "5: word 1 'Bo' has Gloss twice"),
        ("Typo=Yes", "Mood=Ind", '6: token 2-3 "can\'t" has FEATS'),
        ("Mood=Ind\t_", "Mood=Ind\t2", "11: empty node 5.1 'can' has HEAD"),
        ("Mood=Ind", "mood=Ind", "11: empty node 5.1 'can' has FEATS"),
        ("Mood=Ind", "Ind", "not of the form Name=Value"),
        ("Case=Acc,Nom", "Case=Nom,Acc", "values of Case must be in alphabetical order"),
        ("Case=Acc,Nom", "Number=Dual", "a feature twice"),
        ("Case=Acc,Nom", "Poss=Yes", "Write Number=Sing|Number[psor]=Plur|Poss=Yes."),
        (
            "PART",
            "part",
            "8: word 3 \"n't\" has UPOS 'part', which is not one of UD's. Is it PART?",
        ),
        ("PART", "_", '8: word 3 "n\'t" has no UPOS.'),
        ("2\tnsubj", "2\tnsbuj", "Is it nsubj?"),
        ("2\tnsubj", "2\tnsubj:a:b", "not of the form nsubj or nsubj:pass"),
        ("2\tnsubj", "1\tnsubj", "5: word 1 'Bo' is in a cycle of heads: 1 → 1."),
        ("2\tnsubj", "0\troot", "7: word 2 'ca' is a second root, after word 1."),
        ("2\tnsubj", "2\troot", "5: word 1 'Bo' has the relation root, but"),
        ("VB\t_\t0\troot", "VB\t_\t0\tobj", "15: word 1 'Go' has HEAD 0, but"),
        ("2:nsubj", "2:NSUBJ", "has DEPS 'NSUBJ'"),
        ("2:nsubj", "nsubj", "not of the form 2:nsubj"),
        ("2:nsubj", "2.1:nsubj", "has the head '2.1' in DEPS"),
        ("2:nsubj", "1:nsubj", "has the head '1' in DEPS"),
        ("2:nsubj", "3:obj|2:obj|2:nsubj|2:obj", "Write 2:nsubj|2:obj|3:obj."),
        ("2:conj", "4:conj", "9: word 4 ',' has no path from the root in DEPS"),
        ("0:root\t_\n\n", "_\t_\n\n", "13: no DEPS, unlike the first sentence"),
    ],
)
def test_each_problem_is_named_with_its_line(problems, right, wrong, expected):
    (found,) = problems(SOUND.replace(right, wrong))
    assert expected in found


def test_a_paragraph_cannot_start_without_a_space(problems):
    second = rows("# newpar", "# sent_id = b", HEADER[1], DOGS, BARK)
    (found,) = problems(rows(*HEADER, DOGS, f"{BARK} _ SpaceAfter=No") + second)
    assert found.startswith("6: a new paragraph")


def test_it_reads_on_after_a_broken_sentence(problems):
    sound = rows(*HEADER, DOGS, BARK)
    broken, repeated = problems(sound + "1\tGo\n\n" + sound)
    assert broken.startswith("6: 2 columns")
    assert repeated == "8: sent_id 'a' is also that of 1."


def test_unfinished_work_and_other_schemes(problems):
    assert problems(rows("1 Dogs", BARK), partial=True) == []
    own = rows(*HEADER, "1 Dogs dog N _ _ 2 subj@x", BARK)
    assert (len(problems(own)), problems(own, "own")) == (2, [])
    assert len(problems(own.replace("VERB", "Verb"), "own")) == 1
    old = rows("1 Dogs _ N NNS num=pl 2 SBJ", "2 bark _ V VBP _ 0 ROOT")
    assert problems(old, name="bank.conll") == []
    assert len(problems(own, name="bank.conll")) == 2


def test_the_command_checks_a_models_labels_only_if_it_is_named():
    text = rows(*HEADER, DOGS.replace("NNS", "NX").replace("=Plur", "=Dual,Plur"), BARK)
    assert run_twinarc("validate", "-", stdin=text).returncode == 0
    result = run_twinarc("validate", "-", "--model", "en", "--json", stdin=text)
    xpos, feats = json.loads(result.stdout)
    assert (result.returncode, xpos["line"]) == (1, 3)
    assert "XPOS 'NX', which the model's treebank lacks" in xpos["message"]
    assert "FEATS 'Number=Dual'" in feats["message"]


@needs_shared
@pytest.mark.parametrize("scheme", ["ud", "own"])
def test_the_verdicts_of_uds_own_cases(scheme):
    cases = sorted((SHARED / "cases" / "validator").glob("*/*.conllu"))
    passed = [path for path in cases if not problems_in(path, scheme)]
    assert passed == [path for path in cases if path.parent.name == "valid"] != []


@needs_shared
def test_a_released_treebank_passes(problems):
    text = gzip.decompress((EWT / "dev.conllu.gz").read_bytes()).decode()
    assert problems("\n\n".join(text.split("\n\n")[:300]) + "\n\n") == []
