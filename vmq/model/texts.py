"""The text in a file that a person saved."""

import io
from pathlib import Path

from vmq.model.errors import Invalid

MAX_FILE_MIB = 4


def as_text(path: Path | str, data: bytes) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise Invalid(f"{path} is not UTF-8 text; save it as UTF-8") from None
