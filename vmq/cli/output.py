"""What commands print: tables for people, JSON and CSV for programs.

Tables are laid out here because importing rich would take as long as the rest of `vmq list`.
"""

import csv
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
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
    headings, formats, cells = [], [], []
    for name, get in columns.items():
        width, format_, values = _column(list(map(get, rows)), len(name), is_padded=name != last)
        headings.append(name.upper().ljust(width))
        formats.append(format_)
        cells.append(values)
    lines = map("  ".join(formats).__mod__, zip(*cells, strict=True))
    return "\n".join((click.style("  ".join(headings), bold=True), *lines))


def _column(values: list[Any], min_width: int, *, is_padded: bool) -> tuple[int, str, list[Any]]:
    """Its width, the %-format of a cell, and the values for that.

    A table may have 100,000 rows, so a cell of the common kinds takes no call of its own.
    """

    def width_of(texts: Iterable[str]) -> int:
        return max(min_width, max(map(len, texts), default=0)) if is_padded else 0

    kinds = set(map(type, values))
    if kinds == {int}:
        width = width_of((str(min(values)), str(max(values))))
        return width, f"%{width}d", values
    if kinds == {str} and "".join(values).isprintable():
        width = width_of(values := [value or "-" for value in values])
        return width, f"%-{width}s", values
    ids = list(map(id, values))  # some values cannot be hashed
    distinct = dict(zip(ids, values, strict=True))
    texts = {key: cell(value) for key, value in distinct.items()}
    width = width_of(texts.values())
    aligned = {key: _aligned(distinct[key], text, width) for key, text in texts.items()}
    return width, "%s", list(map(aligned.__getitem__, ids))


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
