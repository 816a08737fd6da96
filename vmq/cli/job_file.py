"""Job files: `vmq run`'s options as TOML. The keys and their types are the options' own."""

import difflib
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from vmq.cli.text_files import read_text
from vmq.model import toml_errors
from vmq.model.errors import Invalid

_NEGATION = "no_"
_STEPS = ("steps", "step")

Values = dict[str, Any]
"""By the options' names in Python. A command is `argv`."""


@dataclass(frozen=True)
class JobFile:
    values: Values
    """Of the one job, or the defaults for the steps."""
    steps: dict[str, Values]


def read_job_file(path: Path, options: Iterable[click.Option]) -> JobFile:
    text = read_text(path)
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Invalid(f"{path} is not valid TOML: {toml_errors.explain(error, text)}") from None
    except RecursionError:
        raise Invalid(f"{path} is not valid TOML: it is nested too deeply") from None
    known = {key: option for option in options for key in _keys(option)}
    listed = [table.pop(key) for key in list(table) if _normal(key) in _STEPS]
    steps: dict[str, Values] = {}
    for name, step in (each for value in listed for each in _named_tables(value, path)):
        if name in steps:
            raise Invalid(f"{path}: there are two steps called {name}")
        steps[name] = _read_table(step, known, path.parent, f"{path}: step {name}")
        if steps[name].pop("name", name) != name:
            raise Invalid(f"{path}: step {name} is named by its heading, so leave out its name")
    return JobFile(_read_table(table, known, path.parent, str(path)), steps)


def _named_tables(value: object, path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The steps, whether each is under `[steps.NAME]`, or under `[[steps]]` with a name."""
    tables: Iterable[tuple[object, object]]
    tables = value.items() if isinstance(value, dict) else [(None, value)]
    if isinstance(value, list):
        tables = [(isinstance(each, dict) and each.get("name"), each) for each in value]
    for name, table in tables:
        if not (isinstance(name, str) and isinstance(table, dict)):
            raise Invalid(f"{path}: put each step under a heading like [steps.build]")
        yield name, table


def _read_table(
    table: dict[str, Any], known: dict[str, click.Option], folder: Path, place: str
) -> Values:
    values: Values = {}
    for written, value in table.items():
        key = _normal(written)
        if key not in (*known, "command"):
            raise Invalid(f"{place}: there is no key {written!r}; {_advice(key, value, known)}")
        option = known.get(key)
        if (name := str(option.name) if option else "argv") in values:
            raise Invalid(f"{place}: {written} is given twice")
        try:
            converted = _convert(option, value, folder) if option else _argv(value)
        except click.BadParameter as error:
            raise Invalid(f"{place}: {written}: {error.message.rstrip('.')}") from None
        values[name] = not converted if key.startswith(_NEGATION) else converted
    return values


def _normal(key: str) -> str:
    return key.strip().lower().replace("-", "_").replace(" ", "_")


def _argv(value: object) -> tuple[str, ...]:
    if isinstance(value, str) and value.strip():
        return ("sh", "-c", value)
    if isinstance(value, list) and all(isinstance(word, str | int) for word in value):
        return tuple(map(_as_typed, value))
    raise click.BadParameter('write a line for the shell, or a list like ["make", "test"]')


def _as_typed(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _keys(option: click.Option) -> list[str]:
    keys = [flag.lstrip("-").replace("-", "_") for flag in (*option.opts, *option.secondary_opts)]
    return [*keys, *(f"{key}s" for key in keys if option.multiple)]


def _advice(key: str, value: object, known: Iterable[str]) -> str:
    if close := difflib.get_close_matches(key, [*known, "command", "steps"], n=1):
        return f"did you mean {close[0]}?"
    if isinstance(value, dict | list):
        return "a job's keys go under no [heading], and those of a step under [steps.NAME]"
    return "the keys are the options in `vmq run --help`"


def _convert(option: click.Option, value: object, folder: Path) -> Any:
    if not option.multiple:
        return _convert_one(option, value, folder)
    if isinstance(value, dict):
        value = [f"{name}={_as_typed(amount)}" for name, amount in value.items()]
    items = value if isinstance(value, list) else [value]
    return tuple(_convert_one(option, item, folder) for item in items)


def _convert_one(option: click.Option, value: object, folder: Path) -> Any:
    if isinstance(value, dict | list):
        raise click.BadParameter("write a single value, not a list or a table")
    # As text, a bare number is refused where a unit is needed, just as on the command line.
    text = str(value).strip()
    if "\0" in text:
        raise click.BadParameter("it holds a null character")
    converted = option.type.convert(text, option, None)
    if not isinstance(converted, Path):
        return converted
    return Path.home() / text[2:] if text.startswith("~/") else folder / converted
