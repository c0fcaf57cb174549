"""Rules that choose the heads that PSD has where UD has others. ``RULES`` gives their order."""

from __future__ import annotations

from itertools import pairwise

from psd_lexicon import ADVERBS, ARGUMENTS, CLASSES, PREPOSITIONS
from psd_tree import SUBJECTS, Item, Tree

_OF_THE_CLAUSE = (*SUBJECTS, "parataxis", "discourse", "vocative", "dislocated", "cc", "cop")
_NOT_PARTICIPLES = ("red", "naked", "sacred", "wicked", "rugged", "talented", "skilled")


def head_names_by_last_word(item: Item) -> None:
    """In *Ann Lee* and *Acme Inc.*, the last word is the head."""
    parts = [
        each
        for each in item.children
        if each.index > item.index
        and (each.rel == "flat" or (each.is_in("name_endings") and each.rel != "conj"))
    ]
    if item.upos != "PROPN" or item.is_time:
        return
    for each in parts:
        each.rel = "compound"
    names = [each for each in parts if each.upos != "NUM"]
    if names:
        is_firm = names[-1].is_in("name_endings")
        kept = [each for each in item.having("conj", "nmod") if item.index < each.index]
        kept = [each for each in kept if is_firm and each.index < names[-1].index]
        names[-1].upos = "PROPN"
        names[-1].head_phrase(item, "compound", kept)


def head_dates_by_month(item: Item) -> None:
    """In *Oct. 3, 1989* the month is the head, and in *3 p.m.* the last word."""
    for each in item.children:
        if item.upos == "NUM" and each.form in ("a.m.", "p.m.", "am", "pm", "o'clock"):
            each.head_phrase(item, "nummod")
            return
    month = next((each for each in item.children if each.is_in("months")), None)
    is_day = item.xpos in ("CD", "JJ", "NN") and item.form[0].isdigit()
    if month and is_day and month.rel not in ("conj", "nsubj") and month.case in ("", "of"):
        month.head_phrase(item, "nummod")
        item = month
    if item.is_in("months"):
        for each in item.children:
            if each.upos == "NUM" and not each.case and each.rel != "conj":
                each.rel = "nummod"


def fold_complex_prepositions(item: Item) -> None:
    """The noun of *in spite of*, the verb of *compared with* and *ago* are no nodes."""
    if item.rel not in ("obl", "nmod", "advcl", "acl", "advmod") or not item.children:
        return
    noun = item.children[-1] if len(item.children) == 1 else None
    if item.form == "ago" and (noun := item.first("obl", "nmod")):
        marker = item.case or "ago"
    elif noun and noun.case:
        marker = "_".join(filter(None, [item.case, item.form, noun.case]))
        if marker not in PREPOSITIONS or (item.form == "based" and item.rel == "acl"):
            return
    else:
        return
    noun.replace(item, None, item.children)
    noun.case, noun.subtype = marker, ""
    noun.rel = "nmod" if item.rel in ("nmod", "acl") else "obl"


def fold_modal_verbs(item: Item) -> None:
    """*Have to*, *be going to* and *used to* are auxiliaries."""
    verb = item.first("xcomp")
    is_modal = item.lemma in ("have", "ought") or item.form in ("going", "gon", "got", "used")
    if not is_modal or item.passive or item.first("obj", "obl"):
        return
    if verb and verb.mark and (verb.is_verb or verb.first("cop")):
        verb.replace(item, None, item.children)
        verb.has_auxiliary = True


def mark_extraposed_subjects(item: Item) -> None:
    """In *it seems that he left*, the clause is the subject."""
    subject = item.first("nsubj")
    if subject and subject.form == "it" and item.passive and item.first("ccomp"):
        subject.detach()
        item.has_expletive = True
    if item.has_expletive and not item.first(*SUBJECTS) and (clause := item.first("ccomp")):
        clause.rel = "csubj"


def share_passive_voice(item: Item) -> None:
    """In *was sold and shipped*, both verbs are passive."""
    for each in item.having("conj"):
        if item.passive and each.xpos == "VBN" and not each.has_auxiliary:
            each.passive = True


def head_clauses_by_copula(item: Item) -> None:
    """A copula takes the subject, the predicate and the clause's modifiers."""
    copula = item.first("cop")
    if copula is None:
        return
    is_participle = item.upos == "ADJ" and item.form.endswith("ed") and "-" not in item.form
    if is_participle and not item.form.startswith("un") and item.form not in _NOT_PARTICIPLES:
        for each in list(copula.children):
            each.attach(item)
        copula.detach()
        item.upos, item.xpos, item.has_auxiliary = "VERB", "VBN", True
        return
    moved = [each for each in item.children if _is_of_the_clause(each, item, copula)]
    has_two_clauses = any(each.subtype == "outer" for each in moved)  # "the plan is to sell"
    copula.replace(item, "obl" if item.case else "predicate", moved)
    copula.has_auxiliary = item.has_auxiliary
    if has_two_clauses:
        copula.mark, item.mark = "", copula.mark


def _is_of_the_clause(item: Item, predicate: Item, copula: Item) -> bool:
    if predicate.is_verb:
        return item.index < copula.index or item.subtype == "outer"
    if item.rel in _OF_THE_CLAUSE:
        return True
    if item.rel == "conj":
        return item.is_verb or item.first("cop", *SUBJECTS) is not None
    if item.rel not in ("advmod", "obl", "advcl"):
        return False
    if item.index < copula.index < predicate.index or item.lemma in ("not", "never"):
        return True
    if item.rel == "advmod":
        functor = ADVERBS.get(item.lemma, "EXT")
        is_degree = functor == "EXT" or item.lemma in ("too", "so", "really")
        return not (is_degree and (predicate.upos != "NOUN" and item.index < predicate.index))
    if predicate.upos not in ("ADJ", "ADV"):
        return True
    marker = item.case or item.mark
    if marker in ("than", "as", "of", "that") or predicate.is_in("change"):
        return False
    if not marker:
        return item.rel == "advcl" or item.index > predicate.index
    if listed := ARGUMENTS.get((predicate.lemma, marker)):
        return "PAT-arg" not in listed
    return item.index < predicate.index or marker not in ("to", "with", "about")


def head_reports_by_verb_of_speech(item: Item) -> None:
    """In *Prices, he said, fell*, the verb of speech is the head."""
    for verb in item.having("parataxis"):
        if item.is_in("saying") and not item.first("ccomp", "obj", "xcomp"):
            verb.rel = "ccomp"
            return
        if verb.is_in("speech") and verb.first("nsubj") and not verb.first("ccomp", "obj", "xcomp"):
            verb.replace(item, "ccomp", [])
            return


def head_free_relatives_by_verb(item: Item) -> None:
    """In *what I said*, the verb is the head."""
    verb = item.first("acl", "advcl")
    if verb and verb.subtype == "relcl" and item.xpos in ("WP", "WRB"):
        rel = "obj" if verb.first(*SUBJECTS) else "nsubj"
        verb.head_phrase(item, "advmod" if item.xpos == "WRB" else rel)
        if verb.rel == "advmod":
            verb.rel = "advcl"


def lower_raised_objects(item: Item) -> None:
    """In *expects sales to rise* and *sales are expected to rise*, only *rise* has the noun."""
    verb = item.first("xcomp")
    noun = item.first("nsubj") if item.passive else item.first("obj", "iobj")
    if noun and verb and verb.is_verb and item.is_in("raising") and not verb.first(*SUBJECTS):
        noun.attach(verb, "nsubj")
        verb.rel = "ccomp"


def head_numerals_by_last_word(item: Item) -> None:
    """In *88 million pounds*, the first number counts the second."""
    for first, second in pairwise(item.having("nummod", "compound")):
        if first.upos == "NUM" and second.form.endswith("illion"):
            first.attach(second)


def lower_fronted_sets(item: Item) -> None:
    """In *of the banks, two failed*, the set belongs to the subject."""
    subject = item.first("nsubj")
    if subject and (
        subject.upos == "NUM" or subject.is_in("partitives") or subject.first("nummod")
    ):
        for each in item.having("obl"):
            if each.case == "of" and each.index < subject.index:
                each.attach(subject, "nmod")
                each.functor = "DIR1"


def mark_earlier_times(item: Item) -> None:
    """In *from a year earlier*, the preposition belongs to the adverb."""
    if item.form in ("earlier", "later") and item.rel == "advmod" and item.parent:
        for each in item.having("obl"):
            if each.case and each.index < item.index:
                item.case, each.case = each.case, ""
        if item.case:
            item.rel = "nmod" if item.parent.is_nominal else "obl"


def lower_approximations(item: Item) -> None:
    """In *about $5*, the adverb belongs to the number."""
    number = item.first("nummod")
    for each in item.having("advmod"):
        if number and each.lemma in CLASSES["approximations"] and each.index < number.index:
            each.attach(number)


def raise_focus_adverbs(item: Item) -> None:
    """In *left only at noon*, the adverb hangs beside the phrase that it singles out."""
    head = item.parent
    if head and head.is_verb and item.rel in ("obl", "nsubj", "obj"):
        for each in item.having("advmod"):
            if each.lemma in CLASSES["focus"] and not item.is_amount:
                each.attach(head)


def raise_modifiers_of_sums(item: Item) -> None:
    """In *rose to $5 from $4 a year earlier* and *closed at $5, up $1*, all belongs to the verb."""
    head = item.parent
    if not (head and head.is_verb and item.is_amount and item.rel in ("obl", "obj", "predicate")):
        return
    for each in [each for each in item.children if each.index > item.index]:
        if each.rel == "nmod" and each.case in ("from", "to") and each.is_amount:
            if head.is_in("change"):
                each.attach(head, "obl")
                raise_modifiers_of_sums(each)
        elif each.rel != "conj" and each.form in ("earlier", "up", "down"):
            each.attach(head, "advmod")
        elif each.rel == "nmod" and each.is_time and each.case != "of":
            is_rate = each.article in ("a", "an") and not each.case  # "$5 an hour"
            if not is_rate and each.case != "per":
                each.attach(head, "obl")


def raise_places_after_adverbs(item: Item) -> None:
    """In *went back into the house*, the adverb and the phrase both belong to the verb."""
    head = item.parent
    if head and head.is_verb and item.rel == "advmod" and ADVERBS.get(item.form) in ("DIR3", "LOC"):
        for each in item.having("obl"):
            if each.case and not each.is_amount:
                each.attach(head)


def lower_comparisons(item: Item) -> None:
    """In *a higher price than ours*, the comparison belongs to the adjective."""
    for adjective in item.having("amod"):
        marker = "than" if adjective.xpos == "JJR" else "as" if adjective.form == "same" else None
        for each in item.having("nmod", "acl"):
            if marker in (each.case, each.mark):
                each.attach(adjective, "obl" if each.rel == "nmod" else "advcl")


RULES = (
    head_names_by_last_word,
    head_dates_by_month,
    fold_complex_prepositions,
    fold_modal_verbs,
    mark_extraposed_subjects,
    share_passive_voice,
    head_clauses_by_copula,
    head_reports_by_verb_of_speech,
    head_free_relatives_by_verb,
    lower_raised_objects,
    head_numerals_by_last_word,
    lower_fronted_sets,
    mark_earlier_times,
    lower_approximations,
    raise_focus_adverbs,
    lower_comparisons,
    raise_modifiers_of_sums,
    raise_places_after_adverbs,
)


def choose_heads(tree: Tree) -> None:
    for rule in RULES:
        for item in tree.nodes():
            if item.parent is not None:  # the rule may have taken it out of the tree
                rule(item)
