"""Dependency relations, as Universal Dependencies spells them."""


def universal(relation: str) -> str:
    """The relation without its subtype: ``nsubj`` for ``nsubj:pass``."""
    return relation.partition(":")[0]
