"""The role of a modifier, such as time or place, from its preposition and its head word."""

from __future__ import annotations

import re

from twinarc.phrases.tree import TreeIndex, has, is_a, key
from twinarc.phrases.triple import Role
from twinarc.words import Word

PERSON, ORGANISATION, PLACE = "PER", "ORG", "LOC"


def _by_word(words: dict[Role, str]) -> dict[str, Role]:
    """Turn lists of words into a mapping. In a list, ``+`` joins the words of one expression."""
    return {word.replace("+", " "): role for role, own in words.items() for word in own.split()}


_CONJUNCTIONS = _by_word(
    {
        "time": "when whenever while whilst after before until till once as+soon+as upon",
        "place": "where wherever",
        "manner": "by as+if as+though like",
        "cause": "because since given because+of due+to",
        "purpose": "to so in+order+to so+as+to so+that in+order+that",
        "condition": "if unless provided provided+that providing providing+that assuming "
        "assuming+that supposing as+long+as so+long+as in+case only+if",
        "concession": "although though despite whereas even+if even+though",
    }
)
_PREPOSITIONS = _by_word(
    {
        "time": "after before during until till since prior+to following as+of",
        "cause": "because+of due+to owing+to thanks+to",
        "concession": "despite in+spite+of notwithstanding regardless+of",
    }
)
_ADVERBS = _by_word(
    {
        "time": "now then today yesterday tomorrow tonight soon already still again always often "
        "sometimes usually rarely seldom once twice early earlier late later ago recently lately "
        "currently previously formerly eventually finally immediately initially originally "
        "afterwards afterward forever overnight daily weekly monthly yearly annually frequently "
        "occasionally regularly subsequently shortly briefly temporarily before yet ever",
        "place": "here there home abroad overseas upstairs downstairs outside inside indoors "
        "outdoors nearby everywhere somewhere anywhere nowhere elsewhere away north south east "
        "west ashore worldwide locally",
        "manner": "well fast hard together alone aloud",
        "other": "only really actually probably possibly certainly definitely apparently simply "
        "obviously clearly unfortunately fortunately hopefully honestly basically generally "
        "nearly hardly barely mostly mainly largely especially particularly additionally highly "
        "absolutely totally reportedly allegedly likely merely surely ultimately typically truly",
    }
)
_TIMES = frozenset(
    "second minute hour day night week weekend weekday fortnight month quarter year decade century "
    "morning afternoon evening noon midday midnight dawn dusk sunrise sunset today tomorrow "
    "yesterday tonight spring summer autumn fall winter season time moment period era date future "
    "past while deadline age childhood christmas easter o'clock am pm a.m p.m bc monday "
    "tuesday wednesday thursday friday saturday sunday january february march april may june july "
    "august september october november december jan feb mar apr jun jul aug sep sept oct "
    "nov dec".split()
)
_HOURS = frozenset("one two three four five six seven eight nine ten eleven twelve".split())
_PARTS = frozenset("start beginning middle end rest half part most much course".split())
_DATE = re.compile(r"(1[0-9]{3}|20[0-9]{2})(s|[-–][0-9-]+)?|[0-9]{1,2}(:[0-9]{2}|[ap]m)[apm]*")
_NOT_OF_TIME = frozenset("with without about like as than of against including".split())
_SPATIAL = frozenset(
    "in on at into onto near under underneath beneath below above behind beside between among "
    "across along around through throughout inside outside within off over past toward towards "
    "opposite atop up down".split()
) | {"next to", "out of", "close to"}
_BESIDE = ("near", "behind", "beside", "next to", "opposite")
_MOTIONS = frozenset(
    "go come move travel return fly drive walk run ride sail swim climb jump fall flee escape "
    "migrate emigrate relocate retreat withdraw head arrive depart leave rush commute get take "
    "bring carry transfer ship deliver send import export deport spread remove admit".split()
)
# After these verbs the preposition marks an argument, and says nothing of place.
_GOVERNED = frozenset(
    tuple(pair.split("+"))
    for pair in "depend+on rely+on focus+on concentrate+on insist+on base+on count+on agree+on "
    "comment+on decide+on spend+on work+on call+on vote+on look+at laugh+at stare+at aim+at "
    "smile+at believe+in result+in invest+in participate+in engage+in succeed+in specialize+in "
    "specialise+in involve+in turn+into divide+into look+into translate+into lose+to".split()
)
_SET_PHRASES: dict[tuple[str | None, str], Role] = {
    **dict.fromkeys([("in", "manner"), ("in", "way"), ("in", "fashion")], "manner"),
    **dict.fromkeys([("on", "suspicion"), ("as", "result")], "cause"),
    **dict.fromkeys([("in", "event"), ("on", "condition")], "condition"),
    ("for", "purpose"): "purpose",
}
_SUFFERING = ("die", "perish")
_ABSTRACT_ENDINGS = ("tion", "sion", "ment", "ity", "ness", "ance", "ence", "ism", "ship", "ing")
_ABSTRACT = frozenset(
    "fact case way order response return turn cost price rate speed risk charge percent % term "
    "basis behalf purpose effort attempt love trouble life mind law rule form example detail "
    "favor favour part level process control pressure effect interest view use role matter issue "
    "topic subject scale total average place history policy force deal end wake light license "
    "licence contract act clause stock sale board hold context language "
    "promise particular general common".split()
)
_PLACES = frozenset(
    "station location junction mansion apartment department basement pavement parliament city "
    "university facility community entrance residence conference ship township building ceiling "
    "ring wing meeting wedding section town village country house home room office school "
    "airport hotel restaurant street park beach kitchen".split()
)


def clause_role(conjunction: str | None) -> Role:
    words = conjunction or ""
    return _CONJUNCTIONS.get(words) or _CONJUNCTIONS.get(words.rpartition(" ")[2], "other")


def adverb_role(adverb: Word) -> Role:
    form = adverb.form.lower()
    return _ADVERBS.get(form, "manner" if form.endswith("ly") else "other")


def nominal_role(tree: TreeIndex, noun: Word, preposition: str | None, verb: Word) -> Role:
    """The role of a noun, with or without a preposition, that modifies ``verb``."""
    if preposition in _PREPOSITIONS:
        return _PREPOSITIONS[preposition]
    label = None if is_time(tree, noun) else tree.entity_label(noun)
    if role := _entity_role(label, preposition, verb):
        return role
    if is_time(tree, noun) or _is_hour(tree, noun, preposition):
        is_argument = preposition in _NOT_OF_TIME or (verb.upos == "ADJ" and preposition == "to")
        return "other" if is_argument else "time"
    if (preposition, key(noun)) in _SET_PHRASES:
        return _SET_PHRASES[preposition, key(noun)]
    if key(verb) in _SUFFERING and preposition in ("of", "from") and noun.upos == "NOUN":
        return "cause"
    if (key(verb), preposition) in _GOVERNED or not _can_be_place(noun):
        return "other"
    is_path = preposition in ("to", "from") and (key(verb) in _MOTIONS or key(noun) in _PLACES)
    return "place" if is_path or preposition in _SPATIAL else "other"


def _entity_role(label: str | None, preposition: str | None, verb: Word) -> Role | None:
    """The role that an entity's type decides, if it does."""
    if label == PLACE:
        is_goal = preposition == "for" and key(verb) in _MOTIONS | {"leave"}
        is_governed = preposition != "in" and (key(verb), preposition) in _GOVERNED
        is_spatial = preposition in _SPATIAL or preposition in (None, "to", "from", "via")
        return "place" if is_goal or (is_spatial and not is_governed) else "other"
    if label == PERSON and preposition not in _BESIDE:
        return "other"
    return None


def _is_hour(tree: TreeIndex, noun: Word, preposition: str | None) -> bool:
    """As in "at six"."""
    is_bare = not tree.children(noun, "nmod", "compound", "det")
    return preposition == "at" and noun.upos == "NUM" and key(noun) in _HOURS and is_bare


def is_place(tree: TreeIndex, noun: Word) -> bool:
    """Whether a noun is the name of a place, or a common word for one."""
    return tree.entity_label(noun) == PLACE or (noun.upos == "NOUN" and key(noun) in _PLACES)


def is_time(tree: TreeIndex, noun: Word) -> bool:
    """Whether a noun names a time: "Monday", "1867", "3 May", "the end of the year"."""
    # A lone "Friday" that is marked as a name is more often the model's mistake.
    is_name = tree.entity_label(noun) in (PERSON, ORGANISATION, PLACE)
    if is_name and len(tree.entity_ids(noun)) > 1:  # such as "Fox News Sunday"
        return False
    if is_a(noun, "obl:tmod", "nmod:tmod") or _names_time(noun):
        return True
    if noun.upos == "NUM" or key(noun) in _PARTS or has(noun, "NumType", "Ord"):
        return any(map(_names_time, tree.children(noun, "nmod", "compound", "flat")))
    return False


def _names_time(word: Word) -> bool:
    return key(word).rstrip(".") in _TIMES or word.form == "AD" or bool(_DATE.fullmatch(key(word)))


def _can_be_place(noun: Word) -> bool:
    if noun.upos != "NOUN":
        return noun.upos == "PROPN" or _ADVERBS.get(key(noun)) == "place"
    lemma = key(noun)
    is_abstract = lemma in _ABSTRACT or lemma.endswith(_ABSTRACT_ENDINGS)
    return not is_abstract or lemma in _PLACES
