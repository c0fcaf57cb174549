"""Print the CoNLL-U text from which the English segmenter learns edited prose.

Sentence breaks are Redwoods' own or, in plain text, made by rule from the punctuation. Tokens and
tags are model-labelled, and a sentence whose tokens look doubtful is left out. Any annotated
files follow as they are.
"""

import argparse
import gzip
import re
import sys
import tomllib
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

from sample import sample

import twinarc
from twinarc.document import NO_SPACE, Sentence, Token

# Wikipedia, hiking guides and a story. The dev and test profiles are not among them.
PROFILES = ("ws20?", "ws21[014]", "jh?", "ps*", "tg*", "rondane", "sh-spec")
EDITED = ("squad", "gap", "onestop", "fiction", "sotu", "recipes", "blog_18f", "rust_blog")
INFORMAL = ("stackexchange", "wikipedia_talk", "goemotions", "cebab", "blog_mtlynch")

PATTERNS = tomllib.loads(Path(__file__).with_name("segmenter.toml").read_text("utf-8"))
CLASSES = PATTERNS["classes"]
ABBREVIATIONS = {word for words in CLASSES.values() for word in words.split() if word[-1] == "."}
ABBREVIATIONS -= set(CLASSES["cited word"].split())
LETTERED = set(CLASSES["lettered"].split())
NEVER_LAST = set(f"{CLASSES['title']} {CLASSES['connective']}".split())
SPEAKER = re.compile(rf"(?:[A-Z]\S* ){{1,3}}(?:{'|'.join(CLASSES['speech'].split())})\b")
OPENER = re.compile(r"(?:The|An?|He|She|It|They|We|His|Her|Its|Their|Th[ie]se?|In|But|After|As) ")
STOP = re.compile(r"""(\S*?[.!?])(["'”\u2019)]*)(?:\[\w+\])* +(?=["'“\u2018(]*[A-Z0-9])""")
SOUND_TOKEN = re.compile(
    r"[^\W\d_]+(?:[-'\u2019&.][^\W\d_]+)*['\u2019.]?|\d+(?:[.,:]\d+)*(?:st|nd|rd|th|s)?|\W|[-.!?]+"
)
# The patterns teach these, and the labelling model may have them wrong.
HARD_TOKENS = re.compile(
    r"\s[-+]\d|\w[+#]|[a-z]{2}[.,]\w|\d\.[A-Z]|in['\u2019](?!\w)|['\u2019]\w+['\u2019]ve|\b\w[/&]\w\b"
    r"|(?i:\b(?:mis|over|vice|e)-)"
)


def redwoods_paragraphs(profile: Path) -> Iterator[list[str]]:
    """Runs of sentences, without markup. Headings and list items stand alone."""
    run: list[str] = []
    for row in gzip.decompress((profile / "item.gz").read_bytes()).decode().splitlines():
        text = re.sub(r"¦\d|⌊[^\w\s]|[^\w\s]⌋", "", row.split("@")[1]).strip()
        if re.search(r"[⌊⌋¦<>\\]", text) or not text:
            continue
        closed = re.search(r"""[.!?]["'”)]*$""", text)
        if run and (not closed or len(run) == 8):
            yield run
            run = []
        if closed:
            run.append(text)
        else:
            yield [text]
    if run:
        yield run


def punctuated_sentences(paragraph: str) -> list[str]:
    starts = [0]
    for stop in STOP.finditer(paragraph):
        word, rest = stop[1].lstrip("\"'“\u2018(["), paragraph[stop.end() :]
        short = {word, word.lower()} & ABBREVIATIONS or re.fullmatch(r"(?:[^\W\d]\.)+|\d+\.", word)
        if word.isascii() and re.fullmatch(r"\d+\.", word) and stop.start() != starts[-1]:
            short = False  # only a list's number opens its sentence
        elif word[:-1].isdigit():
            continue
        elif len(word) == 2 and paragraph[: stop.start() - 1].rpartition(" ")[2] in LETTERED:
            short = False
        if word in NEVER_LAST or (short and not stop[2] and not OPENER.match(rest)):
            continue
        if not (stop[2] and word[-1] != "." and SPEAKER.match(rest)):
            starts.append(stop.end())
    return [paragraph[a:b].strip() for a, b in zip(starts, [*starts[1:], None], strict=True)]


def lacks_apostrophe(token: Token) -> bool:
    """Whether a plain word is cut as a contraction, as EWT cuts the typo "its" for "it's"."""
    is_known = token.form.lower() in (*PATTERNS["multiword"], "cannot")
    return len(token.words) > 1 and token.form.isalpha() and not is_known


def without_typos(sentence: Sentence) -> Sentence:
    """Edited prose has its apostrophes, so such a word is whole there."""
    for token in filter(lacks_apostrophe, sentence.tokens):
        word = token.words[0]
        word.form, word.misc = token.form, None if token.space_after else NO_SPACE
        token.words[:] = [word]
    for number, word in enumerate((w for token in sentence.tokens for w in token.words), 1):
        word.id = number
    return Sentence(sentence.tokens, sentence.comments)


def has_sound_tokens(sentence: Sentence) -> bool:
    tokens = sentence.tokens
    cut_in_word = any(
        not left.space_after and left.form[-1].isalnum() and right.form[0].isalnum()
        for left, right in pairwise(tokens)
    )
    dots = [t.form for t in tokens if t.form[-1] == "." and t.form[:-1].isalpha()]
    unknown_dot = any(len(form) > 2 and not {form, form.lower()} & ABBREVIATIONS for form in dots)
    is_hard = HARD_TOKENS.search(sentence.text) or any(
        token.form.lower() == "its" and len(token.words) > 1 for token in tokens
    )
    sound = all(SOUND_TOKEN.fullmatch(token.form) for token in tokens)
    return sound and not (cut_in_word or unknown_dot or is_hard)


def labelled(model: str, redwoods: Path, texts: Path, words: int) -> Iterator[Sentence]:
    parser = twinarc.load(model, tasks="tokens,tags", threads=1)

    def lines(names: tuple[str, ...], count: int) -> list[str]:
        return sample([texts / f"{name}.txt.gz" for name in names], count, power=1)

    profiles = sorted(path for pattern in PROFILES for path in redwoods.glob(pattern))
    paragraphs = [run for profile in profiles for run in redwoods_paragraphs(profile)]
    paragraphs += map(punctuated_sentences, lines(EDITED, words))
    for document in parser.pipe(map("\n".join, paragraphs), input="lines"):
        yield from map(without_typos, document.sentences)
    for document in parser.pipe(lines(INFORMAL, words // 2)):
        yield from document.sentences


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("model", help="finds the tokens and tags")
    arguments.add_argument("redwoods", type=Path, help="the folder of profiles")
    arguments.add_argument("texts", type=Path, help="the folder of gzipped texts")
    arguments.add_argument("--words", type=int, default=250_000, help="of edited plain text")
    arguments.add_argument("--annotated", nargs="*", default=[], help="files of CoNLL-U")
    options = arguments.parse_args()
    found = labelled(options.model, options.redwoods, options.texts, options.words)
    annotated = (each for path in options.annotated for each in twinarc.read(path).sentences)
    for each in chain(filter(has_sound_tokens, found), annotated):
        sys.stdout.buffer.write(each.to_conllu().encode())
