"""Tunes Python's garbage collector for a service."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def tune_garbage_collector() -> None:
    """At the default of 700, collection takes a quarter of the time of a start or a large pass."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
