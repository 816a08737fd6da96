"""The language of `--where`: `accel == kvm and (rack >= 3 or zone in [a, b]) and not spot`.

The left of a comparison names a trait, and the right is a value, in quotes or bare. A comparison
with a trait that the host lacks is false.
"""

import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NoReturn

from vmq.model.errors import Invalid
from vmq.model.hosts import Trait

MAX_LENGTH = 2000
MAX_DEPTH = 32

Condition = Callable[[Mapping[str, Trait]], bool]

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[=!<>]=|[\w.:/+-]+|\S""")
_WORD = re.compile(r"[\w.:/+-]+")
_NUMBER = re.compile(r"[+-]?[0-9]{1,18}(\.[0-9]{1,18})?")
_VERSION = re.compile(r"[0-9]{1,9}(\.[0-9]{1,9})*")
_KEYWORDS = ("and", "or", "not", "in")
_CLOSERS = {"(": ")", "[": "]"}
_COMPARISONS: Mapping[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@lru_cache(maxsize=1024)
def parse(text: str) -> Condition:
    if len(text) > MAX_LENGTH:
        raise Invalid(f"--where has {len(text)} characters; the limit is {MAX_LENGTH}")
    return _Parser(text).parse()


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens: list[str] = _TOKEN.findall(text)[::-1]

    def parse(self) -> Condition:
        condition = self._or(0)
        if self._tokens:
            self._fail("'and', 'or' or the end")
        return condition

    def _or(self, depth: int) -> Condition:
        parts = [self._and(depth)]
        while self._accept("or"):
            parts.append(self._and(depth))
        return lambda traits: any(part(traits) for part in parts)

    def _and(self, depth: int) -> Condition:
        parts = [self._operand(depth)]
        while self._accept("and"):
            parts.append(self._operand(depth))
        return lambda traits: all(part(traits) for part in parts)

    def _operand(self, depth: int) -> Condition:
        if depth > MAX_DEPTH:
            raise Invalid(f"--where is nested too deeply; the limit is {MAX_DEPTH} levels")
        if self._accept("not"):
            negated = self._operand(depth + 1)
            return lambda traits: not negated(traits)
        if self._accept("("):
            inner = self._or(depth + 1)
            self._expect(")")
            return inner
        return self._test(self._value("the name of a label or capability"))

    def _test(self, name: str) -> Condition:
        if sign := self._accept(*_COMPARISONS):
            value = self._value(f"a value after {sign!r}")
            return lambda traits: name in traits and _compare(traits[name], sign, value)
        if self._accept("not"):
            self._expect("in")
            return self._membership(name, wanted=False)
        if self._accept("in"):
            return self._membership(name, wanted=True)
        return lambda traits: _text(traits.get(name) or "").lower() not in ("", "0", "false", "no")

    def _membership(self, left: str, *, wanted: bool) -> Condition:
        """Either `trait in [value, …]` or `value in trait`."""
        if opener := self._accept(*_CLOSERS):
            name, values = left, [self._value("a value")]
            while self._accept(","):
                values.append(self._value("a value"))
            self._expect(_CLOSERS[opener])
        else:
            name, values = self._value("a list or a name after 'in'"), [left]
        return lambda traits: (
            name in traits and wanted == any(_compare(traits[name], "==", v) for v in values)
        )

    def _value(self, what: str) -> str:
        token = self._tokens[-1] if self._tokens else ""
        if len(token) > 1 and token[0] in "'\"":
            return self._tokens.pop()[1:-1]
        if not _WORD.fullmatch(token) or token.lower() in _KEYWORDS:
            self._fail(what)
        return self._tokens.pop()

    def _accept(self, *tokens: str) -> str | None:
        return self._tokens.pop() if self._tokens and self._tokens[-1].lower() in tokens else None

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            self._fail(repr(token))

    def _fail(self, expected: str) -> NoReturn:
        found = repr(self._tokens[-1][:40]) if self._tokens else "its end"
        raise Invalid(
            f"--where needs {expected}, but has {found}; write it like: accel == kvm and rack >= 3"
        )


def _text(trait: Trait) -> str:
    return str(trait).lower() if isinstance(trait, bool) else str(trait)


def _compare(trait: Trait, sign: str, value: str) -> bool:
    """Compare as numbers if both are, else as versions if both are, else as text."""
    if isinstance(trait, tuple):
        holds = all if sign == "!=" else any
        return holds(_compare(member, sign, value) for member in trait)
    compare, text = _COMPARISONS[sign], _text(trait)
    if _NUMBER.fullmatch(text) and _NUMBER.fullmatch(value):
        return compare(float(text), float(value))
    if _VERSION.fullmatch(text) and _VERSION.fullmatch(value):
        return compare(_version(text), _version(value))
    if _NUMBER.fullmatch(value) and sign != "!=":
        return False
    return compare(text, value.lower() if isinstance(trait, bool) else value)


def _version(text: str) -> list[int]:
    return [int(part) for part in re.sub(r"(\.0+)+$", "", text).split(".")]
