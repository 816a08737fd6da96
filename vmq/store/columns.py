"""The base of all tables, and columns that hold vmq's own types."""

import zlib
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import cache, lru_cache
from typing import Any, ClassVar

import msgspec
from sqlalchemy import (
    BigInteger,
    Dialect,
    Double,
    Enum,
    Integer,
    LargeBinary,
    MetaData,
    Text,
    TypeDecorator,
)
from sqlalchemy.orm import DeclarativeBase

from vmq.model.jobs import JobSpec
from vmq.model.task_table import TaskTable

Serial = BigInteger().with_variant(Integer, "sqlite")
"""An auto-incrementing key, which in SQLite must be a plain INTEGER."""


class Json(TypeDecorator[Any]):
    """A frozen value that no query looks into, as JSON. A new field needs only a default."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        decode = msgspec.json.Decoder(kind).decode
        # Most values are alike from row to row, and one that is in the cache runs no Python.
        self._decode = lru_cache(maxsize=1024)(lambda text: None if text is None else decode(text))

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else msgspec.json.encode(value, order="sorted").decode()

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], Any]:
        return self._decode


class _StoredSpec(JobSpec):
    """A `JobSpec` that is not checked again, which would take ten times as long as decoding it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "__class__", JobSpec)


class SpecJson(Json):
    """Without the fields that have their defaults, which would be half of a job's row."""

    cache_ok = True

    def __init__(self) -> None:
        super().__init__(_StoredSpec)

    def process_bind_param(self, value: JobSpec | None, dialect: Dialect) -> str | None:
        return super().process_bind_param(value and value.given(), dialect)


class SafeText(TypeDecorator[str]):
    """Text from people or hosts, which may hold the one character that PostgreSQL refuses."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\N{REPLACEMENT CHARACTER}")


class CompressedTasks(TypeDecorator[TaskTable]):
    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: TaskTable | None, dialect: Dialect) -> bytes | None:
        return None if value is None else zlib.compress(value.codes, 1)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> TaskTable | None:
        return None if value is None else TaskTable(zlib.decompress(value))


class CompressedIds(TypeDecorator[Sequence[int]]):
    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Sequence[int] | None, dialect: Dialect) -> bytes | None:
        return None if value is None else zlib.compress(msgspec.msgpack.encode(value), 1)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Sequence[int] | None:
        return None if value is None else msgspec.msgpack.decode(zlib.decompress(value))


def _values(kind: type[StrEnum]) -> list[str]:
    return [member.value for member in kind]


class Table(DeclarativeBase):
    """Times, whose names end in `_at`, are seconds since 1970."""

    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        int: BigInteger,
        float: Double,
        str: SafeText,
        tuple[str, ...]: Json(tuple[str, ...]),
        StrEnum: Enum(StrEnum, native_enum=False, length=32, values_callable=_values),
    }

    def __init__(self, **values: Any) -> None:
        """A new row's columns need no change tracking, which is most of the cost of making one."""
        columns = _column_keys(type(self))
        vars(self).update({key: value for key, value in values.items() if key in columns})
        for key in [key for key in values if key not in columns]:
            if not hasattr(type(self), key):
                raise TypeError(f"{type(self).__name__} has no attribute {key!r}")
            setattr(self, key, values[key])


@cache
def _column_keys(table: type[Table]) -> frozenset[str]:
    return frozenset(table.__mapper__.column_attrs.keys())
