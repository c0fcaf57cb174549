"""Each of the segmenter's rules, on a text that comes out otherwise without it."""

import pytest

from twinarc.tasks.segmentation import cuts, rules
from twinarc.tasks.segmentation.word_classes import FIXED_CLASSES, WordClasses

from support.segmenting import naive, segmented

CLASSES = WordClasses(dict.fromkeys([*FIXED_CLASSES, "short"], ()), {"al.": "short"}, True, False)
# The task, the text, and its tokens. ‖ ends a sentence.
EXAMPLES = {
    rules.cut_at_spaces: (naive(), "to be", "to be"),
    rules.keep_abbreviations_whole: (naive(word_classes=CLASSES, ends="!"), "al. go", "al. go"),
    rules.cut_after_bullets: (naive(cuts_signs=False), "•Fry it", "• Fry it"),
    rules.keep_addresses_whole: (naive(), "(a@b.org)", "( a@b.org )"),
    rules.keep_exceptions_whole: (naive().with_exceptions([], ["C++"]), "C++", "C++"),
    rules.keep_graphemes_whole: (naive(), "👩‍👩‍👧!", "👩‍👩‍👧 !"),
    rules.keep_unseen_scripts_whole: (naive(cuts_everywhere=True), "ab книга", "a b книга"),
    rules.settle_cuts: (naive(), "a@b.org", "a@b.org"),
    rules.doubt_unmarked_breaks: (naive(ends="i", unmarked_cost=2.5), "Hi all", "Hi all"),
    rules.continue_after_exceptions: (naive().with_exceptions(["Abt"], []), "Abt. 3", "Abt. 3"),
    rules.break_after_closing_quotes: (naive(ends="。"), "“去。”走", "“ 去 。 ” ‖ 走"),
    rules.break_at_items_and_headings: (naive(), "• Peel\n• Fry", "• Peel ‖ • Fry"),
}


def tokens(task, text):
    sentences = ([token.form for token in sentence.tokens] for sentence in segmented(text, task))
    return " ‖ ".join("\t".join(own) for own in sentences).replace(" ‖ ", "\t‖\t").split("\t")


@pytest.mark.parametrize("rule", rules.TOKEN_RULES + rules.BREAK_RULES, ids=lambda r: r.__name__)
def test_a_rule_decides_its_example(rule, monkeypatch):
    task, text, expected = EXAMPLES[rule]
    assert tokens(task, text) == expected.split()
    for name in ("TOKEN_RULES", "BREAK_RULES"):
        monkeypatch.setattr(cuts, name, [own for own in getattr(rules, name) if own is not rule])
    assert tokens(task, text) != expected.split()
