"""The checks of a sentence's tree and enhanced graph, and of which cells its rows may fill."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from twinarc.decode.constraints import first_cycle
from twinarc.evaluation.validation.rows import Row

_NOT_OF_RANGES = ("lemma", "upos", "xpos", "feats", "head", "deprel", "deps")
_SINGLE_IN_MISC = ("SpaceAfter", "Lang", "Translit", "LTranslit", "Gloss", "LId", "LDeriv", "Ref")


def tree_problems(words: Sequence[Row]) -> Iterator[tuple[Row, str]]:
    roots = [word for word in words if word.head == "0"]
    for word in roots[1:]:
        yield word, f"is a second root, after word {roots[0].id}."
    for word in words:
        is_root = word.deprel.lower().partition(":")[0] == "root"
        if is_root and word.head not in ("0", "_"):
            yield word, f"has the relation root, but its HEAD is {word.head}, not 0."
        if word.head == "0" and word.deprel != "_" and not is_root:
            yield word, f"has HEAD 0, but its relation is {word.deprel!r:.40}, not root."
    heads = [None if word.head == "_" else int(word.head) for word in words]
    while cycle := first_cycle(heads):
        path = " → ".join(map(str, [*cycle, cycle[0]]))
        yield words[cycle[0] - 1], f"is in a cycle of heads: {path:.80}."
        heads[cycle[0] - 1] = None


def missing_cells(words: Sequence[Row], cells: Sequence[str]) -> Iterator[tuple[Row, str]]:
    """One problem for all the words that leave any of these cells empty."""
    gaps = {word: [c.upper() for c in cells if getattr(word, c) == "_"] for word in words}
    if unfinished := [word for word in words if gaps[word]]:
        first, *others = unfinished
        more = f" Other words with empty cells: {len(others)}." if others else ""
        yield first, f"has no {' and no '.join(gaps[first])}.{more}"


def stray_cells(rows: Sequence[Row]) -> Iterator[tuple[Row, str]]:
    """Cells and items of MISC in a kind of row that may not have them."""
    range_end = 0
    for row in rows:
        if row.is_range:
            range_end = int(row.id.partition("-")[2])
        for cell in () if row.is_word else _NOT_OF_RANGES if row.is_range else ("head", "deprel"):
            if (value := getattr(row, cell)) != "_" and (cell, value) != ("feats", "Typo=Yes"):
                yield row, f"has {cell.upper()} {value!r:.40}, which only a word may. Write _."
        if row.misc != "_":
            is_token = row.is_range or (row.is_word and int(row.id) > range_end)
            yield from ((row, message) for message in _misc_problems(row.misc, is_token))


def _misc_problems(misc: str, is_token: bool) -> Iterator[str]:
    items = misc.split("|")
    names = [item.partition("=")[0] for item in items]
    for name in _SINGLE_IN_MISC:
        if names.count(name) > 1:
            yield f"has {name} twice in MISC."
    for item in items:
        if item == "SpaceAfter=No":
            if not is_token:
                yield "has SpaceAfter=No, which belongs in the row of a token of the text."
        elif item.startswith("SpaceAfter=") or "NoSpaceAfter=Yes" in item:
            yield f"has {item!r:.40}. Write SpaceAfter=No, or nothing where a space follows."


def graph_problems(nodes: Sequence[Row], *, partial: bool) -> Iterator[tuple[Row, str]]:
    """The faults of DEPS, among words and empty nodes."""
    if all(node.is_word and node.deps == "_" for node in nodes):
        return
    places = {id: place for place, id in enumerate(["0", *(node.id for node in nodes)])}
    faulty = [(node, fault) for node in nodes if (fault := _deps_problem(node, places))]
    yield from faulty
    if faulty or partial:
        return
    dependents: dict[str, list[str]] = {}
    for node in nodes:
        for head, _ in node.edges:
            dependents.setdefault(head, []).append(node.id)
    reached = ["0"]
    for id in reached:
        reached += dependents.pop(id, ())
    apart = places.keys() - reached
    if first := next((node for node in nodes if node.id in apart), None):
        yield first, f"has no path from the root in DEPS. Nodes without one: {len(apart)}."


def _deps_problem(node: Row, places: dict[str, int]) -> str | None:
    edges = node.edges
    for head, label in edges:
        if not label:
            return f"has DEPS {node.deps!r:.60}, which is not of the form 2:nsubj|4:obj."
        if head == node.id or head not in places:
            return f"has the head {head!r:.40} in DEPS, which is not another node of the sentence."
    in_order = sorted(set(edges), key=lambda edge: (places[edge[0]], edge[1]))
    if edges != in_order:
        deps = "|".join(map(":".join, in_order))
        return f"has DEPS that repeat, or are not sorted by head and relation. Write {deps:.200}."
    return None
