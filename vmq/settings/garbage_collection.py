"""Tunes Python's garbage collector for a command or a service."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def tune_garbage_collector() -> None:
    """At the default of 700, collection takes a quarter of the time of a start or a large pass.

    Those that Python makes as it exits take a sixth of a short command, and are of no use.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
