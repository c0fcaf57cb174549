"""Whether a predicate or an argument is negated."""

from __future__ import annotations

from twinarc.phrases.tree import TreeIndex, has, is_a, key
from twinarc.words import Word

# For treebanks that mark these words with no feature: English before UD 2.15, Danish and
# Norwegian, Dutch, German, Korean.
_NEGATORS = frozenset(
    "not n't n’t never no neither nor nobody nothing none ikke aldrig aldri ingen intet ingenting "
    "niet nooit geen niemand niets nie niemals weder 안 못".split()
)
# "not only" denies nothing.
_ONLY = frozenset(
    "only just merely nur seulement solo sólo solamente só apenas soltanto numai doar alleen "
    "bara bare kun только jen samo vain hanya".split()
)
# A negator under one of these, as in "no longer", speaks for the clause. "Not long ago" does not.
_CARRIERS = frozenset(
    "longer more even yet always quite really very too so mehr immer gerade sehr meer altijd "
    "plus toujours più más mais längre lenger længere".split()
)
# The negation of "did not eat or drink" reaches both verbs, unlike that of "did not eat but left".
_OR = frozenset("or nor oder noch ou ni o u né nem sau of eller или ни nebo ili tai atau".split())


def is_negator(word: Word) -> bool:
    return (
        has(word, "Polarity", "Neg")
        or has(word, "PronType", "Neg")
        or is_a(word, "neg", "advmod:neg")
        or (key(word) in _NEGATORS and word.upos not in ("PROPN", "ADP"))
    )


def is_negated(tree: TreeIndex, word: Word) -> bool:
    """Whether the word is negative itself, as "nobody" is, or has a negator as its dependent."""
    # A noun or adjective with Polarity=Neg, like "unfit", is just another word.
    if word.upos not in ("ADJ", "ADV", "NOUN") and is_negator(word):
        return True
    children = tree.children(word, "advmod", "aux", "cop", "det", "cc", "neg")
    if any(key(child) == "que" and is_a(child, "advmod") for child in children):
        # French "ne … que" means "only".
        children = [child for child in children if key(child) not in ("ne", "que")]
    children += [part for aux in tree.children(word, "aux") for part in tree.children(aux, "fixed")]
    carriers = [child for child in tree.children(word, "advmod") if child.form.lower() in _CARRIERS]
    children += [part for each in carriers for part in tree.children(each, "advmod", "det")]
    negators = [child for child in children if is_negator(child)]
    return bool(negators) and not _precedes_only(tree, negators[-1])


def _precedes_only(tree: TreeIndex, word: Word) -> bool:
    return word.id < len(tree.words) and key(tree.words[word.id]) in _ONLY


def is_negative_argument(tree: TreeIndex, word: Word) -> bool:
    """As ``is_negated``, but the "not" of "he is not a man who lies" is the copula's alone."""
    if tree.children(word, "cop"):
        return is_negator(word) or any(map(is_negator, tree.children(word, "det")))
    return is_negated(tree, word)


def is_disjunction(tree: TreeIndex, first: Word) -> bool:
    """Whether the coordination that starts at this word is joined by "or"."""
    conjuncts = tree.children(first, "conj")
    return any(key(cc) in _OR for each in conjuncts for cc in tree.children(each, "cc"))
