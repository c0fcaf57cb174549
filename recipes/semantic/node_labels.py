"""The lemma, tag and frame of a DM node, from the predications that sit on its word."""

from __future__ import annotations

import re
from collections.abc import Sequence

from delphin import predicate as predicates
from delphin.mrs import EP
from profiles import Analysis

from twinarc.tasks.graphs.node_lemmas import CONTRACTED
from twinarc.tasks.quotes import lookup_form

_NAMES = ("named", "named_n", "dofw", "mofy", "holiday", "era")
_DEGREES = ("comp", "more_comp", "superl", "comp_equal")
# Frames that the official graphs spell otherwise than the rule would.
_FRAMES = {
    "card": "card:i-i-c",
    "ord": "ord:i-i-c",
    "basic_numbered_hour": "numbered_hour:i-u-u-c",
    "generic_entity": "x:x",
    "part_of": "part_of:x-i",
    "much-many_a": "much-many_a:i-p",
    "little-few_a": "little-few_a:i-p",
    "_of_p": "p:e-x-i",
    **dict.fromkeys(["comp", "more_comp", "comp_equal"], "comp:e-u-u"),
}
_UNKNOWN_POS = {"n": "n", "v": "v", "j": "a", "r": "a"}
_INFLECTED = ("NNS", "NNPS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS")


def is_prefix(ep: EP) -> bool:
    """Whether this is the "re-" of "rewrite", or its like."""
    return "-_" in ep.predicate and ep.predicate.startswith("_")


def described(
    eps: Sequence[EP], words: Sequence[int], word: int, analysis: Analysis
) -> tuple[str | None, dict[str, str]]:
    """A node's label and properties. An inflected word that the grammar lacks has no label."""
    main, token = min(eps, key=_rank), analysis.tokens[word]
    stem, pos, sense = _split(main)
    tag = _tag(token.form, token.tag, pos, analysis.properties(main))
    frame = "q:i-h-h" if tag == "PRP$" else _frame(main, pos, sense)
    forms = [analysis.tokens[index].form for index in words]
    label: str | None
    if main.predicate in _NAMES or forms == ["I"]:
        label = "+".join(forms)
    elif len(forms) > 1:
        label = "+".join(forms).lower()
    elif label := CONTRACTED.get((lookup_form(token.form), frame.partition(":")[0])):
        tag = "RB" if label == "not" else "MD"
    elif main.predicate.endswith("_u_unknown") and tag in _INFLECTED:
        label = None
    else:
        label = _lemma(token.form.lower(), stem, pos, tag, eps)
    return label, {"pos": tag, "frame": frame}


def _rank(ep: EP) -> tuple[bool, int, int]:
    """Which predication describes a word that has several: its last stem, if it has one."""
    if ep.is_quantifier() or ep.predicate in _DEGREES:
        return is_prefix(ep), 2, -ep.cto
    placeholder = ep.predicate == "generic_entity"
    return is_prefix(ep), int(placeholder), -ep.cto


def _split(ep: EP) -> tuple[str, str | None, str | None]:
    """The stem, part of speech and sense. The grammar's own predicates have only a name."""
    if not ep.predicate.startswith("_"):
        return ep.predicate, None, None
    if unknown := re.fullmatch(r"_(.*)/(\w)\w*_u_unknown", ep.predicate):
        return unknown[1], _UNKNOWN_POS.get(unknown[2], "n"), None
    try:
        return predicates.split(ep.predicate)
    except predicates.PredicateError:
        return ep.predicate, "n", None


def _tag(form: str, guessed: str, pos: str | None, properties: dict[str, str]) -> str:
    """The tagger's guess, unless it contradicts the analysis, which a person chose."""
    form = form.lower()
    if not form[0].isalpha():
        return guessed if guessed != "." else ":"
    if pos == "n" and guessed.startswith(("VB", "JJ", "RB")):
        return "NNS" if properties.get("NUM") == "pl" else "NN"
    if pos == "v" and guessed.startswith(("NN", "JJ", "RB", "IN")):
        tense = properties.get("TENSE")
        if form.endswith("ing") and tense != "past":
            return "VBG"
        if tense == "pres" and not form.endswith("ed"):
            return "VBZ" if form.endswith("s") and not form.endswith("ss") else "VBP"
        return "VBD" if tense == "past" else "VBN" if form.endswith(("ed", "en")) else "VB"
    return "JJ" if pos == "a" and guessed in ("NN", "VB", "VBP") else guessed


def _lemma(form: str, stem: str, pos: str | None, tag: str, eps: Sequence[EP]) -> str:
    """The stem of an inflected form. Other stems stray: "gently" has "gentle", "%" "percent"."""
    graded = pos == "a" and tag[-1] in "RS" and any(ep.predicate in _DEGREES for ep in eps)
    if not (stem == "be" or graded or (pos in ("n", "v") and tag in _INFLECTED)):
        return form
    if "+" in stem or not form[-1].isalpha():
        return form
    before, hyphen, last = form.rpartition("-")
    if hyphen and "-" not in stem:  # "key-words" is a plural, but "web-based" is no verb
        return f"{before}-{stem}" if pos == "n" or any(map(is_prefix, eps)) else form
    prefix = "".join(_split(ep)[0].rstrip("-") for ep in eps if is_prefix(ep))
    if pos == "n" and not prefix and last[:1] != stem[:1]:  # "TVs", "bikes" for "bicycle"
        return form.removesuffix("s")
    return prefix + stem


def _frame(ep: EP, pos: str | None, sense: str | None) -> str:
    """The part of speech and sense, and then the kind of each argument, as in ``v_to:e-i-p``."""
    if ep.predicate in _FRAMES:
        return _FRAMES[ep.predicate]
    if ep.is_quantifier():
        return "q_dem:i-h-h" if sense == "dem" else "q:i-h-h"
    if pos == "c":
        return "c:i-i-i"
    if sense == "comp":
        return "comp:e-u-u"
    kinds = [ep.args[role][0] for role in sorted(ep.args) if re.fullmatch(r"ARG[1-9]", role)]
    if pos == "n":
        kinds = [kind for kind in kinds if kind in "xh"]  # only those that the sentence fills
    kinds = [kind if kind == "h" else _general(pos, n, kind) for n, kind in enumerate(kinds, 1)]
    own = "x" if pos == "n" or (pos is None and ep.type == "x") else "e"
    named = sense and not sense.isdigit() and pos in ("n", "v", "a")
    name = f"{pos}_{sense}" if named else pos or ep.predicate
    return f"{name}:{'-'.join([own, *kinds, *['c'] * bool(ep.carg)])}"


def _general(pos: str | None, number: int, kind: str) -> str:
    """A frame tells what an argument may be, which is wider than what it is in one sentence."""
    if number == 1 and pos in ("p", "x"):
        return "u"
    if number == 1 and pos == "a":
        return "e" if kind == "e" else "p"
    return "p" if pos == "v" and number == 2 else "i"
