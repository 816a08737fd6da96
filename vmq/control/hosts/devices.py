"""Keeps track of which of a host's PCI devices can be given out."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import select

from vmq.control.core.transaction import Transaction
from vmq.messaging.reports import ObservedState
from vmq.model.devices import Device
from vmq.model.views.cluster import DeviceState, DeviceView
from vmq.store.tables import Booking, Host, Vm

_HELD = (
    select(Booking.host, Vm.pci_functions)
    .join(Booking.vm)
    .where(Booking.active, Vm.pci_functions.is_not(None))
)


def note_devices(
    tx: Transaction, host: Host, devices: Iterable[Device], strays: Iterable[ObservedState]
) -> tuple[Device, ...]:
    """Record an event for each change, and return the devices to store."""
    held = {function for stray in strays for function in stray.pci_functions}
    devices = tuple(
        device
        if held.isdisjoint(device.functions)
        else replace(device, problem="a stray VM has it")
        for device in devices
    )
    _record_changes(tx, host, devices)
    return devices


def set_aside(tx: Transaction, host: Host, failed: Iterable[Device]) -> None:
    by_key = {_key(device): device for device in failed}
    devices = tuple(by_key.get(_key(each), each) for each in host.capabilities.devices)
    _record_changes(tx, host, devices)
    host.capabilities = replace(host.capabilities, devices=devices)


def _key(device: Device) -> tuple[str, str]:
    """Settings may name one address under two kinds."""
    return device.kind, device.address


def _record_changes(tx: Transaction, host: Host, devices: Iterable[Device]) -> None:
    were_set_aside = {_key(each) for each in host.capabilities.devices if each.problem}
    for device in devices:
        if bool(device.problem) != (_key(device) in were_set_aside):
            how = f"is set aside: {device.problem}" if device.problem else "can be used again"
            message = f"{device.kind} {device.address} of host {host.name} {how}"
            tx.record("warning" if device.problem else "host", message, host=host.name)


def device_views(tx: Transaction, host: Host) -> tuple[DeviceView, ...]:
    def state_of(device: Device) -> DeviceState:
        if (host.name, device.address) in tx.once(_held_functions):
            return DeviceState.IN_USE
        return DeviceState.SET_ASIDE if device.problem else DeviceState.FREE

    return tuple(
        DeviceView(**vars(device), state=state_of(device)) for device in host.capabilities.devices
    )


def _held_functions(tx: Transaction) -> set[tuple[str, str]]:
    return {(host, function) for host, functions in tx.query(_HELD) for function in functions}
