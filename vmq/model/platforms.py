"""What a guest's system finds around it: the firmware, a TPM, and the models of its devices."""

from dataclasses import dataclass, fields, replace
from enum import StrEnum

from vmq.model.errors import Invalid
from vmq.model.hosts import Feature


class Firmware(StrEnum):
    BIOS = "bios"
    UEFI = "uefi"


class DiskBus(StrEnum):
    VIRTIO = "virtio"
    SATA = "sata"
    IDE = "ide"


class NicModel(StrEnum):
    VIRTIO = "virtio"
    E1000E = "e1000e"
    E1000 = "e1000"
    RTL8139 = "rtl8139"


@dataclass(frozen=True, slots=True, kw_only=True)
class Platform:
    """The defaults are what the first release gave every VM, and so can never change."""

    firmware: Firmware = Firmware.BIOS
    """UEFI comes with the q35 chipset, and a BIOS with i440FX."""
    secure_boot: bool = False
    tpm: bool = False
    disk_bus: DiskBus = DiskBus.VIRTIO
    nic_model: NicModel = NicModel.VIRTIO
    video: bool = False
    """Whether it has a video card. A VM with a display has one in any case."""
    channels: int = 0
    """How many virtio channels it has for `vmq exec`. With any, a command has one to stop it."""
    warm: bool = False
    """Whether it has the channels and the base disks of a template and its clones."""

    @property
    def is_uefi(self) -> bool:
        return self.firmware is Firmware.UEFI

    def features(self) -> list[Feature]:
        """What a host needs to build it."""
        is_virtio = self.disk_bus is DiskBus.VIRTIO and self.nic_model is NicModel.VIRTIO
        is_needed = {
            Feature.UEFI: self.is_uefi and not self.secure_boot,
            Feature.SECURE_BOOT: self.secure_boot,
            Feature.TPM: self.tpm,
            Feature.DEVICE_MODELS: not is_virtio,
            Feature.VIDEO: self.video,
            Feature.CHANNELS: self.channels > 0,
            Feature.WARM: self.warm,
        }
        return [feature for feature, needed in is_needed.items() if needed]


PLAIN = Platform()
CHANNELS = 4
"""For a new VM. Each costs its guest half a MiB, and carries one session at a time."""


@dataclass(frozen=True, kw_only=True)
class PlatformOptions:
    """What a job or an image asks for. A job has its image's choice of whatever it leaves out."""

    firmware: Firmware | None = None
    secure_boot: bool | None = None
    """It implies UEFI."""
    tpm: bool | None = None
    disk_bus: DiskBus | None = None
    nic_model: NicModel | None = None

    def applied_to(self, base: Platform) -> Platform:
        asked = {field.name: getattr(self, field.name) for field in fields(PlatformOptions)}
        if self.secure_boot and self.firmware is None:
            asked["firmware"] = Firmware.UEFI
        if self.firmware == Firmware.BIOS and self.secure_boot is None:
            asked["secure_boot"] = False
        chosen = replace(base, **{name: v for name, v in asked.items() if v is not None})
        if chosen.secure_boot and chosen.firmware == Firmware.BIOS:
            raise Invalid("Secure Boot needs UEFI; leave out --secure-boot or --firmware bios")
        if chosen.firmware == Firmware.UEFI and chosen.disk_bus == DiskBus.IDE:
            raise Invalid("a UEFI machine has no IDE; give --disk-bus sata, or --firmware bios")
        return chosen
