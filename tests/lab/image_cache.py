"""Guest images are built once for each recipe, and kept under `.cache/` in the checkout."""

import fcntl
import hashlib
import tempfile
from pathlib import Path

_CACHE = Path(__file__).parents[2] / ".cache" / "guests"


def cached(name, recipe, build):
    """Return the file that `build(target, scratch)` makes from `recipe`, its files and strings.

    Of the processes that ask at once, one builds and the others wait for it.
    """
    digest = hashlib.sha256()
    for part in recipe:
        digest.update(part.read_bytes() if isinstance(part, Path) else part.encode())
    path = _CACHE / f"{digest.hexdigest()[:16]}-{name}"
    _CACHE.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=_CACHE) as scratch:
                target = Path(scratch, name)
                build(target, Path(scratch))
                target.rename(path)
    return path
