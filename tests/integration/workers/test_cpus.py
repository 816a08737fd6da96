"""Real guests keep their CPU through a save, a restore on another host, and a migration."""

import json
from contextlib import closing
from dataclasses import replace

import libvirt
import pytest

from tests.fakes.cpus import offer_of
from tests.fakes.orders import make_vm
from tests.integration.workers.worlds import RealWorld
from vmq.messaging.orders import MigrationTarget
from vmq.settings.worker import Libvirt
from vmq_workers.virt.probing import probe

ASKED = ("avx2", "svm", "la57")


def hardware_for(kind, uri):
    with closing(libvirt.open(uri)) as conn:
        node = probe(conn, Libvirt(uri=uri, accel="tcg", cpu_model="host-model"))
    match kind:
        case "host-model":
            return node.hardware
        case "whole":
            return replace(node.hardware, cpu=node.capabilities.cpu.whole)
        case "rome" | "icelake":  # QEMU emulates what it can of them
            return replace(node.hardware, cpu_model=offer_of(kind).model, cpu=offer_of(kind).cpu)
    return replace(node.hardware, cpu_model=kind, cpu=None)


def seen_by(side, vm):
    def ask(command, **arguments):
        text = json.dumps({"execute": command, "arguments": arguments})
        return json.loads(side.hypervisor.monitor(vm.id, text))["return"]

    path = ask("query-cpus-fast")[0]["qom-path"]
    return {name for name in ASKED if ask("qom-get", path=path, property=name)}


@pytest.mark.parametrize(
    ("kind", "features"),
    [
        ("host-model", {"avx2", "la57"}),
        ("whole", {"avx2", "svm", "la57"}),
        ("Icelake-Server", {"avx2", "la57"}),  # as the first release gave it
        pytest.param("rome", {"avx2"}, marks=pytest.mark.slow),
        pytest.param("icelake", {"avx2", "la57"}, marks=pytest.mark.slow),
    ],
)
def test_a_guest_has_the_same_cpu_wherever_it_goes(libvirtds, tick, kind, features):
    with closing(RealWorld(libvirtds)) as world:
        (a, b), vm = world.sides, make_vm(tick)
        hardware, on_a, on_b = hardware_for(kind, a.uris[0]), a.prepare(vm), b.prepare(vm)

        def assert_has_its_cpu(side):
            assert side.hypervisor.domain(vm.id).hardware == hardware
            assert seen_by(side, vm) == features

        def save_and_restore(source, memory, destination, paths):
            source.files.write(memory, ())
            source.hypervisor.save(vm.id, memory)
            source.hypervisor.undefine(vm.id)
            destination.hypervisor.restore_paused(vm, hardware, paths, memory)
            destination.hypervisor.persist(vm.id)
            assert_has_its_cpu(destination)

        a.hypervisor.define(vm, hardware, on_a)
        a.hypervisor.start(vm.id)
        assert_has_its_cpu(a)
        save_and_restore(a, on_a.memory, b, on_b)
        target = MigrationTarget(*a.uris, on_a.to_text())
        b.hypervisor.begin_migration(vm.id, target, copy_disks=True)
        assert b.await_migration(vm).error is None
        assert_has_its_cpu(a)
        save_and_restore(a, on_a.memory, a, on_a)
