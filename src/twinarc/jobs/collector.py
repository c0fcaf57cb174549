"""Keeping Python's cycle collector out of the way, in a process that is twinarc's own."""

import gc

_OBJECTS_IN_A_SHARD = 100_000  # with room to spare


def collect_rarely() -> None:
    """Stop the collector from walking every module, and each shard's thousands of words."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_IN_A_SHARD, 2, 2)


def exempt_loaded_model() -> None:
    """Keep it from walking a model's dictionary too, but only where it collects rarely."""
    if gc.get_threshold()[0] == _OBJECTS_IN_A_SHARD:
        gc.freeze()
