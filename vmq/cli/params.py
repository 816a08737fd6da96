"""click's types for what people type: sizes, spans, times, names and NAME=VALUE pairs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from vmq.model.errors import Invalid
from vmq.model.names import check_name
from vmq.model.units import parse_size, parse_span, parse_time


class Parsed(click.ParamType[Any]):
    """Text that a function reads, or refuses with `Invalid`."""

    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not isinstance(value, str):
            return value
        try:
            return self._parse(value)
        except Invalid as error:
            self.fail(str(error), param, ctx)


class OrNone(click.ParamType[Any]):
    """Another type's value, or the word `none` for no limit."""

    def __init__(self, inner: click.ParamType[Any]) -> None:
        self.name = f"{inner.name.split()[0]}|none"
        self._inner = inner

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return None if str(value).lower() == "none" else self._inner.convert(value, param, ctx)


def parse_pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise Invalid(f"{text!r} is not a pair; write NAME=VALUE")
    return name.strip(), value.strip()


def _parse_amount(text: str) -> tuple[str, int]:
    name, _, amount = text.partition("=")
    try:
        return check_name("resource", name.strip()), int(amount)
    except ValueError:
        raise Invalid(f"{text!r} is not an amount; write NAME=N, like matlab=2") from None


def parse_devices(text: str) -> tuple[str, int]:
    kind, equals, count = text.partition("=")
    try:
        return check_name("device", kind.strip().lower()), int(count) if equals else 1
    except ValueError:
        raise Invalid(f"{text!r} is not a number of devices; write KIND=N, like gpu=2") from None


def _parse_allowance(text: str) -> dict[str, int]:
    items = text.replace(",", " ").split()
    return {} if text.lower() == "none" else dict(map(parse_devices, items))


def name_of(kind: str) -> Parsed:
    """The type of the name of a job, host, image, network, project or user."""
    return Parsed("name", partial(check_name, kind))


SIZE = Parsed("size", parse_size)
"""Gives MiB."""
SPAN = Parsed("span", parse_span)
"""Gives seconds."""
TIME = Parsed("time", parse_time)
"""Gives a datetime in UTC."""
PAIR = Parsed("name=value", parse_pair)
AMOUNT = Parsed("name=n", _parse_amount)
ALLOWANCE = Parsed("kind=n,...|none", _parse_allowance)
DEVICES = Parsed("kind[=n]", parse_devices)
