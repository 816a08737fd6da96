"""Reads a small file that a person named."""

import io
from pathlib import Path

from vmq.model.errors import Invalid
from vmq.model.units import MIB, format_size

MAX_FILE_MIB = 4


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_MIB * MIB + 1)
    except OSError as error:
        raise Invalid(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_MIB * MIB:
        raise Invalid(f"{path} is too large; the limit is {format_size(MAX_FILE_MIB)}")
    return data


def as_text(path: Path, data: bytes) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise Invalid(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_text(path: Path) -> str:
    return as_text(path, read_bytes(path))
