"""Compares what a release gave with what the present code gives, which may have more fields."""


def only_the_fields_of(old, new):
    """`new` without the fields that were added since `old`, for a comparison of the two."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: only_the_fields_of(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list):
        return [*map(only_the_fields_of, old, new), *new[len(old) :]]
    return new
