"""The options that choose a VM's firmware, TPM and models of device, and the words for them."""

import click

from vmq.cli.options import Callback, stacked
from vmq.model.platforms import DiskBus, Firmware, NicModel, Platform


def platform_options(cls: type[click.Option] = click.Option) -> Callback:
    def choice(flag: str, kind: type[Firmware | DiskBus | NicModel], help: str) -> Callback:
        return click.option(flag, cls=cls, type=click.Choice(kind, case_sensitive=False), help=help)

    def switch(name: str, help: str) -> Callback:
        return click.option(f"--{name}/--no-{name}", cls=cls, default=None, help=help)

    return stacked(
        choice("--firmware", Firmware, "By default, what the image needs."),
        switch("secure-boot", "Use UEFI, and boot only what is signed."),
        switch("tpm", "Give each VM a TPM 2.0."),
        choice("--disk-bus", DiskBus, "For a system without virtio drivers."),
        choice("--nic-model", NicModel, "Likewise, for the network interfaces."),
    )


def describe_platform(platform: Platform) -> str:
    parts = {
        platform.firmware.upper(): True,
        "Secure Boot": platform.secure_boot,
        "TPM": platform.tpm,
        f"{platform.disk_bus.upper()} disks": platform.disk_bus is not DiskBus.VIRTIO,
        f"{platform.nic_model} interfaces": platform.nic_model is not NicModel.VIRTIO,
    }
    return ", ".join(part for part, has in parts.items() if has)
