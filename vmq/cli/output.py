"""What commands print: tables for people, JSON and CSV for programs.

Tables are laid out here because importing rich would take as long as the rest of `vmq list`.
"""

import csv
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from itertools import repeat
from typing import Any, TypeVar

import click
import msgspec

from vmq.model import spreadsheets
from vmq.model.units import format_local_time, format_size, format_span

_T = TypeVar("_T")
Columns = Mapping[str, Callable[[_T], object]]
"""Each heading, with the way to get its cell from a row."""

_COLOURS = {
    **dict.fromkeys(("running", "up", "succeeded"), "green"),
    **dict.fromkeys(("queued", "held", "scheduled", "draining", "maintenance"), "yellow"),
    **dict.fromkeys(("paused", "suspended", "stopped"), "cyan"),
    **dict.fromkeys(
        ("failed", "timed_out", "lost", "unknown", "down", "incompatible", "fenced"), "red"
    ),
}

# The rows of a long table have few sizes and spans between them.
size_cell = lru_cache(maxsize=1024)(format_size)
span_cell = lru_cache(maxsize=1024)(format_span)


def printable(text: str) -> str:
    """Make one line, with control characters escaped."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in " ".join(text.split()))


def cell(value: object) -> str:
    match value:
        case None | "" | []:
            return "-"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.2f}"
        case datetime():
            return format_local_time(value)
        case tuple() | list():
            return ",".join(map(cell, value))
        case dict():
            return cell([f"{name}={item}" for name, item in value.items()])
    return printable(str(value))


def used_of(used: _T, cap: _T | None, write: Callable[[_T], str] = str) -> str:
    return write(used) if cap is None else f"{write(used)} of {write(cap)}"


def devices_of(used: Mapping[str, int], caps: Mapping[str, int]) -> dict[str, str]:
    return {kind: used_of(used.get(kind, 0), caps.get(kind)) for kind in sorted({*used, *caps})}


def estimate(start: datetime | None, is_rough: bool) -> str:
    if start is None:
        return "-"
    return f"roughly {cell(start)}" if is_rough else cell(start)


def say(text: str) -> None:
    click.echo(printable(text))


def print_note(text: str) -> None:
    """Print something that is not part of the result, on standard error."""
    click.echo(printable(text), err=True)


def print_error(text: str) -> None:
    print_note(f"vmq: {text}")


def write_output(stream: str, data: bytes) -> None:
    """Pass a command's output on untouched, to the stream of the same name."""
    click.echo(data, nl=False, err=stream == "stderr")


def print_json(value: object, *, indent: int = 2) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value), indent=indent))


def report(value: object, text: str, as_json: bool) -> None:
    """Say what was done or, for a script, give the thing that it was done to."""
    if as_json:
        print_json(value)
    else:
        say(text)


def print_rows(rows: Sequence[_T], columns: Columns[_T], as_json: bool, *, empty: str) -> None:
    if as_json:
        print_json(rows)
    else:
        click.echo(table(rows, columns) if rows else empty)


def table(rows: Iterable[_T], columns: Columns[_T]) -> str:
    rows, last = list(rows), list(columns)[-1]
    cells = (
        _column(name.upper(), list(map(get, rows)), is_padded=name != last)
        for name, get in columns.items()
    )
    heading, *lines = map("  ".join, zip(*cells, strict=True))
    return "\n".join((click.style(heading, bold=True), *lines))


def _column(heading: str, values: list[Any], *, is_padded: bool) -> list[str]:
    """A table may have 100,000 rows, so the common kinds of column are not done cell by cell."""
    kinds = set(map(type, values))
    if kinds == {int}:
        distinct, texts, align = None, list(map(str, values)), str.rjust
    elif kinds == {str} and "".join(values).isprintable():
        distinct, texts, align = None, [value or "-" for value in values], str.ljust
    else:
        distinct = dict(zip(map(id, values), values, strict=True))  # some cannot be hashed
        texts = list(map(cell, distinct.values()))
    width = max(map(len, (heading, *texts))) if is_padded else 0
    if distinct is None:
        return [heading.ljust(width), *map(align, texts, repeat(width))]
    aligned = dict(
        zip(distinct, map(_aligned, distinct.values(), texts, repeat(width)), strict=True)
    )
    return [heading.ljust(width), *map(aligned.__getitem__, map(id, values))]


def print_details(details: Mapping[str, object]) -> None:
    """One fact a line, without those that have no value."""
    texts = {name: text for name, value in details.items() if (text := cell(value)) != "-"}
    width = max(map(len, texts))
    for name, text in texts.items():
        click.echo(
            f"{click.style(name.ljust(width), bold=True)}  {_aligned(details[name], text, 0)}"
        )


def print_csv(rows: Iterable[_T], columns: Columns[_T]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_csv_safe(get(row)) for get in columns.values()] for row in rows)
    sys.stdout.flush()


def _aligned(value: object, text: str, width: int) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return text.rjust(width)
    if isinstance(value, StrEnum) and text in _COLOURS:
        return click.style(text.ljust(width), fg=_COLOURS[text])
    return text.ljust(width)


def _csv_safe(value: object) -> object:
    return spreadsheets.guard(value) if isinstance(value, str) else value
