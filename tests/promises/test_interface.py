from pathlib import Path

from support.interface import interface

PINNED = set(Path(__file__).with_name("interface.txt").read_text().splitlines())


def test_nothing_released_is_gone():
    assert sorted(PINNED - set(interface())) == []


def test_everything_public_is_pinned():
    """Add new lines to interface.txt, and never take one out."""
    assert sorted(set(interface()) - PINNED) == []
