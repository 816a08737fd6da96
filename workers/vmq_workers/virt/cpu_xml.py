"""The part of a domain's XML that says which CPU it has."""

from xml.etree.ElementTree import Element, SubElement, fromstring, register_namespace, tostring

import msgspec

from vmq.model.cpus import Cpu
from vmq.model.vms import Hardware

_NAMESPACE = "urn:vmq:cpu"
_NOTE = f"{{{_NAMESPACE}}}cpu"
_POLICIES = {"+": "require", "-": "disable"}

register_namespace("vmqcpu", _NAMESPACE)


def add_cpu(domain: Element, hardware: Hardware) -> None:
    """libvirt rewrites the CPU of a domain that runs, so what was asked for is noted beside it."""
    cpu = hardware.cpu
    if cpu:
        note = SubElement(domain.findall("metadata")[0], _NOTE, model=hardware.cpu_model)
        note.text = msgspec.json.encode(cpu).decode()
    if cpu and cpu.identity:
        # Under KVM this is `host-passthrough`, which emulation lacks.
        SubElement(domain, "cpu", mode="maximum", check="none", migratable="on")
        return
    element = SubElement(domain, "cpu", mode="custom", match="exact", check="none")
    SubElement(element, "model", fallback="forbid").text = hardware.cpu_model
    for change in cpu.changes.split() if cpu else ():
        SubElement(element, "feature", policy=_POLICIES[change[0]], name=change[1:])


def with_saved_cpu(xml: str, saved_xml: str) -> str:
    """Spell the CPU as a memory file does, or libvirt would take it for another and not restore.

    In saving, libvirt may have added the features that a model once had, and may have tightened
    the check. Nothing but those two is taken from the file.
    """
    domain, saved = fromstring(xml), fromstring(saved_xml)
    cpu = domain.findall("cpu")[0]
    if saved.find("cpu[@check='full']") is not None:
        cpu.set("check", "full")
    for feature in cpu.findall("feature"):
        cpu.remove(feature)
    for feature in saved.iterfind("cpu/feature"):
        SubElement(cpu, "feature", policy=feature.attrib["policy"], name=feature.attrib["name"])
    return tostring(domain, encoding="unicode")


def cpu_model_of(domain: Element) -> str:
    note = domain.find(f"metadata/{_NOTE}")
    return domain.findtext("cpu/model", "") if note is None else note.attrib["model"]


def cpu_of(domain: Element) -> Cpu | None:
    text = domain.findtext(f"metadata/{_NOTE}")
    return msgspec.json.decode(text, type=Cpu) if text else None
