"""Describes the classes and functions that users import."""

import dataclasses
import inspect
import pkgutil
import re
import sys
import types
import typing
from enum import Enum
from functools import cached_property
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs/compatibility.md"
_OPERATORS = ("__enter__", "__exit__", "__iter__", "__add__", "__mul__")
_BY_POSITION = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
_BY_NAME = (inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
_CONSTRUCTOR_ARGUMENTS = {"vmq.client.Client": ("http://127.0.0.1", "token")}
"""For the classes whose attributes exist only in an instance."""


def documented_paths():
    """The import paths in the manual's table of Python names."""
    rows = re.findall(r"^\| `(vmq\.[\w.]+)` \| (.*) \|$", PAGE.read_text(), re.MULTILINE)
    return [f"{module}.{name}" for module, names in rows for name in re.findall(r"`(\w+)`", names)]


class PythonNames:
    """A class is known by its public path, so one that is renamed but keeps an alias is the same.

    Of several paths to one class, the first counts.
    """

    def __init__(self, paths):
        self._objects = {}
        for path in paths:
            module, _, name = path.rpartition(".")
            try:
                self._objects[path] = pkgutil.resolve_name(f"{module}:{name}")
            except (ImportError, AttributeError):
                continue  # which the comparison then reports as gone
        self._paths = {each: path for path, each in reversed(self._objects.items())}
        self._by_own_name = {each.__name__: each for each in self._paths}
        self.unlisted = set()
        """The classes of vmq that the described ones take or give, but that have no public path."""

    def items(self):
        for path, each in self._objects.items():
            if self._paths[each] != path:
                yield f"python {path}", [f"is {self._paths[each]}"]
            elif isinstance(each, type):
                yield from self._class(path, each)
            else:
                yield from self._function(f"python {path}()", each)

    def name_of(self, hint):
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if isinstance(hint, list):
            return f"[{', '.join(map(self.name_of, hint))}]"
        if origin in (typing.Union, types.UnionType):
            return " | ".join(sorted(map(self.name_of, arguments)))
        if origin is not None:
            return f"{origin.__name__}{self.name_of(list(arguments))}"
        if hint in self._paths:
            return self._paths[hint].rpartition(".")[2]
        if getattr(hint, "__module__", "").startswith("vmq"):
            self.unlisted.add(f"{hint.__module__}.{hint.__name__}")
        return {type(None): "None", ...: "..."}.get(hint) or getattr(hint, "__name__", str(hint))

    def _class(self, path, kind):
        item = f"python {path}"
        bases = [b for b in kind.__mro__[1:-1] if b in self._paths or b.__module__ == "builtins"]
        yield item, [f"is a {self.name_of(base)}" for base in bases]
        if issubclass(kind, Enum):
            for name, member in kind.__members__.items():
                yield f"{item}.{name}", [f"is {member.value}"]
            return
        if dataclasses.is_dataclass(kind):
            yield from self._fields(item, kind)
        if path in _CONSTRUCTOR_ARGUMENTS:
            yield from self._function(f"{item}()", kind.__init__, is_method=True)
            with kind(*_CONSTRUCTOR_ARGUMENTS[path]) as instance:
                for name, value in vars(instance).items():
                    if not name.startswith("_"):
                        yield f"{item}.{name}", [f"gives {self.name_of(type(value))}"]
        yield from self._methods(item, kind)

    def _methods(self, item, kind):
        for name, member in inspect.getmembers(kind):
            if name.startswith("_") and name not in _OPERATORS:
                continue
            if isinstance(member, property | cached_property):
                getter = member.fget if isinstance(member, property) else member.func
                yield f"{item}.{name}", self._types("gives", self._hints(getter)["return"])
            elif inspect.isfunction(member) and not _is_from_standard_library(member):
                yield from self._function(f"{item}.{name}()", member, is_method=True)

    def _fields(self, item, kind):
        """A field's line also says how the constructor takes it."""
        hints = typing.get_type_hints(kind)
        for field in dataclasses.fields(kind):
            yield f"{item}.{field.name}", self._types("gives", hints[field.name])
        for position, parameter in enumerate(inspect.signature(kind).parameters.values(), 1):
            yield f"{item}.{parameter.name}", _passing(parameter, position)
            if parameter.default is parameter.empty:
                yield item, [f"requires {parameter.name}"]

    def _function(self, item, function, *, is_method=False):
        hints = self._hints(function)
        yield item, self._types("gives", hints["return"])
        parameters = list(inspect.signature(function).parameters.values())[is_method:]
        for position, parameter in enumerate(parameters, 1):
            stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind)
            takes = self._types("takes", hints[parameter.name])
            yield f"{item} {stars or parameter.name}", [*takes, *_passing(parameter, position)]
            if parameter.default is parameter.empty and not stars:
                yield item, [f"requires {parameter.name}"]

    def _hints(self, function):
        # Some annotations name a class that their module imports only for the type checker.
        return typing.get_type_hints(
            function, self._by_own_name | inspect.unwrap(function).__globals__
        )

    def _types(self, verb, hint):
        is_union = typing.get_origin(hint) in (typing.Union, types.UnionType)
        members = typing.get_args(hint) if is_union else [hint]
        return [f"{verb} {self.name_of(member)}" for member in members]


def _is_from_standard_library(function):
    return (function.__module__ or "").partition(".")[0] in sys.stdlib_module_names


def _passing(parameter, position):
    return [
        *([f"position {position}"] if parameter.kind in _BY_POSITION else []),
        *(["by name"] if parameter.kind in _BY_NAME else []),
    ]
