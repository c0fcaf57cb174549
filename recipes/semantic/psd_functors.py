"""The functor of each dependency: the label that PSD gives to its edge."""

from __future__ import annotations

from psd_circumstances import adverb_functor, clause_functor, phrase_functor
from psd_lexicon import ARGUMENTS, CLASSES
from psd_tree import SUBJECTS, Item
from psd_valency import Valency

ACT, PAT, ADDR, EFF, ORIG = "ACT-arg", "PAT-arg", "ADDR-arg", "EFF-arg", "ORIG-arg"
_ACTION_ENDINGS = ("tion", "sion", "ment", "ing")


def functor(head: Item, item: Item, rel: str, valency: Valency) -> str:
    """The functor of ``item``, where it stands in the UD relation ``rel`` to ``head``."""
    if item.functor:
        return item.functor
    if rel in SUBJECTS:
        return _passive_subject(head) if head.passive else ACT
    if rel == "predicate":
        return "LOC" if item.upos == "ADV" and adverb_functor(head, item) == "LOC" else PAT
    if rel == "obj":
        return _object(head, item)
    if rel == "iobj":
        return "BEN" if head.is_in("benefactive") else ADDR
    if rel == "ccomp":
        return EFF if head.is_in("saying") else PAT
    if rel == "xcomp":
        return _open_complement(head, item)
    if rel == "advmod":
        return adverb_functor(head, item)
    if rel in ("obl", "nmod") and not (head.is_nominal and not item.case):
        return _prepositional(head, item, valency)
    if rel == "advcl":
        selected = None if item.is_infinitive else _selected(head, item.case or item.mark, valency)
        return selected or clause_functor(head, item)
    if rel == "acl":
        return _adnominal_clause(head, item, valency)
    if rel in ("compound", "flat", "amod", "nmod", "obl"):
        return _bare_modifier(head, item, rel)
    if rel == "det" and item.lemma in ("such", "quite", "what") and head.article:
        return "EXT"
    if rel == "discourse":
        return "PREC" if item.lemma == "so" else "ATT" if item.lemma == "please" else "PARTL"
    return {"cc": "PREC", "vocative": "VOCAT", "dislocated": "PAR"}.get(rel, "RSTR")


def _has_addressee_object(verb: Item) -> bool:
    if not verb.is_in("addressing") or verb.first("iobj"):
        return False
    has_clause = verb.first("xcomp", "ccomp") or any(each.mark == "from" for each in verb.children)
    return bool(has_clause) or not verb.is_in("addressing_with_clause")


def _passive_subject(verb: Item) -> str:
    if verb.first("obj") or _has_addressee_object(verb):
        return ADDR
    return EFF if verb.lemma == "say" else PAT


def _object(verb: Item, item: Item) -> str:
    pair = f"{verb.lemma}_{item.lemma}"
    if pair in CLASSES["idioms"] and not item.article:
        return "DPHR"
    if pair in CLASSES["light_verbs"]:
        return "CPHR"
    is_difference = item.is_amount and not (verb.lemma == "lose" and item.form == "$")
    if verb.is_in("change_by_object") and is_difference and not item.first("nmod"):
        return "DIFF"
    if verb.lemma == "say" or (verb.lemma == "tell" and item.xpos not in ("PRP", "NNP", "NNS")):
        return EFF
    if verb.lemma in ("end", "begin", "start") and (item.is_in("months") or item.is_in("weekdays")):
        return "TWHEN"
    if verb.lemma in ("last", "take") and item.is_in("durations") and item.first("nummod"):
        return "THL"
    return ADDR if _has_addressee_object(verb) and not verb.passive else PAT


def _has_patient(verb: Item) -> bool:
    """Whether an object, or the subject of a passive, takes the place of the second argument."""
    is_participle = verb.xpos == "VBN" and not verb.has_auxiliary
    if verb.passive or is_participle:
        return _passive_subject(verb) == PAT
    return any(_object(verb, each) == PAT for each in verb.having("obj"))


def _open_complement(verb: Item, item: Item) -> str:
    if f"{verb.lemma}_{item.lemma}" in CLASSES["idioms"]:
        return "DPHR"
    if verb.lemma == "use" and item.is_infinitive:
        return "AIM"
    if verb.is_in("raising") and item.is_verb:
        return PAT
    return EFF if _has_patient(verb) or (verb.lemma == "make" and not item.is_verb) else PAT


def _selected(head: Item, preposition: str, valency: Valency) -> str | None:
    """The functor of a preposition's noun, if the head takes that as an argument."""
    listed = ARGUMENTS.get((head.lemma, preposition), [])
    has_patient = head.is_verb and _has_patient(head)
    for each in listed:
        is_taken = each == PAT and has_patient
        if not is_taken and (head.is_verb or each not in (EFF, "EXT", "CRIT")):
            return each
    if (head.upos, head.lemma, preposition) in valency and preposition != "of":
        if head.is_in("moving") or head.is_in("journeys") or head.is_in("placing"):
            return None  # the grammar selects directions too, which are no arguments here
        if has_patient and preposition in ("in", "on"):
            return None  # far more often a place
        return {"from": ORIG, "to": ADDR}.get(preposition, EFF) if has_patient else PAT
    return None


def _prepositional(head: Item, item: Item, valency: Valency) -> str:
    if item.subtype == "agent":
        return ACT
    if item.subtype == "poss":
        return _possessor(head, item)
    if f"{head.lemma}_{item.case}_{item.lemma}" in CLASSES["idioms"]:
        return "DPHR"
    if head.is_in("change") and (change := _change(head, item)):
        return change
    if head.is_in("quoting") and head.is_verb and item.case == "at" and item.is_amount:
        return PAT
    if head.is_nominal or (head.upos == "ADJ" and head.is_in("partitives")):
        if item.case == "of":
            return _of_phrase(head, item)
        if item.case == "by" and not item.is_time:
            if _is_action(head) or head.is_in("events"):
                return ACT
            return "AUTH" if item.upos == "PROPN" else "MEANS"
        if _is_part_of_name(head, item):
            return "NE"
    selected = None if item.is_time else _selected(head, item.case, valency)
    if selected == "EXT" and not item.is_amount:
        selected = None
    if not selected and item.case == "to" and head.upos == "VERB" and not _is_goal(head, item):
        return ADDR if _has_patient(head) else PAT
    return selected or phrase_functor(head, item)


def _is_goal(verb: Item, item: Item) -> bool:
    """Whether the noun after *to* is a place or a time."""
    is_motion = verb.is_in("moving") or verb.is_in("placing") or "_" in verb.lemma
    return is_motion or item.is_time or item.upos == "PROPN"


def _change(head: Item, item: Item) -> str | None:
    """The role of a sum beside *rise*, *cut* and the like."""
    is_measure = item.is_amount or (item.first("nummod") is not None and not item.is_time)
    if item.case == "from" and (is_measure or head.upos != "VERB" or item.is_time):
        return ORIG
    if item.case == "from" and any(each.is_amount for each in head.having("obl", "obj")):
        return ORIG
    if item.case == "to" and (is_measure or any(each.is_amount for each in item.children)):
        return EFF if head.is_nominal or _has_patient(head) else PAT
    return "DIFF" if is_measure and item.case in ("", "by", "of") else None


def _is_action(noun: Item) -> bool:
    has_ending = noun.lemma.endswith(_ACTION_ENDINGS) and not noun.is_in("things")
    return noun.upos == "NOUN" and (has_ending or noun.is_in("actions"))


def _is_part_of_name(head: Item, item: Item) -> bool:
    """Whether a phrase goes on with a name, as in *Bank of America*."""
    is_name = head.upos == "PROPN" and item.upos == "PROPN" and not item.is_time
    is_person = head.is_in("titles") or (not head.article and head.first("compound") is not None)
    return is_name and item.case in ("of", "for") and not is_person


def _possessor(head: Item, item: Item) -> str:
    if item.is_time:
        return "TWHEN"
    return ACT if _is_action(head) or head.is_in("events") else "APP"


def _of_phrase(head: Item, item: Item) -> str:
    if _is_part_of_name(head, item):
        return "NE"
    if item.is_time and (head.is_time or not item.first("nummod")):
        return "APP"
    if head.is_in("measures") and not item.is_amount and not (head.is_time and head.article):
        return "MAT"
    if head.is_in("partitives") or head.upos in ("NUM", "DET") or head.xpos == "JJS":
        return "DIR1"
    if head.is_in("units"):
        return "MAT"
    if item.is_amount:
        return "EXT"
    if head.is_in("events") and not head.is_time:
        return ACT
    if _is_action(head) or head.is_in("agents") or head.is_in("contents"):
        return PAT
    if item.first("nummod") and not item.article:  # "a speed of 60 miles"
        return "RSTR"
    is_quality = head.article in ("a", "an") and item.xpos == "NN" and not item.article
    return "RSTR" if is_quality and not item.first("det", "nmod") else "APP"


def _adnominal_clause(head: Item, item: Item, valency: Valency) -> str:
    if item.subtype != "relcl" and item.mark:
        if head.is_in("contents") or item.mark == "of" or "whether" in item.mark:
            return PAT
        if item.mark not in ("to", "that", "for_to"):
            return _selected(head, item.mark, valency) or clause_functor(head, item)
    return "DESCR" if item.set_off else "RSTR"


def _bare_modifier(head: Item, item: Item, rel: str) -> str:
    """The functor of an adjective, or of a noun with no preposition."""
    if item.subtype == "poss":
        return _possessor(head, item)
    if item.index > head.index and rel != "flat":
        if rel == "amod":
            return "DESCR" if item.set_off else "RSTR"
        if item.article in ("a", "an") and not item.children:  # "5 cents a share"
            return "REG"
        return "TWHEN" if item.is_time and not head.is_time else "RSTR"
    if head.upos == "PROPN" and not head.is_time:
        is_title = item.subtype == "desc" or item.is_in("titles")
        return "NE" if item.capitalised and not is_title else "RSTR"
    return _compound(head, item) if rel == "compound" and head.upos == "NOUN" else "RSTR"


def _compound(head: Item, item: Item) -> str:
    if item.upos == "PROPN" or item.is_in("bodies"):
        return "APP" if head.is_in("roles") else "RSTR"
    if item.upos != "NOUN" or item.is_time or item.is_amount:
        return "RSTR"
    takes_object = head.is_in("agents") or (_is_action(head) and not head.is_in("events"))
    return PAT if takes_object or head.is_in("change") else "RSTR"
