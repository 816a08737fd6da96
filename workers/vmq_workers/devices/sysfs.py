"""Reads the host's PCI functions from the kernel."""

from contextlib import suppress
from pathlib import Path

from vmq_workers.ports import PciFunction

_BRIDGE_CLASSES = ("0x0600", "0x0604", "0x0607")
"""Host, PCI and CardBus bridges, which stay with the host whatever group they are in."""


class Sysfs:
    def __init__(self, root: Path = Path("/sys")) -> None:
        self._devices = root / "bus/pci/devices"

    def functions(self) -> list[PciFunction]:
        found = []
        for link in sorted(self._devices.glob("*")):
            with suppress(FileNotFoundError):  # it is being removed
                found.append(_read(link.resolve()))
        return found


def _read(folder: Path) -> PciFunction:
    vendor, product, device_class = (
        (folder / name).read_text().strip() for name in ("vendor", "device", "class")
    )
    return PciFunction(
        address=folder.name,
        model=f"{int(vendor, 16):04x}:{int(product, 16):04x}",
        is_bridge=device_class.startswith(_BRIDGE_CLASSES),
        driver=_linked_name(folder / "driver"),
        iommu_group=_linked_name(folder / "iommu_group"),
        has_reset=(folder / "reset").exists(),
        is_behind_bridge=(folder.parent / "class").exists(),
    )


def _linked_name(link: Path) -> str | None:
    return link.readlink().name if link.is_symlink() else None
