"""What the segmenter of the pack multi learns from besides treebanks.

``OUT/words`` gets a word list for each language whose spaces do not show its words, and
``OUT/sentences`` the lines of ``TEXT`` that are one sentence each.
"""

import gzip
import re
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.metadata import distribution
from pathlib import Path

import fugashi
import unidic_lite
from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY

from twinarc.document import NO_SPACE, Sentence, Token, Word

Entry = tuple[str, int, str]  # a word, its count and its kind

LONGEST_SENTENCE = 160  # characters
ONE_SENTENCE = re.compile(r"[¿¡]?\w.*[^\s.][.!?。！？؟।;]")
# A stop inside a line ends a sentence too, unless it follows a number or an abbreviation.
INNER_END = re.compile(r"(?:[!?。！？؟।…]|[^\W\d]{4}\.|[^\w\s]\.|_| [,.]).")
JIEBA_KINDS = {"nr": "person", "ns": "place", "nt": "name", "nz": "name", "i": "idiom"}
JIEBA_KINDS |= {"l": "phrase", "m": "number", "t": "time", "n": "noun", "v": "verb"}
JAPANESE = re.compile(r"[ぁ-ヿ一-鿿々]{1,8}")
HIRAGANA = re.compile(r"[ぁ-ゟ]+")
KATAKANA = re.compile(r"[ァ-ヿ]")
CLITICS = {
    "he": "ו ה ב ל מ ש כ כש י ך ם ן נו כם כן הם הן",
    "ar": "و ف ب ل ك س ه ها هم هن هما ي ني نا كم",
}


def lines(text: Path, language: str) -> list[str]:
    return gzip.decompress((text / f"{language}.txt.gz").read_bytes()).decode().splitlines()


def package_lines(package: str, path: str) -> list[str]:
    return Path(distribution(package).locate_file(path)).read_text("utf-8").splitlines()


def chinese() -> Iterator[Entry]:
    """The treebank cuts most longer words again, so a kind also says where a word could part."""
    rows = [line.split() for line in package_lines("jieba", "jieba/dict.txt")]
    counts = {word: int(count) for word, count, _ in rows}
    for word, count, tag in rows:
        if len(word) > 4:
            continue
        kind = JIEBA_KINDS.get(tag[:2]) or JIEBA_KINDS.get(tag[0], "other")
        head, tail = counts.get(word[:2], 0), counts.get(word[-2:], 0)
        if len(word) == 2:
            kind += " rare" if int(count) < 20 else " common" if int(count) > 500 else ""
        elif len(word) == 3 and (head or tail):
            kind += " 2+1" if head >= tail else " 1+2"
        elif len(word) == 4 and head and tail:
            kind += " 2+2"
        yield word, int(count), kind


def unidic_entries() -> Iterator[list[str]]:
    """The cells of each entry of UniDic, which are the last section of MeCab's file."""
    data = Path(unidic_lite.DICDIR, "sys.dic").read_bytes()
    (size,) = struct.unpack_from("<I", data, 32)
    return (entry.split(",") for entry in data[-size:].decode().split("\0") if entry)


def japanese(text: Path) -> Iterator[Entry]:
    """The treebank's words are UniDic's. Its classical and fancy spellings would only mislead."""
    tagger = fugashi.Tagger()
    seen = Counter((w.surface, w.feature.pos1) for line in lines(text, "ja") for w in tagger(line))
    for cells in unidic_entries():
        tag, conjugation, inflection, word = cells[0], cells[4], cells[5], cells[8]
        is_usual = tag != "記号" and not conjugation.startswith("文語")
        if conjugation != "*":
            is_usual &= not KATAKANA.search(word) and not inflection.startswith(("命令", "意志"))
            is_usual &= not inflection.endswith(("融合", "省略", "ウ音便"))
        if JAPANESE.fullmatch(word) and (is_usual or seen[word, tag]):
            kind = "name" if cells[1] == "固有名詞" else tag
            yield word, 1 + 10 * seen[word, tag], kind + " kana" * bool(HIRAGANA.fullmatch(word))


def japanese_sentences(text: Path) -> list[Sentence]:
    """Sentences of the text with only their words, as MeCab cuts them by UniDic."""
    tagger = fugashi.Tagger()

    def token(number: int, form: str) -> Token:
        return Token(form, [Word(number, form, misc=NO_SPACE)])

    return [
        Sentence([token(number, word.surface) for number, word in enumerate(tagger(line), 1)])
        for line in lines(text, "ja")
        if ONE_SENTENCE.fullmatch(line) and not re.search(r"[\s\dA-Za-z]|[。！？].", line)
    ]


def set_unidic_lemmas(sentences: Iterable[Sentence]) -> None:
    """Today's treebank has UniDic's lemmas, and an older release the spelling of the text."""
    tagger = fugashi.Tagger()
    for sentence in sentences:
        found, start = {}, 0
        for word in tagger("".join(word.form for word in sentence.words)):
            if word.feature.lemma and word.feature.pos2 not in ("固有名詞", "数詞"):
                found[start, word.surface] = word.feature.lemma.partition("-")[0]
            start += len(word.surface)
        start = 0
        for word in sentence.words:
            if JAPANESE.fullmatch(word.form):
                word.lemma = found.get((start, word.form)) or word.lemma
            start += len(word.form)


def vietnamese(text: Path) -> Iterator[Entry]:
    syllables = re.findall(r"\w+|\S", " ".join(lines(text, "vi")).lower())
    counts = Counter(
        " ".join(syllables[start : start + size])
        for size in (2, 3, 4)
        for start in range(len(syllables))
    )
    for word in map(str.lower, package_lines("pyvi", "pyvi/models/words.txt")):
        if 2 <= len(word.split()) <= 4:
            yield word, 1 + counts[word], "common" if counts[word] > 2 else "rare"


def with_clitics(text: Path, language: str) -> Iterator[Entry]:
    """Known forms, and the clitics around them. Hebrew's article is a word of its own."""
    lemmas, clitics = DEFAULT_DICTIONARY_FACTORY.get_dictionary(language), CLITICS[language].split()
    counts = Counter(re.findall(r"\w+", " ".join(lines(text, language))))
    for form, lemma in lemmas.items():
        has_clitic = form[0] in clitics and lemmas.get(form[1:]) == lemma and form != lemma
        if form.isalpha() and len(form) > 1 and not (has_clitic and language == "he"):
            kind = "seen" if counts[form] else "lemma" if form == lemma else "form"
            yield form, 1 + 10 * counts[form], kind
    yield from ((clitic, counts.total() // 5, "clitic") for clitic in clitics)


def write_lines(path: Path, content: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in content), "utf-8")


def write(text: Path, out: Path) -> None:
    lists = {"zh": chinese(), "ja": japanese(text), "vi": vietnamese(text)}
    lists |= {language: with_clitics(text, language) for language in CLITICS}
    for language, entries in lists.items():
        rows = (f"{word}\t{count}\t{kind}" for word, count, kind in sorted(set(entries)))
        write_lines(out / "words" / f"{language}.tsv", rows)
    for language in (path.name.partition(".")[0] for path in text.glob("*.txt.gz")):
        single = (
            line
            for line in lines(text, language)
            if len(line) <= LONGEST_SENTENCE and ONE_SENTENCE.fullmatch(line)
            if not (INNER_END.search(line) or line.lstrip("¿¡")[0].islower())
        )
        write_lines(out / "sentences" / f"{language}.txt", single)
