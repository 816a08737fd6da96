"""The requests that a worker sends to the shell of a template, and then to that of each clone."""

import base64
import hashlib
import secrets
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

from vmq.model.vms import VmSpec
from vmq_workers.guest import reseed, runner
from vmq_workers.guest.host_names import host_name
from vmq_workers.guest.scripts import read

BOOTED = "booted"
"""The answer that the shell gives by itself whenever the host connects."""
OK = "ok"

_LIBRARY = ("ports", "run_command", "no_input", "template", "template_network")
_KEY_HEADER = b"\0\0\0\x0bssh-ed25519\0\0\0\x20"
_STAND_IN_KEY = "ssh-ed25519 " + base64.b64encode(_KEY_HEADER + hashlib.sha256().digest()).decode()
"""Its bytes are a hash, so nobody has its private half."""
_HOST_KEYS: dict[str, Callable[[], ed25519.Ed25519PrivateKey | ec.EllipticCurvePrivateKey]] = {
    "ed25519": ed25519.Ed25519PrivateKey.generate,
    "ecdsa": lambda: ec.generate_private_key(ec.SECP256R1()),
}
"""Made on the host, which takes a millisecond. An RSA key would take longer than the restore."""


@dataclass(frozen=True, slots=True)
class Request:
    """The shell answers with the line `vmq: NAME ANSWER`."""

    name: str
    script: str
    """It sets `answer`. However often it is sent, it is run once."""

    def __str__(self) -> str:
        # The shell runs nothing of a group until it has all of it.
        return (
            f'{{ [ "$has_{self.name}" ] || {{\n{self.script}\nhas_{self.name}=yes; }}\n'
            f"printf 'vmq: {self.name} %s\\n' \"$answer\" >&3; }} < /dev/null\n"
        )


@cache
def version() -> str:
    """A template whose shell has other functions than these is built again."""
    return hashlib.sha256(read("serve_shell", *_LIBRARY).encode() + reseed.program()).hexdigest()


def as_template(vm: VmSpec) -> VmSpec:
    """The VM without anything that is its job's or its owner's."""
    return replace(
        vm,
        name="template",
        ssh_keys=(_STAND_IN_KEY,),
        command=None,
        cdrom=None,
        attachments=(),
        suspends_idle=False,
    )


def await_user_data() -> Request:
    return Request("user_data", f"{read(*_LIBRARY)}\nanswer=$(await_user_data)")


def prepare_template(vm: VmSpec, now: float) -> Request:
    calls = [
        ("prepare_runner",),
        ("install_reseed", _for_printf(reseed.program())),
        _set_clock_and_seed(now),  # so that a guest in which this fails never becomes a template
        ("forget_host_name",),
        ("forget_host_keys", *_HOST_KEYS),
        ("forget_owner_keys", _STAND_IN_KEY),
        *([("leave_networks", *_macs(vm))] if vm.interfaces else []),
    ]
    return Request("template", f"{_chain(calls)}\nshrink_memory; stand_by 3>&-")


def set_identity(vm: VmSpec, now: float) -> Request:
    calls = [
        _set_clock_and_seed(now),
        ("set_machine_id", vm.id.replace("-", "")),
        ("set_host_name", host_name(vm.name)),
        *(("set_host_key", kind, *_new_host_key(kind)) for kind in _HOST_KEYS),
        ("set_owner_keys", *vm.ssh_keys),
        *([("join_networks", *_macs(vm))] if vm.interfaces else []),
    ]
    return Request("identity", _chain(calls))


def start_command(vm: VmSpec) -> Request:
    assert vm.command is not None
    find_disks = "find_new_disks; " if vm.attachments else ""
    power_off = "poweroff || poweroff -f" if vm.is_kept else "power_off_at_once"
    return Request(
        "command",
        f"{runner.definitions(vm, vm.command)}{read(*runner.input_scripts(vm.command))}\n"
        f"take_command 3>&-; {{ {find_disks}run; {power_off}; }} 3>&- &",
    )


def _chain(calls: list[tuple[str, ...]]) -> str:
    """The answer is the name of the first function that fails."""
    steps = (f"answer={call[0]} && {shlex.join(call)} &&\n" for call in calls)
    return f"{''.join(steps)}answer={OK}"


def _set_clock_and_seed(now: float) -> tuple[str, ...]:
    record = reseed.record(now, secrets.token_bytes(reseed.SEED_BYTES))
    return "set_clock_and_seed", _for_printf(record)


def _new_host_key(kind: str) -> tuple[str, str]:
    key = _HOST_KEYS[kind]()
    private = key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.OpenSSH,
        serialization.NoEncryption(),
    )
    public = key.public_key().public_bytes(
        serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
    )
    return private.decode(), public.decode()


def _macs(vm: VmSpec) -> list[str]:
    return [interface.mac.lower() for interface in vm.interfaces]


def _for_printf(data: bytes) -> str:
    return "".join(f"\\{byte:03o}" for byte in data)
