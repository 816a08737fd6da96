"""The `[devices]` table of a worker's settings: for each kind, which PCI devices are of it."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from vmq.model.errors import Invalid
from vmq.model.names import check_name

_MODEL = re.compile(r"\[?(?:0x)?([0-9a-f]{4}):(?:0x)?([0-9a-f]{4})\]?")
_ADDRESS = re.compile(r"(?:0*([0-9a-f]{4,}):)?([0-9a-f]{2}:[01][0-9a-f]\.[0-7])")


def _kind(text: str) -> str:
    try:
        return check_name("device", text.lower())
    except Invalid as error:
        raise ValueError(str(error)) from None


def _selector(text: str) -> str:
    """As the kernel writes it, from the spellings of lspci, sysfs and nvidia-smi."""
    if model := _MODEL.fullmatch(text.strip().lower()):
        return f"{model[1]}:{model[2]}"
    if address := _ADDRESS.fullmatch(text.strip().lower()):
        return f"{address[1] or '0000'}:{address[2]}"
    raise ValueError(
        f"{text[:40]!r} is neither a vendor and product, like 10de:2330, nor a PCI address, "
        "like 0000:3b:00.0; see `lspci -Dnn`"
    )


def _as_list(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


_Selectors = Annotated[
    tuple[Annotated[str, AfterValidator(_selector)], ...], BeforeValidator(_as_list)
]
Devices = dict[Annotated[str, AfterValidator(_kind)], _Selectors]
