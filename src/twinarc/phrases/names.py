"""Names with an "and" inside, which a tree shows as coordinations.

An entity is one name. Where there is none, the words themselves may show it.
"""

from __future__ import annotations

from dataclasses import replace

from twinarc.phrases.tree import TreeIndex, has, is_a
from twinarc.words import Word

_COMPANY_ENDINGS = frozenset("sons co co. company associates partners brothers daughters".split())
# What follows these and "of" or "for" is their field: "the Ministry of Trade and Industry".
_BODIES = frozenset(
    "academy administration agency board bureau center centre centers centres college commission "
    "committee council department faculty institute minister ministry museum office organisation "
    "organization school secretary society".split()
)
_PLACES = frozenset(
    tuple(pair.split("+"))
    for pair in "antigua+barbuda bosnia+herzegovina brighton+hove jammu+kashmir kitts+nevis "
    "newfoundland+labrador pierre+miquelon tomé+príncipe tome+principe trinidad+tobago "
    "turks+caicos tyne+wear vincent+the wallis+futuna".split()
)


def index_with_whole_names(words: list[Word]) -> TreeIndex:
    """The words' tree, in which the second half of a name is ``flat`` rather than a conjunct."""
    tree = TreeIndex(words)
    moved: list[Word] = []
    for word in words:
        link = next(iter(tree.children(word, "cc")), None) if is_a(word, "conj") else None
        if is_a(word, "conj") and word.head in tree.entity_ids(word):
            moved += (replace(part, deprel="flat") for part in (word, *tree.children(word, "cc")))
        elif link and 1 < link.id < word.id and _joins_name(tree, link, word):
            moved += replace(link, deprel="flat"), replace(word, head=link.id - 1, deprel="flat")
    return tree.with_words(moved)


def _joins_name(tree: TreeIndex, link: Word, second: Word) -> bool:
    """Whether the conjunction ``link``, before the conjunct ``second``, is inside a name."""
    before, after, first = tree.words[link.id - 2], tree.words[link.id], tree.parent(second)
    if not first or before not in tree.below(first, lambda word: word is not second):
        return False
    if before.id in tree.entity_ids(second):
        return True
    if (before.form.lower(), after.form.lower()) in _PLACES:
        return True
    if not all(word.form[:1].isupper() for word in (before, after)):
        return False
    if link.form == "&":
        return "PROPN" in (before.upos, second.upos) or len(second.form) == 1  # as in "R & D"
    if link.form.lower() != "and" or second.upos not in ("PROPN", "NOUN"):
        return False
    return (
        (before.form == second.form == after.form)
        or after.form.lower() in _COMPANY_ENDINGS
        or _names_field(tree, before, second)
        or (second.upos == "PROPN" and _takes_singular_verb(tree, first))
    )


def _names_field(tree: TreeIndex, before: Word, second: Word) -> bool:
    """Whether the conjunct goes on with the field of a body, and is not a body itself."""
    body = tree.parent(before) if is_a(before, "nmod") else None
    if body is None or body.form.lower() not in _BODIES:
        return False
    return second.form.lower() not in _BODIES and not tree.children(second, "nmod")


def _takes_singular_verb(tree: TreeIndex, first: Word) -> bool:
    """Whether two conjuncts are one subject, as in "Marks and Spencer sells socks"."""
    verb = tree.parent(first)
    if verb is None or not is_a(first, "nsubj") or len(tree.children(first, "conj")) > 1:
        return False
    finite = min([verb, *tree.children(verb, "aux", "cop")], key=lambda word: word.id)
    is_singular = finite.form.lower() == "was" or (
        has(finite, "Tense", "Pres") and finite.form.endswith("s")
    )
    return is_singular and finite.id > first.id
