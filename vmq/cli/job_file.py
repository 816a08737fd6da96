"""Job files: `vmq submit`'s options as TOML. The keys and their types are the options' own."""

import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from vmq.cli.text_files import read_text
from vmq.model.errors import Invalid

_NEGATION = "no_"


def read_job_file(path: Path, options: Iterable[click.Option]) -> dict[str, Any]:
    """Return the value of each option that the file gives, by the option's name in Python."""
    try:
        table = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Invalid(f"{path} is not valid TOML: {error}") from None
    known = {key: option for option in options for key in _keys(option)}
    values: dict[str, Any] = {}
    for written, value in table.items():
        key = written.strip().lower().replace("-", "_").replace(" ", "_")
        if key not in known:
            raise Invalid(f"{path}: there is no key {written!r}; {_advice(key, value, known)}")
        option = known[key]
        if option.name in values:
            raise Invalid(f"{path}: {written} is given twice")
        try:
            converted = _convert(option, value, path.parent)
        except click.BadParameter as error:
            raise Invalid(f"{path}: {written}: {error.message.rstrip('.')}") from None
        values[str(option.name)] = not converted if key.startswith(_NEGATION) else converted
    return values


def _keys(option: click.Option) -> list[str]:
    keys = [flag.lstrip("-").replace("-", "_") for flag in (*option.opts, *option.secondary_opts)]
    return [*keys, *(f"{key}s" for key in keys if option.multiple)]


def _advice(key: str, value: object, known: Iterable[str]) -> str:
    if close := difflib.get_close_matches(key, known, n=1):
        return f"did you mean {close[0]}?"
    if isinstance(value, dict | list):
        return "a file holds one job, with its keys at the top and under no [heading]"
    return "the keys are the options in `vmq submit --help`"


def _convert(option: click.Option, value: object, folder: Path) -> Any:
    if not option.multiple:
        return _convert_one(option, value, folder)
    if isinstance(value, dict):
        value = [f"{name}={amount}" for name, amount in value.items()]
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
