"""The frameworks of semantic graphs. Each is declared here once, and all other code asks."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

SEMANTIC_MODEL = "en-semantic"


@dataclass(frozen=True, kw_only=True, eq=False)
class GraphKind:
    """What a graph's nodes are, and so how it is learned, scored, written and drawn.

    ``flavor`` is MRP's number for it, and ``task`` the tag of the task that learns it. ``metrics``
    are the unlabelled and the labelled one. ``formats`` are those that hold no other kind.
    """

    flavor: int
    task: Literal["bilexical", "ucca"] | None = None
    metrics: tuple[str, str] = ("unlabelled", "labelled")
    formats: tuple[Literal["sdp", "sdp2014", "ucca-xml"], ...] = ()
    drawing: Literal["arcs", "units"] | None = None


# Each node is a word.
WORDS = GraphKind(
    flavor=0, task="bilexical", metrics=("UF", "LF"), formats=("sdp", "sdp2014"), drawing="arcs"
)
# Nodes are nested units, whose leaves cover every word.
UNITS = GraphKind(
    flavor=1,
    task="ucca",
    metrics=("UCCA-unlabelled", "UCCA"),
    formats=("ucca-xml",),
    drawing="units",
)
# Nodes lie on any stretch of text, as in EDS, or on none, as in AMR. These are only read.
SPANS = GraphKind(flavor=1, drawing="units")
CONCEPTS = GraphKind(flavor=2)


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What makes a graph over words well formed, beside having no cycle and a top.

    No word gives a label of ``single_roles`` twice, nor gets more than one of the ``single_links``
    in all. ``members`` are the labels from a conjunction to its conjuncts. With those, each
    conjunct of the top is a top; without, there is only one.
    """

    single_roles: re.Pattern[str] | None = None
    single_links: re.Pattern[str] | None = None
    members: re.Pattern[str] | None = None


@dataclass(frozen=True, kw_only=True)
class NodeLemmas:
    """How a framework spells its nodes' lemmas.

    ``word_class`` is the property that tells nouns, verbs and adjectives apart. ``pronoun`` is the
    lemma of all personal pronouns. With ``particles``, a verb's lemma ends in its particle, as in
    ``give_up``. Words that an edge labelled ``expression`` joins share one, as in ``at+last``.
    """

    word_class: Literal["frame", "pos"]
    pronoun: str | None = None
    particles: bool = False
    expression: str | None = None


@dataclass(frozen=True, kw_only=True)
class Framework:
    """A framework of semantic graphs.

    ``model`` is the bundled model that predicts it, or else ``licensor`` says who holds its data.
    ``own_labels`` are edge labels that give it away in a file that does not name it. With no
    ``rules``, a graph over words keeps every edge and top that scores above zero. A
    ``preferred`` one is written where several fit a format of their kind, and none is named.
    """

    name: str
    kind: GraphKind
    model: str | None = None
    licensor: str | None = None
    preferred: bool = False
    own_labels: re.Pattern[str] | None = None
    rules: Rules | None = None
    lemmas: NodeLemmas | None = None


DM = Framework(
    name="dm",
    kind=WORDS,
    model=SEMANTIC_MODEL,
    preferred=True,
    own_labels=re.compile(r"ARG\d|BV|compound|poss"),
    rules=Rules(single_roles=re.compile(r"ARG\d|BV|neg"), single_links=re.compile(r"_.+_c|conj")),
    lemmas=NodeLemmas(word_class="frame", expression="mwe"),
)
PAS = Framework(
    name="pas", kind=WORDS, licensor="the LDC", own_labels=re.compile(r"[a-z]+_(ARG\d|MOD)")
)
PSD = Framework(
    name="psd",
    kind=WORDS,
    model=SEMANTIC_MODEL,
    own_labels=re.compile(r"[A-Z]+-arg|[A-Z]+\.member|RSTR|APP"),
    rules=Rules(members=re.compile(r"[A-Z]+\.member")),
    lemmas=NodeLemmas(word_class="pos", pronoun="#PersPron", particles=True),
)
UCCA = Framework(name="ucca", kind=UNITS, model=SEMANTIC_MODEL)

FRAMEWORKS = {each.name: each for each in (DM, PAS, PSD, UCCA)}
_KINDS_BY_FLAVOR = {each.flavor: each for each in (WORDS, SPANS, CONCEPTS)}


def framework_named(name: str, flavor: int = 0) -> Framework:
    """The declared framework or, for any other name, a bare one of the kind that MRP gives it."""
    return FRAMEWORKS.get(name) or Framework(name=name, kind=_KINDS_BY_FLAVOR.get(flavor, CONCEPTS))


def graph_for_format(frameworks: Mapping[str, str], output: str) -> str | None:
    """The name of the graph to write in a format of one kind, if the choice is clear.

    ``frameworks`` has each graph's framework, by the graph's name.
    """
    records = {name: framework_named(framework) for name, framework in frameworks.items()}
    fitting = [name for name, record in records.items() if output in record.kind.formats]
    chosen = [name for name in fitting if records[name].preferred] or fitting
    return chosen[0] if len(chosen) == 1 else None


def bundled_frameworks(conjunction: str) -> str:
    """Those that a bundled model predicts, for a message: "dm or ucca"."""
    *others, last = (name for name, each in FRAMEWORKS.items() if each.model)
    return f"{', '.join(others)} {conjunction} {last}"
