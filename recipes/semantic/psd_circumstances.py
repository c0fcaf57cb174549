"""The functors of modifiers that no head selects: time, place, cause, manner and the rest."""

from __future__ import annotations

from psd_lexicon import ADVERBS, PREPOSITIONS, SUBORDINATORS, TIME_PREPOSITIONS
from psd_tree import SUBJECTS, Item

_PLACES = ("in", "on", "at", "under", "over", "around", "behind", "upon")
_COMPARATIVES = ("JJR", "RBR")


def adverb_functor(head: Item, item: Item) -> str:
    lemma = item.form if item.form in ADVERBS and "_" not in item.lemma else item.lemma
    if lemma in ("long", "longer") and any(each.lemma == "no" for each in item.children):
        return "TWHEN"
    if lemma == "far" and any(each.lemma == "so" for each in item.children):
        return "TTILL"
    if lemma in ("least", "all", "last", "first", "once") and item.case:
        lemma = f"{item.case}_{lemma}"
    listed = ADVERBS.get(lemma)
    is_degree = head.upos in ("ADJ", "ADV", "NUM") and item.index < head.index
    if is_degree and (lemma in ("too", "so", "really", "at_least", "well", "how") or not listed):
        return "EXT"
    if head.upos == "NUM" and listed != "RHEM":
        return "EXT"
    if item.case in ("from", "since", "until"):
        is_time = listed == "TWHEN"
        return TIME_PREPOSITIONS[item.case] if is_time or item.case != "from" else "DIR1"
    opens_clause = head.is_verb and item.index == head.start
    if lemma in ("still", "yet", "further", "rather") and opens_clause:
        return "PREC"
    if lemma == "well":
        return "ATT" if opens_clause else "MANN"
    if listed == "LOC" and (head.is_in("placing") or head.is_in("moving")) and lemma != "online":
        return "DIR3"
    if listed == "DIR3" and head.lemma in ("be", "stay", "remain", "live"):
        return "LOC"
    if listed == "DIR3" and item.is_in("change") and any(c.is_amount for c in item.children):
        return "COMPL"
    return listed or ("RSTR" if head.is_nominal else "MANN")


def phrase_functor(head: Item, item: Item) -> str:
    """The functor of a noun phrase that modifies, with a preposition or without."""
    case = item.case
    if case and (idiom := ADVERBS.get(f"{case}_{item.lemma}")) and not item.first("nmod"):
        return idiom
    if not case:
        return _bare_phrase(head, item)
    if item.is_time and case not in ("about", "with", "of", "as", "because_of", "per"):
        return _time_phrase(item)
    if case in _PLACES and head.is_in("placing") and head.is_verb and not item.is_amount:
        return "DIR3"
    if case == "on" and item.lemma == "hand" and item.first("amod", "nummod"):
        return "PREC"
    if case == "in" and item.lemma in ("bid", "effort", "attempt") and item.first("acl"):
        return "AIM"
    if case in ("in", "with", "on") and item.is_in("manners"):
        return "MANN"
    if case == "in" and (item.is_in("topics") or item.is_verb):
        return "REG"
    if case in ("at", "for") and (item.is_amount or item.lemma in ("price", "rate")):
        return "EXT"
    if case == "for" and (item.is_in("purposes") or item.lemma.endswith(("tion", "ing"))):
        return "AIM"
    if case == "for" and item.lemma == "reason":
        return "CAUS"
    if case == "with" and item.is_in("instruments") and head.is_verb:
        return "MEANS"
    if case == "through" and not head.is_in("placing") and not head.is_in("moving"):
        return "MEANS"
    if case in ("across", "over") and head.is_in("moving"):
        return "DIR2"
    if case == "under" and item.lemma in ("law", "agreement", "plan", "term", "rule", "contract"):
        return "CRIT"
    if case == "on" and head.is_nominal and item.upos == "NOUN" and item.article != "the":
        return "REG"
    if case == "as" and head.upos in ("ADJ", "ADV"):
        return "CPR"
    if case == "to" and (
        head.upos == "ADJ" or (head.upos == "NOUN" and not head.is_in("journeys"))
    ):
        return "PAT-arg"
    return PREPOSITIONS.get(case) or PREPOSITIONS.get(case.rpartition("_")[2], "REG")


def _bare_phrase(head: Item, item: Item) -> str:
    if head.upos in ("ADJ", "ADV") and item.index < head.index:
        is_comparative = head.xpos in _COMPARATIVES or head.form in ("later", "earlier")
        return "DIFF" if is_comparative else "EXT"
    if item.is_time:
        words = {each.lemma for each in item.children}
        if words & {"every", "each"} or item.form == "times":
            return "THO"
        is_counted = item.first("nummod") and "one" not in words
        return "THL" if item.is_in("durations") and (is_counted or "all" in words) else "TWHEN"
    if item.form.endswith(("self", "selves")):
        return "COMPL"
    return "MANN" if item.is_in("manners") else "EXT"


def _time_phrase(item: Item) -> str:
    if item.case == "for" and item.lemma == "time" and item.article == "the":
        return "THO"
    if item.case == "for" and not (item.is_in("durations") and item.article != "the"):
        return "THL" if item.first("nummod") else "TWHEN"
    return TIME_PREPOSITIONS.get(item.case, "TWHEN")


def clause_functor(head: Item, item: Item) -> str:
    """The functor of an adverbial clause."""
    marker = item.case or item.mark
    if not marker:
        opener = next((each for each in item.having("advmod") if each.xpos == "WRB"), None)
        if opener:
            return SUBORDINATORS.get(opener.lemma, "MANN")
        if item.first(*SUBJECTS) and item.xpos not in ("VBG", "VBN"):
            return "COND" if item.has_auxiliary else "PAR"  # "had she known"
        return "TWHEN" if item.has_auxiliary and item.xpos == "VBN" else "COMPL"
    if marker == "to" and not item.is_infinitive and item.is_verb:
        return "PAT-arg"
    if marker == "as":
        if head.upos in ("ADJ", "ADV"):
            return "CPR"
        if not item.first(*SUBJECTS):
            return "CPR"
        return "CAUS" if item.lemma in ("be", "have") else "TWHEN"
    if marker == "for" and head.is_nominal:
        return "AIM"
    if marker == "if" and any(each.lemma == "even" for each in item.children):
        return "CNCS"
    if marker == "while" and not item.first(*SUBJECTS):
        return "TPAR"
    if marker == "since" and head.has_auxiliary and item.xpos == "VBD":
        return "TSIN"
    if item.is_infinitive and "whether" not in marker:
        return "PAT-arg" if head.upos == "ADJ" else "AIM"
    return SUBORDINATORS.get(marker) or SUBORDINATORS.get(marker.partition("_")[0], "REG")
