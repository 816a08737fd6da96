"""Which PCI devices a host offers, from a tree laid out as the kernel lays out /sys."""

import pytest
from pydantic import ValidationError

from tests.fakes.host import host_settings
from tests.fakes.pci import AUDIO, GPU, FakePciBus, pci_function
from vmq.doctor.devices import check_devices
from vmq.settings.scheduler import Scheduler
from vmq_workers.devices.pool import attach_failure
from vmq_workers.devices.selection import select_devices
from vmq_workers.devices.sysfs import Sysfs

CARD, SOUND, PORT = "0000:01:00.0", "0000:01:00.1", "0000:00:01.0"


def select(functions, devices=None, **settings):
    settings = host_settings("a", devices=devices or {"gpu": GPU}, **settings)
    return list(select_devices(settings, functions))


def add_to_sysfs(root, path, model, device_class, driver, *, has_reset=False):
    folder = root / "devices/pci0000:00" / path
    folder.mkdir(parents=True)
    values = (*model.split(":"), device_class)
    for name, value in zip(("vendor", "device", "class"), values, strict=True):
        (folder / name).write_text(f"0x{value}\n")
    (folder / "driver").symlink_to(f"../../../bus/pci/drivers/{driver}")
    (folder / "iommu_group").symlink_to("../../../kernel/iommu_groups/7")
    if has_reset:
        (folder / "reset").touch()
    (root / "bus/pci/devices").mkdir(parents=True, exist_ok=True)
    (root / "bus/pci/devices" / folder.name).symlink_to(folder)


def test_a_card_is_offered_with_all_of_its_group_but_the_bridge(tmp_path):
    add_to_sysfs(tmp_path, PORT, "8086:1901", "060400", "pcieport")
    add_to_sysfs(tmp_path, f"{PORT}/{CARD}", GPU, "030000", "vfio-pci", has_reset=True)
    add_to_sysfs(tmp_path, f"{PORT}/{SOUND}", AUDIO, "040300", "vfio-pci")
    (device,) = select(Sysfs(tmp_path).functions())
    assert (device.address, device.model, device.problem) == (CARD, GPU, None)
    assert device.functions == (CARD, SOUND)


@pytest.mark.parametrize(
    "selectors",
    [
        *("10DE:2330", "[10de:2330]", "0x10de:0x2330", "01:00.0", "00000000:01:00.0"),
        *([CARD], f"{GPU},{AUDIO}", [GPU, CARD], [GPU, "10de:20b0"]),
        *("pci_0000_01_00_0", [f"10de:20b0, {GPU}"]),
    ],
)
def test_a_device_may_be_named_as_any_tool_prints_it(selectors):
    (bus := FakePciBus()).add_gpus(1)
    (device,) = select(bus.present, {"GPU": selectors})
    assert (device.kind, device.address, device.problem) == ("gpu", CARD, None)


@pytest.mark.parametrize(
    ("devices", "message"),
    [
        *(({"gpu": text}, "is neither a vendor and product") for text in ("nvidia", "01:00")),
        *(({"gpu": value}, "name the devices in quotes") for value in (2, [0], {"vendor": "10de"})),
        ({"a gpu": GPU}, "not a valid device name"),
        ({"allow_unreset_devices": True}, "move it above the file's first"),
    ],
)
def test_anything_else_is_refused(devices, message):
    with pytest.raises(ValidationError, match=message):
        select([], devices)


@pytest.mark.parametrize(
    ("functions", "problem"),
    [
        ([], "the host has no such device"),
        ([pci_function(CARD, iommu_group=None)], "the IOMMU is off"),
        ([pci_function(CARD, driver="nvidia")], "it is bound to nvidia, not vfio-pci"),
        ([pci_function(CARD, driver=None)], "it is bound to no driver"),
        (
            [pci_function(CARD), pci_function("0000:01:01.0", "144d:a808", driver="nvme")],
            "0000:01:01.0, which is in its IOMMU group, is bound to nvme",
        ),
        ([pci_function(CARD, has_reset=False, is_behind_bridge=False)], "it cannot be reset"),
        (
            [pci_function(CARD, has_reset=False), pci_function(SOUND, AUDIO, iommu_group="9")],
            "it cannot be reset",
        ),
    ],
)
def test_a_device_that_cannot_be_passed_through_safely_is_set_aside_and_doctor_says_why(
    functions, problem
):
    (device,) = select(functions)
    assert device.problem.startswith(problem)
    (bus := FakePciBus()).present = functions
    (finding,) = check_devices(host_settings("a", devices={"gpu": GPU}), bus)
    assert (finding.level, problem in finding.text, bool(finding.remedy)) == ("problem", True, True)


def test_a_site_may_accept_devices_that_cannot_be_reset():
    functions = [pci_function(CARD, has_reset=False, is_behind_bridge=False)]
    assert select(functions, allow_unreset_devices=True)[0].problem is None


def test_two_cards_in_one_group_are_one_device():
    first, second = select([pci_function(CARD), pci_function("0000:02:00.0", iommu_group="01")])
    assert (first.problem, first.functions) == (None, (CARD, "0000:02:00.0"))
    assert second.problem.startswith(f"it is in the IOMMU group of {CARD}")


def test_the_advice_warns_before_another_card_is_taken_from_the_host():
    disk = pci_function("0000:01:01.0", "144d:a808", driver="nvme")
    assert "if the host can spare that, run" in select([pci_function(CARD), disk])[0].problem


def test_kinds_are_the_same_in_any_case_in_every_setting():
    assert Scheduler(device_weights={"GPU": 32}).config().device_weights == {"gpu": 32}
    with pytest.raises(ValidationError, match="the kind gpu is given twice"):
        select([], {"gpu": GPU, "GPU": CARD})


def qemu_says(function, text):
    device = f'{{"driver":"vfio-pci","host":"{function}","id":"hostdev0"}}'
    return f"2026-01-01T00:00:00Z qemu-system-x86_64: -device {device}: {text}\n"


BUSY = f"vfio {SOUND}: failed to open /dev/vfio/7: Device or resource busy"
TAKEN = f"PCI device {CARD} is in use by driver QEMU, domain desktop"
SLOW = qemu_says(CARD, f"warning: Failed to mmap {CARD} BAR 0. Performance may be slow")
UNMAPPED = f"vfio {CARD}: memory listener initialization failed: vfio_dma_map() = -22"


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (qemu_says(SOUND, BUSY), BUSY),
        (SLOW + qemu_says(SOUND, BUSY) + "A hint on a line of its own.", BUSY),
        (TAKEN, TAKEN),
        (SLOW + qemu_says("0000:02:00.0", "vfio 0000:02:00.0: group 8 is not viable"), None),
        (qemu_says(CARD, "VFIO_MAP_DMA failed: Cannot allocate memory"), None),
        (qemu_says(CARD, UNMAPPED), None),
    ],
)
def test_a_failed_start_is_held_only_against_the_device_that_caused_it(error, cause):
    (bus := FakePciBus()).add_gpus(1)
    assert attach_failure(select(bus.present)[0], error) == cause
