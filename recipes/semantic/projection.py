"""Project an analysis of the English Resource Grammar onto words, which gives a DM graph.

The method is that of Ivanova, Oepen, Øvrelid and Flickinger (2012). A *lexical* predication sits
on a word, a *relational* one becomes an edge between two of its arguments, and a *transparent*
one stands for one of its arguments.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from delphin import eds
from delphin.mrs import EP
from node_labels import described, is_prefix
from profiles import Analysis, Token

from twinarc.graph import Edge, Graph, Node

# The roles of an edge's head and dependent, and its label. ARG0 is the predication itself.
_RELATIONAL = {
    **{
        predicate: ("ARG2", "ARG1", label)
        for predicate, label in {
            "appos": "appos",
            "compound": "compound",
            "loc_nonsp": "loc",
            "measure": "measure",
            "of_p": "of",
            "parenthetical": "parenthetical",
            "poss": "poss",
            "subord": "subord",
            "temp_loc_x": "temp",
            "unspec_manner": "manner",
            "with_p": "instrument",
        }.items()
    },
    "discourse": ("ARG1", "ARG2", "discourse"),
    "implicit_conj": ("ARG1", "ARG2", "conj"),
    "plus": ("ARG2", "ARG3", "plus"),
    "times": ("ARG2", "ARG3", "times"),
}
_TRANSPARENT = {"nominalization": "ARG1", "eventuality": "ARG1", "unknown": "ARG"}
_FIRST_ROLE = {"neg": "neg", "part_of": "part"}
# Today's grammar has renamed the comparatives. DM's labels are their older names.
_COMPARATIVES = {
    **dict.fromkeys(["comp", "more_comp", "_more_x_comp"], "comp"),
    **dict.fromkeys(["comp_equal", "_as_x_comp"], "comp_equal"),
    **{f"_{w}_x_comp": f"comp_{w}" for w in ("less", "so", "too", "enough", "not+so", "not+too")},
}
# The grammar's own predicates that stand for a word, which may be written as several.
_WORDS = {
    *("named", "named_n", "card", "ord", "fraction", "dofm", "dofw", "mofy", "yofc", "year_range"),
    *("basic_numbered_hour", "numbered_hour", "minute", "season", "holiday", "era", "meas_np"),
    *("much-many_a", "little-few_a", "recip_pro", "greet", "polite", "excl", "quoted", "neg"),
    *("person", "thing", "reason", "generic_verb", "superl", *_COMPARATIVES),
}
# Those that a construction may bring instead, and that then span its whole phrase.
_WORDS_OR_PHRASES = {
    *("pron", "generic_entity", "part_of", "place_n", "time_n", "manner", "temp", "abstr_deg"),
    *("cop_id", "interval", "ellipsis", "ellipsis_ref", "ne_x"),
}
_AMOUNTS = ("much-many_a", "little-few_a")
_NUMERALS = ("card", "fraction", "times", "plus")
_PUNCTUATION = re.compile(r"""[-–—.,;:!?…()\[\]{}"'“”‘’`*|]+""")
_NUMBERED = re.compile(r"ARG\d")


@dataclass
class Predication:
    """``arguments`` maps roles to ids. ``words`` is empty unless it is lexical."""

    ep: EP
    arguments: dict[str, str]
    words: list[int] = field(default_factory=list)

    @property
    def relation(self) -> tuple[str, str, str] | None:
        # "But" at the start of a sentence joins nothing, and stays a word.
        if self.ep.predicate.endswith("_c") and {"ARG1", "ARG2"} <= self.arguments.keys():
            return "ARG1", "ARG2", self.ep.predicate
        return _RELATIONAL.get(self.ep.predicate)


def project(analysis: Analysis) -> Graph:
    structure = eds.from_mrs(analysis.mrs, predicate_modifiers=True)
    predications = {
        node.id: Predication(ep, dict(node.edges))
        for node, ep in zip(structure.nodes, analysis.mrs.rels, strict=True)
    }
    _place(list(predications.values()), analysis)
    _place_amounts(predications, analysis.tokens)
    top_id = _raise_conjunctions(predications, structure.top)
    projection = _Projection(predications)
    graph = Graph(analysis.id, "dm", analysis.text, edges=_well_formed(projection.edges()))
    top = projection.top(top_id)
    graph.tops = [] if top is None else [top]
    for word in sorted(graph.linked()):
        own = [each for each in predications.values() if word in each.words]
        words = max((each.words for each in own), key=len)
        label, properties = described([each.ep for each in own], words, word, analysis)
        graph.nodes.append(Node(word, [analysis.tokens[word].span], label, properties))
    return graph


def _place(predications: list[Predication], analysis: Analysis) -> None:
    """Give each lexical predication its words."""
    tokens = analysis.tokens
    for each in predications:
        name = each.ep.predicate
        if not each.relation and (name.startswith("_") or name in _WORDS):
            each.words = _covered(each.ep, tokens)
    multiword = [each.words for each in predications]
    for each in predications:
        implied = analysis.properties(each.ep).get("PT") == "zero"  # the "you" of a command
        if each.ep.predicate in _WORDS_OR_PHRASES and not implied:
            words = _covered(each.ep, tokens)
            each.words = words if len(words) == 1 or words in multiword else []
    for each in predications:
        if len(each.words) == 2 and re.fullmatch("n['’]?t|not", tokens[each.words[1]].form.lower()):
            each.words = each.words[1:] if each.ep.predicate == "neg" else each.words[:1]


def _place_amounts(predications: dict[str, Predication], tokens: list[Token]) -> None:
    """Tie an amount with no noun of its own, as in "has more to offer", to its sentence.

    Today's grammar gives it an entity that spans the whole phrase, and so is on no word.
    """
    for id, amount in list(predications.items()):
        entity_id = amount.arguments.get("ARG1")
        if amount.ep.predicate not in _AMOUNTS or not amount.words or entity_id is None:
            continue
        entity = predications[entity_id]
        if entity.words or entity.ep.predicate not in ("generic_entity", "part_of"):
            continue
        if not _modify_numeral(predications, id, tokens):
            entity.words = amount.words


def _modify_numeral(predications: dict[str, Predication], id: str, tokens: list[Token]) -> bool:
    """Make the "more than" of "more than 400 operators" one expression that modifies "400".

    So it is in the official graphs, where whatever takes the phrase points at "operators".
    Returns whether the amount ``id`` was of this kind.
    """
    amount = predications[id]
    words = [amount.words[-1], amount.words[-1] + 1]
    forms = [token.form.lower() for token in tokens[words[0] : words[1] + 1]]
    degree = _modifier(predications, id, ("more_comp", "comp"))
    counted = predications[degree].arguments.get("ARG2") if degree else None
    numeral = counted and _modifier(predications, counted, _NUMERALS)
    entity_id = amount.arguments["ARG1"]
    if not (degree and counted and numeral and forms[1:] == ["than"]):
        return False
    if predications[entity_id].arguments:  # "more than 3 of them" keeps its partitive
        return False
    ep = EP(f"_{forms[0]}+than_p", amount.ep.label, dict(amount.ep.args), lnk=amount.ep.lnk)
    predications[id] = Predication(ep, {"ARG1": numeral}, words)
    predications[degree].words = []
    moved = {degree: id, entity_id: counted}
    for each in predications.values():
        each.arguments = {role: moved.get(end, end) for role, end in each.arguments.items()}
    return True


def _modifier(predications: dict[str, Predication], id: str, names: tuple[str, ...]) -> str | None:
    """The first predication with one of these names whose ARG1 is ``id``."""
    for key, each in predications.items():
        if each.ep.predicate in names and each.arguments.get("ARG1") == id:
            return key
    return None


def _raise_conjunctions(predications: dict[str, Predication], top: str | None) -> str | None:
    """Put the "But" that opens a clause above the whole clause, as the official graphs do.

    Today's grammar leaves it beside any adverb that has scope over the verb. Returns the top.
    """
    opening = sorted(each.words[0] for each in predications.values() if each.words)[:1]
    embedded = {id for each in predications.values() for id in each.arguments.values()}
    for id, each in predications.items():
        joins_nothing = each.ep.predicate.endswith("_c") and each.arguments.keys() == {"ARG2"}
        is_first = each.words[:1] == opening and id not in embedded
        if top and joins_nothing and is_first and predications[top].ep.cfrom > each.ep.cfrom:
            each.arguments["ARG2"], top = top, id
    return top


def _covered(ep: EP, tokens: list[Token]) -> list[int]:
    inside = [i for i, t in enumerate(tokens) if t.source[0] < ep.cto and ep.cfrom < t.source[1]]
    return [i for i in inside if not _PUNCTUATION.fullmatch(tokens[i].form)] or inside[:1]


@dataclass
class _Projection:
    predications: dict[str, Predication]

    def word(self, id: str | None, seen: tuple[str, ...] = ()) -> int | None:
        """The word at which an edge into this predication ends."""
        if id is None or id in seen:
            return None
        each = self.predications[id]
        if each.words:
            return each.words[-1]
        roles = each.relation[:2] if each.relation else [_TRANSPARENT.get(each.ep.predicate, "")]
        if each.relation and roles[0] in each.arguments:
            roles = roles[:1]
        stands_for = next(filter(None, map(each.arguments.get, roles)), None)
        return self.word(stands_for, (*seen, id))

    def top(self, id: str | None) -> int | None:
        """In a fragment the top may be on no word. Then one that modifies it will do, or any."""
        modifiers = [key for key, p in self.predications.items() if id in p.arguments.values()]
        words = map(self.word, [id, *modifiers, *self.predications])
        return next((word for word in words if word is not None), None)

    def edges(self) -> Iterator[tuple[int | None, int | None, str]]:
        # Where predications share a word, the edges of its stem come first, and so are kept.
        for each in sorted(self.predications.values(), key=lambda p: is_prefix(p.ep)):
            ends = {role: self.word(id) for role, id in each.arguments.items()}
            if relation := each.relation:
                head, dependent, label = relation
                yield ends.get(head), ends.get(dependent), label
                if label in ("plus", "times"):  # the last numeral counts the noun
                    yield ends.get(dependent), ends.get("ARG1"), "ARG1"
            elif each.words:
                yield from _lexical_edges(each, ends)


def _lexical_edges(
    each: Predication, ends: dict[str, int | None]
) -> Iterator[tuple[int | None, int | None, str]]:
    *others, word = each.words
    yield from ((word, other, "mwe") for other in others)
    labels = {"ARG1": _FIRST_ROLE.get(each.ep.predicate, "ARG1")}
    if comparative := _COMPARATIVES.get(each.ep.predicate):
        if comparative == "comp_equal":  # in "as old as", the adjective is compared
            yield ends.get("ARG1"), ends.get("ARG2"), "than"
            return
        labels = {"ARG1": comparative, "ARG2": "than"}
    for role, end in ends.items():
        if role == "BV" or _NUMBERED.fullmatch(role):
            yield word, end, labels.get(role, role)


def _well_formed(found: Iterator[tuple[int | None, int | None, str]]) -> list[Edge]:
    """Drop an edge that lacks an end, doubles another, repeats a role or closes a cycle."""
    kept: list[Edge] = []

    def reaches(start: int, goal: int) -> bool:
        return start == goal or any(reaches(e.target, goal) for e in kept if e.source == start)

    for head, word, label in found:
        if head is None or word is None or reaches(word, head):
            continue
        role = label if _NUMBERED.fullmatch(label) else None
        if not any(e.source == head and (e.target == word or e.label == role) for e in kept):
            kept.append(Edge(head, word, label))
    return kept
