"""Which PCI devices a host offers, from a tree laid out as the kernel lays out /sys."""

import pytest
from pydantic import ValidationError

from tests.fakes.host import host_settings
from tests.fakes.pci import AUDIO, GPU, FakePciBus, pci_function
from vmq.doctor.devices import check_devices
from vmq.settings.scheduler import Scheduler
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
    ],
)
def test_a_device_may_be_named_as_any_tool_prints_it(selectors):
    (bus := FakePciBus()).add_gpus(1)
    (device,) = select(bus.present, {"GPU": selectors})
    assert (device.kind, device.address, device.problem) == ("gpu", CARD, None)


@pytest.mark.parametrize("devices", [{"gpu": "nvidia"}, {"gpu": "01:00"}, {"a gpu": GPU}])
def test_anything_else_is_refused(devices):
    with pytest.raises(ValidationError, match=r"lspci|not a valid device name"):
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
