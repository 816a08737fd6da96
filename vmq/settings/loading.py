"""Reads a service's settings, and says in one line what is wrong with them."""

import difflib
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from vmq.model import toml_errors
from vmq.model.errors import VmqError
from vmq.model.units import parse_size, parse_span


def _span_s(value: object) -> float:
    return parse_span(str(value))


def _size_mib(value: object) -> int:
    return parse_size(str(value))


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Span = Annotated[float, BeforeValidator(_span_s)]
"""Seconds, written like "90s"."""
Interval = Annotated[Span, Field(gt=0)]
Size = Annotated[int, BeforeValidator(_size_mib)]
"""MiB, written like "4G"."""
AnyCase = BeforeValidator(_lower)


class BadSettings(VmqError):
    """A settings file is missing or wrong."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Logging(Section):
    level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] = "info"
    format: Annotated[Literal["text", "json"], AnyCase] = "text"


class Settings(BaseSettings):
    """A variable such as `VMQ_LOG__LEVEL` overrides `level` under `[log]` in the file."""

    model_config = SettingsConfigDict(
        env_prefix="VMQ_",
        env_prefix_target="all",  # or `heartbeat`, which is an alias, would be read from $HEARTBEAT
        env_nested_delimiter="__",
        extra="forbid",
        frozen=True,
        validate_default=False,
    )

    log: Logging = Logging()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.from_table(read_table(path), path)

    @classmethod
    def from_table(cls, table: dict[str, Any], path: Path) -> Self:
        """`path` is the file that error messages name."""
        try:
            return cls(**table)
        except SettingsError as error:
            raise BadSettings(f"{path}: {error}") from None
        except ValidationError as error:
            raise BadSettings(f"{path}: {cls._describe(error)}") from None

    @classmethod
    def _describe(cls, error: ValidationError) -> str:
        unknown = ("extra_forbidden", "unexpected_keyword_argument")
        # A misspelt name also makes the right one missing, so report the misspelling.
        detail = min(error.errors(), key=lambda detail: detail["type"] not in unknown)
        name = ".".join(map(str, detail["loc"]))
        if detail["type"] == "missing":
            return f"the setting {name} is missing"
        if detail["type"] not in unknown:
            return f"{name}: {detail['msg'].removeprefix('Value error, ')}"
        close = difflib.get_close_matches(name, setting_names(cls), n=1)
        return f"there is no setting {name}" + (f"; did you mean {close[0]}?" if close else "")


def read_table(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return _in_lower_case(tomllib.loads(text))
    except OSError as error:
        raise BadSettings(f"cannot read the settings in {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadSettings(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise BadSettings(f"{path}: {toml_errors.explain(error, text)}") from None
    except (RecursionError, SettingsError) as error:
        raise BadSettings(f"{path}: {error}") from None


_FREE_KEYS = (
    "labels",
    "resources",
    "pools",
    "options",
    "costs",
    "devices",
    "device_weights",
    "groups",
)


def _in_lower_case(table: dict[str, Any]) -> dict[str, Any]:
    """Fold the names of settings, but not the names that a site chose for itself."""
    folded = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_").lstrip("_")
        if name in folded:
            raise SettingsError(f"the setting {name} is given twice")
        is_section = isinstance(value, dict) and name not in _FREE_KEYS
        folded[name] = _in_lower_case(value) if is_section else value
    return folded


def setting_names(model: type[BaseModel]) -> list[str]:
    names = []
    for attribute, field in model.model_fields.items():
        name = field.alias or attribute
        names.append(name)
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            names += [f"{name}.{inner}" for inner in setting_names(field.annotation)]
    return names
