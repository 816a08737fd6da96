"""Splits the output of Slurm's `sacct` into fields, whether it is parsable or in columns."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from vmq.model.errors import BadLine
from vmq.model.spreadsheets import HEADER_LINES

_JOB_IDS = {"jobid", "jobidraw"}
_OTHER_FIELDS = {"submit", "start", "end", "elapsed", "elapsedraw", "state", "jobname"}
_RULER = re.compile(r"\s*-+( +-+)+\s*")
_DELIMITER = re.compile(r'[^\w" ]+')
_FREE_TEXT = {"jobname", "comment", "admincomment", "constraints", "submitline", "workdir"}
_LISTS = {"alloctres", "reqtres", "nodelist", "partition", "flags"}
"""These hold commas."""


@dataclass(frozen=True)
class Header:
    line: int
    names: Sequence[str]
    """In lower case."""
    delimiter: str = ""
    ends: Sequence[int] = ()
    """Where each column ends, if there is no delimiter."""


def find_header(text: str) -> Header | None:
    """A title, or the command that was typed, may stand above it."""
    lines = text[:100_000].split("\n")[:HEADER_LINES]
    for number, content in enumerate(lines, 1):
        below = next(filter(str.strip, lines[number:]), "")
        if _RULER.fullmatch(below):
            delimiter, ends = "", [dashes.end() for dashes in re.finditer("-+", below)]
            names = _cut(content, ends)
        elif mark := _DELIMITER.search(content):
            # Empty cells may come first in a spreadsheet's row, and repeat its separator.
            delimiter, ends = mark[0][0] if mark[0][0] in ",;\t" else mark[0], []
            names = content.split(delimiter)
        else:
            continue
        names = [re.sub(r'[\s"_]', "", name.lower()) for name in names]
        if _JOB_IDS & {*names} and _OTHER_FIELDS & {*names} and "run" not in names:
            return Header(number, names, delimiter, ends)
    return None


def records(text: str, header: Header, needed: set[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each line's number and fields. Exports that were joined repeat the header."""
    lines = text.split("\n")
    heading = lines[header.line - 1].strip()
    numbered = enumerate(lines[header.line :], header.line + 1)
    for line, content in numbered:
        is_blank = not content.strip(f'"- \t{header.delimiter}')
        if is_blank or content.strip() == heading or content.startswith("#"):
            continue
        if not header.delimiter:
            cells = _cut(content, header.ends)
        elif header.delimiter not in content and header.names[-1] in _FREE_TEXT:
            continue  # the rest of the last record's text
        else:
            cells = _continued(_split(content, header, needed), header, numbered)
        if len(cells) != len(header.names):
            raise BadLine(
                line,
                f"there are {len(cells)} fields, and {len(header.names)} in the header; "
                "if a field holds the delimiter, export with another --delimiter",
            )
        yield line, dict(zip(header.names, map(str.strip, cells), strict=True))


def _cut(content: str, ends: Sequence[int]) -> list[str]:
    """A number or a span that is wider than its column pushes the rest to the right."""
    data = content.encode()  # sacct pads to a number of bytes
    cells, start, shift = [], 0, 0
    for end in ends:
        while data[end + shift : end + shift + 1].strip():
            shift += 1
        cells.append(data[start : end + shift].decode(errors="replace"))
        start = end + shift
    return cells


def _split(content: str, header: Header, needed: set[str]) -> list[str]:
    """sacct quotes nothing, so a quotation mark counts only if it reads like a spreadsheet's."""
    names, delimiter = header.names, header.delimiter
    if '"' in content and len(delimiter) == 1:
        with suppress(csv.Error):
            cells = next(csv.reader([content], delimiter=delimiter, skipinitialspace=True))
            if len(cells) == len(names):
                return cells
    cells = content.split(delimiter)
    if len(cells) < len(names) and not any(names[len(cells) :]):
        return cells + [""] * (len(names) - len(cells))
    return _rejoined(cells, header, needed) if len(cells) > len(names) else cells


def _continued(cells: list[str], header: Header, lines: Iterator[tuple[int, str]]) -> list[str]:
    """A comment or a command may hold line breaks. Only its first line is kept."""
    while len(cells) < len(header.names) and header.names[len(cells) - 1] in _FREE_TEXT:
        if (following := next(lines, None)) is None:
            break
        cells += following[1].split(header.delimiter)[1:]
    return cells


def _rejoined(cells: list[str], header: Header, needed: set[str]) -> list[str]:
    """Give the extra cells to the field that can hold the delimiter, if no doubt matters."""
    names, extra = header.names, len(cells) - len(header.names)
    suspects = _FREE_TEXT | _LISTS if header.delimiter == "," else _FREE_TEXT
    places = [index for index, name in enumerate(names) if name in suspects]
    if not places or (len(places) > 1 and needed & {*names[places[0] : places[-1] + 1]}):
        return cells
    start, end = places[0], places[0] + extra + 1
    return [*cells[:start], header.delimiter.join(cells[start:end]), *cells[end:]]
