"""Finds what a host's CPU can give a guest, and chooses the CPU of new VMs.

libvirt describes the CPU as the closest named model, plus and minus some features. The model alone
is often not usable: one feature that the host's kernel or microcode hides is enough.
"""

import hashlib
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import libvirt

from vmq.model.cpus import VIRTUALISATION, Cpu, HostCpu
from vmq.model.hosts import Feature
from vmq.settings.loading import BadSettings
from vmq.settings.worker import Libvirt

_HOST_MODEL = "host-model"
_PLAIN_MODELS = ("Westmere", "Nehalem", "qemu64")
"""For emulation, where more features cost time. The first two meet x86-64-v2."""
_UNMOVABLE = {"invtsc"}
"""QEMU neither saves nor migrates a guest that has been promised a constant clock rate."""
_VMX_PREFIX = "vmx-"
_SVM_PARTS = {
    *("avic", "decodeassists", "flushbyasid", "lbrv", "npt", "nrip-save", "pause-filter"),
    *("pfthreshold", "svm-lock", "svme-addr-chk", "tsc-scale", "v-vmsave-vmload", "vgif"),
    *("vmcb-clean", "vnmi", "x2avic"),
}


@dataclass(frozen=True, slots=True)
class CpuOffer:
    model: str
    cpu: Cpu | None
    """What new VMs get: the model, and unless that is all, its features."""
    usable_models: tuple[str, ...]
    host: HostCpu | None = None
    features: tuple[Feature, ...] = ()


def probe_cpu(conn: libvirt.virConnect, offered: Element, settings: Libvirt) -> CpuOffer:
    """`offered` is libvirt's domain capabilities."""
    named = offered.findall("cpu/mode[@name='custom']/model")
    usable = tuple(sorted(model.text or "" for model in named if model.get("usable") == "yes"))
    own = offered.find(f"cpu/mode[@name='{_HOST_MODEL}'][@supported='yes']")
    if own is None:
        return CpuOffer(_named_model(settings, usable), None, usable)

    own_model, vendor = own.findtext("model", ""), own.findtext("vendor", "")
    in_model = _features_of(conn, own_model)
    features = (in_model | _named(own, "require")) - _named(own, "disable") - _UNMOVABLE
    default = _HOST_MODEL if offered.findtext("domain") == "kvm" else None
    if (settings.cpu_model or default) == _HOST_MODEL:
        given = {name for name in features if not _is_for_nesting(name)}
        changes = _changes(given, in_model, _named(own, "disable"))
        model, cpu = own_model, Cpu(vendor=vendor, features=_as_text(given), changes=changes)
    else:
        model, cpu = _named_model(settings, usable), None
        given = {name for name in _features_of(conn, model) if not _is_for_nesting(name)}
    host = HostCpu(
        vendor=vendor,
        model=own_model,
        features=tuple(sorted(features)),
        identity=_identity(conn, vendor, features),
        known_models=tuple(sorted(model.text or "" for model in named)),
        default_model=model,
        default_features=tuple(sorted(given)),
    )
    return CpuOffer(model, cpu, usable, host, _options(offered, settings, features))


def _named_model(settings: Libvirt, usable: tuple[str, ...]) -> str:
    wanted = (settings.cpu_model,) if settings.cpu_model else (*_PLAIN_MODELS, *usable)
    if model := next((model for model in wanted if model in usable), None):
        return model
    raise BadSettings(f"libvirt.cpu_model: this host can run only {', '.join(usable)}")


def _features_of(conn: libvirt.virConnect, model: str) -> set[str]:
    cpu = Element("cpu")
    SubElement(cpu, "arch").text = "x86_64"
    SubElement(cpu, "model").text = model
    flags = libvirt.VIR_CONNECT_BASELINE_CPU_EXPAND_FEATURES
    expanded = fromstring(conn.baselineCPU([tostring(cpu, encoding="unicode")], flags))
    return _named(expanded, "require")


def _changes(given: set[str], in_model: set[str], disabled: set[str]) -> str:
    """QEMU drops the parts of VMX along with it, but not those of SVM."""
    removed = {name for name in (in_model | disabled) - given if not name.startswith(_VMX_PREFIX)}
    return _as_text({f"+{name}" for name in given - in_model} | {f"-{name}" for name in removed})


def _identity(conn: libvirt.virConnect, vendor: str, features: set[str]) -> str:
    signature = fromstring(conn.getCapabilities()).find("host/cpu/signature")
    stepping = sorted(signature.items()) if signature is not None else []
    return hashlib.sha256(f"{vendor} {stepping} {_as_text(features)}".encode()).hexdigest()[:8]


def _options(offered: Element, settings: Libvirt, features: set[str]) -> tuple[Feature, ...]:
    is_supported = offered.find("cpu/mode[@name='maximum'][@supported='yes']") is not None
    if not (is_supported and settings.host_cpu):
        return ()
    return (Feature.HOST_CPU, Feature.NESTED) if features & VIRTUALISATION else (Feature.HOST_CPU,)


def _is_for_nesting(feature: str) -> bool:
    return feature in VIRTUALISATION or feature in _SVM_PARTS or feature.startswith(_VMX_PREFIX)


def _named(cpu: Element, policy: str) -> set[str]:
    return {feature.attrib["name"] for feature in cpu.iterfind(f"feature[@policy='{policy}']")}


def _as_text(names: set[str]) -> str:
    return " ".join(sorted(names))
