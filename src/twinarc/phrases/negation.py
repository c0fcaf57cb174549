"""Whether a predicate or an argument is negated."""

from __future__ import annotations

from twinarc.phrases.tree import TreeIndex, has, is_a, key
from twinarc.relations import universal
from twinarc.words import Word

# For treebanks that mark these words with no feature: English before UD 2.15, Danish and
# Norwegian, Dutch, German, Korean.
_NEGATORS = frozenset(
    "not n't n’t never no neither nor nobody nothing none ikke aldrig aldri ingen intet ingenting "
    "nowhere niet nooit geen niemand niets nie niemals weder 안 못".split()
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
# "By no means" denies its clause, unlike "for no reason" and "at no cost".
_OCCASIONS = frozenset(
    "circumstance event case way means point stage account condition sense occasion".split()
)
# To fail to pay is not to pay, and not to fail to pay is to pay.
_DENYING = frozenset(
    "fail refuse decline neglect forget omit unable unwilling unfit forbid".split()
)
_PREVENTING = frozenset("prevent stop keep bar ban prohibit block refrain".split())
_SHUNNING = ("avoid", "escape", "deny")  # with a gerund
_IN_PLACE_OF = ("without", "instead", "rather")
# These say whether their clause holds: "it is impossible to open it", "it is not true that…".
_VERDICTS = dict.fromkeys(("true", "possible", "capable"), True) | dict.fromkeys(
    ("untrue", "false", "impossible", "incapable"), False
)
# "I don't think it works" says that it does not, unlike "I didn't know it works".
_BELIEVING = frozenset("think believe suppose reckon imagine expect seem appear".split())
# To have no right to copy it is not to copy it.
_LICENCES = frozenset("right permission authority power ability way intention plan chance".split())
_RULING = ("may", "must", "shall", "can")
_HOLDING = frozenset("have give grant confer get hold include see find".split())
# Not to hear someone sing, to enjoy singing or to require it leaves the singing as it is.
_NOT_REACHING = frozenset(
    "see hear watch feel notice observe catch like love enjoy hate mind regret remember recall "
    "stop cease quit finish hesitate require oblige obligate force compel ask tell happy glad "
    "pleased surprised sorry sad afraid excited proud wait resist".split()
)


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
    is_rejected = any(map(_is_rather_than, children))
    return is_rejected or (bool(negators) and not _precedes_only(tree, negators[-1]))


def _is_rather_than(word: Word) -> bool:
    return is_a(word, "cc") and key(word) in _IN_PLACE_OF


def conjunct_negators(tree: TreeIndex, conjunct: Word) -> list[Word]:
    """The words that reject one conjunct: "in Bonn, *not* in Rome", "*rather than* Rome"."""
    own = tree.children(conjunct, "advmod", "cc")
    found = (w for w in own if (is_negator(w) or _is_rather_than(w)) and w.id < conjunct.id)
    kept = (word for word in found if not _precedes_only(tree, word))
    return [part for word in kept for part in (word, *tree.children(word, "fixed"))]


def _precedes_only(tree: TreeIndex, word: Word) -> bool:
    return word.id < len(tree.words) and key(tree.words[word.id]) in _ONLY


def is_negative_argument(tree: TreeIndex, word: Word) -> bool:
    """As ``is_negated``, but the "not" of "he is not a man who lies" is the copula's alone."""
    if tree.children(word, "cop"):
        return is_negator(word) or any(map(is_negator, tree.children(word, "det")))
    return is_negated(tree, word)


def is_negative_circumstance(tree: TreeIndex, word: Word) -> bool:
    """Whether a modifier denies its whole clause: "under no circumstances", "at no time"."""
    if not is_a(word, "obl") or not any(map(is_negator, tree.children(word, "det"))):
        return False
    prepositions = [key(case) for case in tree.children(word, "case")]
    return key(word) in _OCCASIONS or (key(word), prepositions) == ("time", ["at"])


def is_denied(tree: TreeIndex, predicate: Word) -> bool:
    """Whether the predicate is negated, by a negator or by one of its modifiers."""
    return (
        is_negated(tree, predicate)
        or any(key(mark) in _IN_PLACE_OF for mark in tree.children(predicate, "mark"))
        or _opens_with_little(tree, predicate)
        or any(
            is_negative_circumstance(tree, word) or _is_no_one(tree, word)
            for word in tree.children(predicate, "obl")
        )
    )


def _opens_with_little(tree: TreeIndex, predicate: Word) -> bool:
    """As in "little did she know"."""
    opening = tree.children(predicate)[:2]
    is_inverted = [universal(word.deprel or "") for word in opening] == ["advmod", "aux"]
    return is_inverted and key(opening[0]) == "little"


def _is_no_one(tree: TreeIndex, oblique: Word) -> bool:
    """As in "spoke to nobody". In "got it for nothing", the getting stands."""
    is_for = any(key(case) == "for" for case in tree.children(oblique, "case"))
    return oblique.upos == "PRON" and is_negated(tree, oblique) and not is_for


def is_denied_from_above(tree: TreeIndex, word: Word, above: Word, *, negated: bool) -> bool:
    """Whether the predicate ``above``, which may be ``negated``, denies the verb below it."""
    marks = [key(mark) for mark in tree.children(word, "mark")]
    is_infinitive = marks in (["to"], ["for", "to"])
    negated = negated or _has_negative_subject(tree, above)
    is_excessive = above.upos == "ADJ" and "too" in map(key, tree.children(above, "advmod"))
    if is_infinitive and (key(above) in _DENYING or is_excessive or is_yet_to(tree, word, above)):
        return not negated
    if key(above) == "help" and not marks and word.form.lower().endswith("ing"):
        return False  # "could not help laughing"
    if key(above) in _SHUNNING and is_a(word, "xcomp"):
        return not negated
    if key(above) in _PREVENTING and marks == ["from"]:
        return not negated
    # A purpose falls with what is forbidden or unfit: "may not use it to copy", "not fit to eat".
    is_ruled_out = above.upos == "ADJ" or any(
        key(w) in _RULING for w in tree.children(above, "aux")
    )
    is_own = not is_a(word, "advcl") or (is_ruled_out and is_infinitive)
    return negated and is_own and key(above) not in _NOT_REACHING


def _has_negative_subject(tree: TreeIndex, predicate: Word) -> bool:
    return any(is_negative_argument(tree, each) for each in tree.children(predicate, "nsubj"))


def is_ruled_false(tree: TreeIndex, word: Word, above: Word, *, negated: bool) -> bool:
    """Whether an adjective such as "impossible", or "true" if ``negated``, denies its clause."""
    marks = [key(mark) for mark in tree.children(word, "mark")]
    is_own = is_a(word, "csubj", "ccomp") or (is_a(word, "advcl") and marks == ["of"])
    return is_own and above.upos == "ADJ" and _VERDICTS.get(key(above)) == negated


def is_yet_to(tree: TreeIndex, word: Word, above: Word) -> bool:
    """As in "has yet to pay"."""
    adverbs = [*tree.children(above, "advmod"), *tree.children(word, "advmod")]
    return key(above) == "have" and any(
        key(w) == "yet" and above.id < w.id < word.id for w in adverbs
    )


def is_doubted(tree: TreeIndex, above: Word, *, negated: bool) -> bool:
    """Whether the negation of ``above`` is meant for its clause.

    "I can't believe it works" and "I never thought it would" both say that it does.
    """
    negated = negated or _has_negative_subject(tree, above)
    is_present = all(word.form.lower() in ("do", "does") for word in tree.children(above, "aux"))
    return negated and key(above) in _BELIEVING and is_present and not has(above, "Tense", "Past")


def is_withheld(tree: TreeIndex, word: Word, noun: Word, *, negated: bool) -> bool:
    """Whether an infinitive depends on a right or the like that its clause, or "no", denies."""
    if key(noun) not in _LICENCES or "to" not in map(key, tree.children(word, "mark")):
        return False
    above = tree.parent(noun)
    if is_a(noun, "obj") and above and key(above) not in _HOLDING:
        return False
    is_nobodys = above is not None and _has_negative_subject(tree, above)
    return negated or is_nobodys or is_negative_argument(tree, noun)


def shares_negation(tree: TreeIndex, word: Word, first: Word) -> bool:
    """Whether a conjunct with no tense of its own is denied along with the ``first``.

    After "and", only an infinitive is: "may not copy and sell it", "refused to stop and talk".
    """
    if is_disjunction(tree, first):
        return True
    links = [key(cc) for each in tree.children(first, "conj") for cc in tree.children(each, "cc")]
    is_first_alone = is_negated(tree, first) and not tree.children(first, "aux")  # "not to go and…"
    return links == ["and"] and has(word, "VerbForm", "Inf") and not is_first_alone


def is_disjunction(tree: TreeIndex, first: Word) -> bool:
    """Whether the coordination that starts at this word is joined by "or"."""
    conjuncts = tree.children(first, "conj")
    return any(key(cc) in _OR for each in conjuncts for cc in tree.children(each, "cc"))
