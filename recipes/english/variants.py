"""Print a treebank's sentences, changed into kinds of English that it lacks.

They have dropped g's, rare contractions, technical tokens, acronyms, Latin and Greek plurals, or
footnote marks. The trees are the treebank's own, and there are no enhanced graphs.
"""

import argparse
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random
from string import ascii_uppercase

import twinarc
from twinarc.document import NO_SPACE, Sentence, Token, Word
from twinarc.formats.files import TextFile
from twinarc.formats.lexicon import LexiconEntry, read_lexicon

LONGEST_SENTENCE = 18  # words
CLASSICAL_PLURAL = re.compile(r"[a-z]{3,}(?:a|ae|i|[xsz]es|ices)")
EXTENSIONS = "yaml yml json toml ini cfg py js ts rs go cpp sh md csv xml log sql lock txt".split()
IONS = "Na+ K+ H+ Li+ Ca2+ Mg2+ Fe3+ Zn2+ NH4+ CD4+ CD8+ NAD+".split()
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
CLITICS = {"would": "'d", "will": "'ll", "have": "'ve", "not": "n't"}


class Variants:
    """Each method changes a sentence in place, and says whether it could."""

    def __init__(self, lexicon: Iterable[LexiconEntry], seed: int = 1) -> None:
        nouns = [entry for entry in lexicon if entry.upos == "NOUN" and entry.lemma.islower()]
        self._random = Random(seed)
        self._nouns = [n.lemma for n in nouns if n.frequency > 5 and len(n.lemma) < 8]
        self._plurals = [n for n in nouns if n.frequency and _is_classical(n.form, n.lemma)]

    def sentences(self, treebank: Sequence[Sentence]) -> Iterator[Sentence]:
        counts: dict[Callable[[Sentence], bool], int] = {
            self.drop_g: 330,
            self.use_shant: 50,
            self.use_dunno: 50,
            self.contract_perfect: 160,
            self.use_technical_token: 330,
            self.use_acronyms: 120,
            self.use_classical_plural: 600,
            self.add_footnote: 200,
        }
        short = [s for s in treebank if 3 < len(s) <= LONGEST_SENTENCE and not s.empty_nodes]
        for change, count in counts.items():
            copies = (sentence.copy() for sentence in self._random.sample(short, len(short)))
            for changed in islice(filter(change, copies), count):
                for word in changed.words:
                    word.deps = None
                yield Sentence(changed.tokens)

    def drop_g(self, sentence: Sentence) -> bool:
        words = [w for w in _single_words(sentence) if re.fullmatch(r"\w{2,}ing", w.form)]
        words = [w for w in words if w.xpos == "VBG" or w.upos == "PRON"]
        for word in words:
            _respell(word, word.form[:-1] + self._random.choice(["'", "'", "\u2019", "", ""]))
        return bool(words)

    def use_shant(self, sentence: Sentence) -> bool:
        if words := _run(sentence, "will", "not"):
            words[0].lemma = "shall"
            _contract(sentence, words, ["sha", "n't"])
        return bool(words)

    def use_dunno(self, sentence: Sentence) -> bool:
        words = _run(sentence, "do", "not", "know")
        if not words or words[0].xpos != "VBP":
            return False
        _contract(sentence, words, ["du", "n", "no"])
        return True

    def contract_perfect(self, sentence: Sentence) -> bool:
        """As in "I'd've", "wouldn't've" and "should've"."""
        for have in (w for w in sentence.words[2:] if w.lemma == "have" and w.xpos == "VB"):
            first, second = words = sentence.words[have.id - 3 : have.id - 1]
            if first.xpos == "PRP" and second.lemma in ("would", "will"):
                forms = [first.form, CLITICS[second.lemma]]
            elif first.xpos == "MD" and second.lemma == "not" and first.form.endswith("ould"):
                forms = [first.form, CLITICS["not"]]
            elif second.xpos == "MD" and second.form.endswith(("ould", "ight", "ust")):
                words, forms = [second], [second.form]
            else:
                continue
            if have.upos == "AUX":
                _contract(sentence, [*words, have], [*forms, CLITICS["have"]])
                return True
        return False

    def use_technical_token(self, sentence: Sentence) -> bool:
        """In place of a bare noun or name, as in "Open config.yaml"."""
        words = [
            word
            for word in _single_words(sentence)
            if (word.xpos == "NNP" or (word.xpos == "NN" and word.deprel != "obj"))
            and word.deprel in ("obj", "nsubj", "nsubj:pass", "obl", "nmod", "appos")
            and all(child.deprel in ("case", "punct") for child in word.children)
        ]
        if words:
            word, form = self._random.choice(words), self._technical_token()
            word.lemma, word.upos, word.xpos, word.feats = form, "NOUN", "NN", "Number=Sing"
            _respell(word, form)
        return bool(words)

    def use_acronyms(self, sentence: Sentence) -> bool:
        lemma = self._capitals(2, 4)
        return self._use_plural(sentence, f"{lemma}s", lemma)

    def use_classical_plural(self, sentence: Sentence) -> bool:
        entry = self._random.choice(self._plurals)
        return self._use_plural(sentence, entry.form, entry.lemma)

    def add_footnote(self, sentence: Sentence) -> bool:
        stop, root = sentence.words[-1], sentence.root
        if stop.form != "." or root is None or not sentence.words[-2].form.isalpha():
            return False
        one, other = sorted(self._random.sample(range(1, 40), 2))
        form = self._random.choice([f"{one}", f"{one},{other}", f"{one}".translate(SUPERSCRIPTS)])
        feats = "NumForm=Digit|NumType=Card"
        mark = Word(stop.id + 1, form, form, "NUM", "CD", feats, root.id, "dep")
        stop.misc = NO_SPACE
        sentence.tokens.append(Token(form, [mark]))
        sentence.words.append(mark)
        return True

    def _use_plural(self, sentence: Sentence, form: str, lemma: str) -> bool:
        words = [w for w in _single_words(sentence) if w.xpos == "NNS" and w.form.islower()]
        words = [w for w in words if w.feats == "Number=Plur"]
        if words:
            word = self._random.choice(words)
            word.lemma = lemma
            _respell(word, form)
        return bool(words)

    def _technical_token(self) -> str:
        choice, digit = self._random.choice, self._random.randint(1, 9)
        one, other = self._random.sample(self._nouns, 2)
        return choice(
            [
                f"{one}.{choice(EXTENSIONS)}",
                f"{one}_{other}.{choice(EXTENSIONS)}",
                f"{one}_{other}",
                f"{one}_{other}".upper(),
                f"{one}{other.title()}",
                f"{self._capitals(2, 4)}{digit}{self._capitals(0, 1)}",
                choice(IONS),
            ]
        )

    def _capitals(self, fewest: int, most: int) -> str:
        return "".join(self._random.choices(ascii_uppercase, k=self._random.randint(fewest, most)))


def _is_classical(form: str, lemma: str) -> bool:
    return bool(CLASSICAL_PLURAL.fullmatch(form)) and form not in (lemma, f"{lemma}es", f"{lemma}s")


def _single_words(sentence: Sentence) -> list[Word]:
    return [token.words[0] for token in sentence.tokens if len(token.words) == 1]


def _respell(word: Word, form: str) -> None:
    assert word.token is not None
    word.form = word.token.form = form


def _run(sentence: Sentence, *lemmas: str) -> list[Word]:
    """The first words in a row that have these lemmas. The sentence's first word is not one."""
    runs = (sentence.words[start : start + len(lemmas)] for start in range(1, len(sentence)))
    return next((run for run in runs if tuple(word.lemma for word in run) == lemmas), [])


def _contract(sentence: Sentence, words: Sequence[Word], forms: Sequence[str]) -> None:
    """Respell the words, and make one token of all the tokens that they are in."""
    places = [n for n, token in enumerate(sentence.tokens) if set(token.words) & set(words)]
    old = sentence.tokens[places[0] : places[-1] + 1]
    cells = ("_",) * 7 + ("_" if old[-1].space_after else NO_SPACE,)
    for word, form in zip(words, forms, strict=True):
        word.form, word.misc = form, None
    joined = [word for token in old for word in token.words]
    new = Token("".join(word.form for word in joined), joined, cells=cells)
    sentence.tokens[places[0] : places[-1] + 1] = [new]


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("treebanks", nargs="+")
    arguments.add_argument("--lexicon", type=TextFile, required=True, help="from wordnet.py")
    options = arguments.parse_args()
    gold = [sentence for path in options.treebanks for sentence in twinarc.read(path).sentences]
    for each in Variants(read_lexicon(options.lexicon, ())).sentences(gold):
        sys.stdout.buffer.write(each.to_conllu().encode())
