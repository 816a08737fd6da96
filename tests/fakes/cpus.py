"""Hosts' CPUs: the worker's own probe, and libvirt's named models, on the files in `cpu_files`."""

from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import fromstring

import libvirt

from vmq.settings.worker import Libvirt
from vmq_workers.virt.host_cpu import probe_cpu


@cache
def offer_of(name, *, hidden=None, **settings):
    """`hidden` is a feature that an update has taken from the host."""
    offered = fromstring(Path(__file__).with_name("cpu_files").joinpath(f"{name}.xml").read_text())
    if hidden:
        own = offered.find("cpu/mode[@name='host-model']")
        own.append(fromstring(f"<feature policy='disable' name='{hidden}'/>"))
    with closing(libvirt.open("test:///default")) as conn:
        return probe_cpu(conn, offered, Libvirt(**settings))


def fit_cpu(host, name, hidden=None):
    node, settings = host.hypervisor.machine, host.settings.libvirt
    offer = offer_of(name, hidden=hidden, cpu_model=settings.cpu_model, host_cpu=settings.host_cpu)
    offered = replace(
        node.capabilities,
        cpu=offer.host,
        cpu_models=offer.usable_models,
        features=tuple(dict.fromkeys((*node.capabilities.features, *offer.features))),
    )
    hardware = replace(node.hardware, cpu_model=offer.model, cpu=offer.cpu)
    host.hypervisor.machine = replace(node, capabilities=offered, hardware=hardware)
