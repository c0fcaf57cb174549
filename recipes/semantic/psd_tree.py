"""A UD tree over PSD's tokens, which rules may rearrange. Function words become attributes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from psd_lexicon import CLASSES

from twinarc.document import Sentence
from twinarc.errors import InputError
from twinarc.formats.graph_words import hyphenated_runs, word_spans
from twinarc.graph import Span
from twinarc.words import Word

SUBJECTS = ("nsubj", "csubj")
_YEAR = re.compile(r"(mid-)?(1[5-9]|20)\d\d(s|-\d+)?|'?\d0s|\d\d?:\d\d")
_TIMES = CLASSES["times"] | CLASSES["durations"] | CLASSES["months"] | CLASSES["weekdays"]


@dataclass(eq=False, slots=True)
class Item:
    """A token and its place in the tree. ``form`` and ``lemma`` are in lower case.

    ``case`` and ``mark`` hold its preposition and subordinator, ``cc`` the conjunction before it.
    ``shared`` says that the enhanced graph gives it to its head's conjuncts too, and ``set_off``
    that punctuation parts it from its head. A rule that knows the ``functor`` sets it.
    """

    index: int
    span: Span
    form: str
    lemma: str
    upos: str
    xpos: str
    rel: str
    subtype: str
    capitalised: bool
    shared: bool
    parent: Item | None = field(default=None, repr=False)
    children: list[Item] = field(default_factory=list, repr=False)
    case: str = ""
    mark: str = ""
    article: str = ""
    cc: Item | None = field(default=None, repr=False)
    preposition: Item | None = field(default=None, repr=False)
    has_auxiliary: bool = False
    has_expletive: bool = False
    passive: bool = False
    set_off: bool = False
    functor: str = ""

    def having(self, *rels: str) -> list[Item]:
        """The dependents with these relations, from left to right."""
        return [child for child in self.children if child.rel in rels]

    def first(self, *rels: str) -> Item | None:
        return next((child for child in self.children if child.rel in rels), None)

    def is_in(self, word_class: str) -> bool:
        return self.lemma in CLASSES[word_class] or self.form in CLASSES[word_class]

    def subtree(self) -> Iterator[Item]:
        yield self
        for child in self.children:
            yield from child.subtree()

    def detach(self) -> None:
        if self.parent:
            self.parent.children.remove(self)
        self.parent = None

    def attach(self, head: Item, rel: str | None = None) -> None:
        self.detach()
        self.parent = head
        if rel is not None:
            self.rel, self.subtype = rel, ""
        head.children.append(self)
        head.children.sort(key=lambda child: child.index)

    def replace(self, old: Item, rel: str | None, dependents: Iterable[Item]) -> None:
        """Take the place of ``old``, and these dependents of it.

        ``old`` becomes a dependent with ``rel``, or leaves the tree if that is ``None``.
        """
        assert old.parent is not None
        moved = [each for each in dependents if each is not self]
        self.attach(old.parent, old.rel)
        self.has_expletive |= old.has_expletive
        self.subtype, self.shared, self.cc, self.mark = old.subtype, old.shared, old.cc, old.mark
        old.shared, old.cc, old.mark = False, None, ""
        for each in moved:
            each.attach(self)
        if rel is None:
            old.detach()
        else:
            old.attach(self, rel)

    def head_phrase(self, old: Item, rel: str | None, kept: Iterable[Item] = ()) -> None:
        """Become the head of the phrase of ``old``, which keeps only the dependents ``kept``."""
        staying = set(kept)
        self.replace(old, rel, [child for child in old.children if child not in staying])
        self.case, self.preposition, self.article = old.case, old.preposition, old.article
        old.case, old.preposition, old.article = "", None, ""

    @property
    def is_verb(self) -> bool:
        return self.upos in ("VERB", "AUX")

    @property
    def is_nominal(self) -> bool:
        return self.upos in ("NOUN", "PROPN", "PRON", "NUM", "SYM", "DET", "X")

    @property
    def is_time(self) -> bool:
        if self.lemma in CLASSES["phases"]:
            return all(each.is_time for each in self.having("nmod") if each.case in ("of", "in"))
        is_date = bool(_YEAR.fullmatch(self.form)) and not self.first("compound", "nummod")
        return is_date or self.lemma in _TIMES or self.form in _TIMES

    @property
    def is_amount(self) -> bool:
        """Whether this is a sum, a percentage or a bare number."""
        return self.is_in("units") or (self.upos == "NUM" and not self.is_time)

    @property
    def is_infinitive(self) -> bool:
        return self.is_verb and self.xpos != "VBG" and self.mark.endswith("to")

    @property
    def start(self) -> int:
        """The index of the phrase's first content word."""
        return min(each.index for each in self.subtree())


@dataclass(slots=True)
class Tree:
    """``items`` has every token. Those that are nodes of the graph hang below ``root``."""

    text: str
    items: list[Item]
    root: Item

    def nodes(self) -> list[Item]:
        """The items in the tree, with each head before its dependents."""
        return list(self.root.subtree())[1:]

    def punctuation_before(self, item: Item) -> Item | None:
        """The comma, dash or the like that sets a phrase off from the content word before it."""
        for each in reversed(self.items[: item.start]):
            if each.rel == "punct" and each.form not in ('"', "'", "“", "”", "‘", "’", "``", "''"):
                return each
            if each.parent is not None:
                break
        return None


def read_tree(sentence: Sentence) -> Tree:
    """The sentence's tree, with each hyphenated word as one item, as in the Penn Treebank."""
    text, spans = word_spans(sentence)
    words, depths = sentence.words, _depths(sentence)
    root = Item(-1, (0, 0), "", "", "", "", "", "", capitalised=False, shared=False)
    items, heads, item_of = [], [], {0: root}
    for index, run in enumerate(hyphenated_runs(text, spans)):
        head = words[min(run, key=depths.__getitem__)]
        span = spans[run[0]][0], spans[run[-1]][1]
        item = _item(index, span, text[slice(*span)], head)
        if len(run) > 1:
            _describe_hyphenated(item, words[run[-1]])
        items.append(item)
        heads.append(head.head or 0)
        item_of.update((words[i].id, item) for i in run)
    for item, head_id in zip(items, heads, strict=True):
        item.parent = item_of[head_id]
        item.parent.children.append(item)
    tree = Tree(text, items, root)
    for item in reversed(tree.nodes()):
        _fold_fixed_words(item)
    for item in reversed(tree.nodes()):
        _fold_function_word(item)
    items.sort(key=lambda item: item.index)
    return tree


def _depths(sentence: Sentence) -> list[int]:
    """Each word's distance from the root."""
    depths = []
    for word in sentence.words:
        if word.head is None or not (word.upos and word.xpos):
            problem = f"{word.form!r} lacks a head or a tag. Run twinarc parse on the file first."
            raise InputError(problem, sentence.source, word.line)
        above, depth = word.parent, 0
        while above is not None:
            above, depth = above.parent, depth + 1
            if depth > len(sentence):
                problem = f"the heads above {word.form!r} form a cycle."
                raise InputError(problem, sentence.source, word.line)
        depths.append(depth)
    return depths


def _item(index: int, span: Span, text: str, word: Word) -> Item:
    rel, _, subtype = (word.deprel or "dep").partition(":")
    form = text.lower().replace("’", "'")
    others = [head for head, label in word.enhanced if label.partition(":")[0] == rel]
    conjuncts = word.parent.children if word.parent and len(others) > 1 else []
    shared = any(each.deprel == "conj" and each.id in others for each in conjuncts)
    lemma = (word.lemma or form).lower()
    upos, xpos = word.upos or "X", word.xpos or ""
    return Item(index, span, form, lemma, upos, xpos, rel, subtype, text[:1].isupper(), shared)


def _describe_hyphenated(item: Item, last: Word) -> None:
    if item.rel in ("amod", "compound") and item.upos != "PROPN" and item.upos != "NUM":
        item.lemma, item.upos, item.xpos, item.rel = item.form, "ADJ", "JJ", "amod"
        item.capitalised &= last.form[:1].isupper()  # "Ohio-based" is no part of a name
    elif item.upos in ("NOUN", "VERB") and item.upos == last.upos:
        item.lemma = item.form.removesuffix(last.form.lower()) + (last.lemma or last.form).lower()
    else:
        item.lemma = item.form


def _fold_fixed_words(item: Item) -> None:
    """Make one item of an expression such as *at least*, anchored at its content word."""
    parts = item.having("fixed")
    if not parts:
        return
    item.lemma = "_".join(each.form for each in (item, *parts))
    for each in parts:
        for child in list(each.children):
            child.attach(item)
        each.detach()
    if item.form in ("as", "at", "of", "in") and item.rel not in ("case", "mark"):
        content = parts[0]
        item.index, content.index = content.index, item.index
        item.span, item.form, item.xpos = content.span, content.form, content.xpos


def _fold_function_word(item: Item) -> None:
    """Take a function word out of the tree, and note on its head what it says."""
    head = item.parent
    assert head is not None
    if item.rel == "case":
        if item.xpos != "POS":
            head.case, head.preposition = _join(_marker(item), head.case), item
    elif item.rel == "expl":
        head.has_expletive = True
    elif item.rel == "mark" and item.xpos == "WRB":
        item.rel = "advmod"
        return
    elif item.rel == "mark":
        head.mark = _join(_marker(item), head.mark)
    elif item.rel == "aux":
        head.has_auxiliary = True
        head.passive |= item.subtype == "pass"
    elif item.rel == "det" and item.is_in("articles"):
        head.article = item.form
    elif _is_particle(item, head):
        head.lemma += f"_{item.form}"
    elif item.rel == "cc" and item.subtype != "preconj":
        if head.rel != "conj":
            return
        head.cc = item
    elif not _is_empty(item):
        head.passive |= item.subtype == "pass"
        return
    for child in list(item.children):
        child.attach(head)
    item.detach()


def _marker(item: Item) -> str:
    return item.lemma if "_" in item.lemma else item.form


def _join(*words: str) -> str:
    return "_".join(filter(None, words))


def _is_particle(item: Item, verb: Item) -> bool:
    if item.rel == "advmod" and item.form in ("up", "down", "out", "off") and not item.children:
        is_motion = verb.is_in("moving") or verb.is_in("change")
        return verb.upos == "VERB" and item.index == verb.index + 1 and not is_motion
    return item.subtype == "prt"


def _is_empty(item: Item) -> bool:
    """Whether a word that tells nothing about its head is no node either."""
    is_stranded = item.upos == "ADP" and item.rel in ("obl", "nmod") and not item.children
    return (
        is_stranded or item.upos == "PUNCT" or item.rel in ("punct", "cc", "goeswith", "reparandum")
    )
