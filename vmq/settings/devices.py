"""Settings by kind of device: which PCI devices are of it, and what it weighs in fair share."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, NonNegativeFloat

from vmq.model.errors import Invalid
from vmq.model.names import check_name

_MODEL = re.compile(r"\[?(?:0x)?([0-9a-f]{4}):(?:0x)?([0-9a-f]{4})\]?")
_ADDRESS = re.compile(r"(?:0*([0-9a-f]{4,}):)?([0-9a-f]{2}:[01][0-9a-f]\.[0-7])")
_LIBVIRT_NAME = re.compile(r"^pci_(\w{4,5})_(\w\w)_(\w\w)_(\w)$")


def _by_kind(table: object) -> object:
    if not isinstance(table, dict):
        raise ValueError("write a table, with a key for each kind of device, such as gpu")
    folded = {}
    for written, value in table.items():
        try:
            kind = check_name("device", written.strip().lower())
        except Invalid as error:
            raise ValueError(str(error)) from None
        if kind in folded:
            raise ValueError(f"the kind {kind} is given twice")
        folded[kind] = value
    return folded


def _selector(text: str) -> str:
    """As the kernel writes it, from the spellings of lspci, sysfs, virsh and nvidia-smi."""
    spelling = _LIBVIRT_NAME.sub(r"\1:\2:\3.\4", text.lower())
    if model := _MODEL.fullmatch(spelling):
        return f"{model[1]}:{model[2]}"
    if address := _ADDRESS.fullmatch(spelling):
        return f"{address[1] or '0000'}:{address[2]}"
    raise ValueError(
        f"{text[:40]!r} is neither a vendor and product, like 10de:2330, nor a PCI address, "
        "like 0000:3b:00.0; see `lspci -Dnn`"
    )


def _as_list(value: object) -> list[str]:
    if isinstance(value, bool):  # such as allow_unreset_devices, added at the end of the file
        raise ValueError("this is no kind of device; move it above the file's first [table]")
    items: Sequence[Any] = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError(
            'name the devices in quotes, by vendor and product, like "10de:2330", or by address, '
            'like "0000:3b:00.0"; see `lspci -Dnn`'
        )
    return " ".join(items).replace(",", " ").split()


_Selectors = Annotated[
    tuple[Annotated[str, AfterValidator(_selector)], ...], BeforeValidator(_as_list)
]
Devices = Annotated[dict[str, _Selectors], BeforeValidator(_by_kind)]
DeviceWeights = Annotated[dict[str, NonNegativeFloat], BeforeValidator(_by_kind)]
