"""Reads a small text file that a person named."""

from pathlib import Path

from vmq.model.errors import Invalid
from vmq.model.units import MIB, format_size

MAX_FILE_MIB = 4


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_MIB * MIB + 1)
    except OSError as error:
        raise Invalid(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise Invalid(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if len(text) > MAX_FILE_MIB * MIB:
        raise Invalid(f"{path} is too large; the limit is {format_size(MAX_FILE_MIB)}")
    return text
