"""Words an error for a report."""

_MAX_CHARS = 500


def describe(error: Exception) -> str:
    text = str(error)
    if isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(text.split())[:_MAX_CHARS]
