"""A second look at a transaction's database."""

from copy import copy


def without_cache(tx):
    """The same transaction, as a process that has just started would have it."""
    fresh = copy(tx)
    fresh._cache, fresh._shared_cache = {}, {}
    return fresh
