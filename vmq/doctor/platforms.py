"""Says whether a host can run guests with UEFI and with a TPM. Neither is required."""

import os
from collections.abc import Iterator

from vmq.model.hosts import Capabilities, Feature
from vmq.model.views.health import Finding, ok, problem, warning
from vmq.settings.worker import Libvirt

_RESTART = "and restart the worker"


def check_platforms(capabilities: Capabilities, libvirt: Libvirt) -> Iterator[Finding]:
    lacks = [f for f in (Feature.UEFI, Feature.SECURE_BOOT) if f not in capabilities.features]
    if lacks:
        text = f"this host gets no jobs that need {' or '.join(lacks)}"
        yield warning("uefi", text, f"install ovmf (edk2-ovmf on RHEL), {_RESTART}")
    else:
        yield ok("uefi", f"with Secure Boot, from {', '.join(capabilities.loaders)}")

    states = libvirt.tpm_states.absolute()
    existing = next(path for path in (states, *states.parents) if os.path.exists(path))  # noqa: PTH110
    if Feature.TPM not in capabilities.features:
        text = "this host gets no jobs that need a TPM"
        yield warning("tpm", text, f"install swtpm and swtpm-tools, {_RESTART}")
    elif not os.access(existing, os.W_OK):
        remedy = "run this as the worker's user, and check libvirt.swtpm_dir"
        yield problem("tpm", f"cannot write to {states}, so no TPM could be moved", remedy)
    else:
        yield ok("tpm", f"swtpm keeps its states in {states}")
