"""Reads a file that a person named."""

from pathlib import Path

from vmq.model.errors import Invalid
from vmq.model.ssh_keys import public_keys
from vmq.model.texts import MAX_FILE_MIB, as_text
from vmq.model.units import MIB, format_size


def read_bytes(path: Path, max_mib: int = MAX_FILE_MIB) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_mib * MIB + 1)
    except OSError as error:
        raise Invalid(f"cannot read {path}: {error.strerror}") from None
    if len(data) > max_mib * MIB:
        raise Invalid(f"{path} is too large; the limit is {format_size(max_mib)}")
    return data


def read_text(path: Path, max_mib: int = MAX_FILE_MIB) -> str:
    return as_text(path, read_bytes(path, max_mib))


def read_public_keys(paths: tuple[Path, ...]) -> tuple[str, ...]:
    keys: list[str] = []
    for path in paths:
        text = read_text(path)
        try:
            keys += public_keys(text)
        except Invalid as error:
            raise Invalid(f"{path}: {error}") from None
    return tuple(keys)
