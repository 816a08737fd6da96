"""A `vmq up` home as files of text, in which a database `NAME.db` is `NAME.db.sql`."""

import shutil
from pathlib import Path

from tests.integration.store.released import dumps

HOMES = Path(__file__).parent / "released"
IMAGE = b"A raw image that boots nothing.".ljust(512, b"\0")
_FILES = ("*.json", "*.toml", "control/images/*", "control/output/*/*/*")
_DATABASES = ("control/vmq.db", "hosts/*/state/ledger.db")
_MAX_FILE_BYTES = 64 * 1024
"""This leaves out the image `tick`, which the API writes anew."""


def save(home, folder):
    for path in (path for pattern in (*_FILES, *_DATABASES) for path in home.glob(pattern)):
        copy = folder / path.relative_to(home)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".db":
            copy.with_suffix(".db.sql").write_text(dumps.dump(path))
        elif path.stat().st_size <= _MAX_FILE_BYTES:
            shutil.copyfile(path, copy)


def restore(folder, home):
    shutil.copytree(folder, home)
    for path in list(home.rglob("*.db.sql")):
        dumps.load(path.read_text(), f"sqlite:///{path.with_suffix('')}")
        path.unlink()
