"""Reads CSV that a spreadsheet saved, and escapes text that one would take for a formula."""

import csv
import io
from collections.abc import Iterator

from vmq.model.errors import BadLine

SEPARATORS = ",;\t|"
HEADER_LINES = 50
"""How far down the header may be, under a title."""
_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row, stripped, with the line on which the row ends."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise BadLine(reader.line_num, str(error)) from None


def guard(text: str) -> str:
    """Keep a spreadsheet from taking the text for a formula."""
    return f"'{text}" if text.startswith(_FORMULA_SIGNS) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_SIGNS) else text
