"""Finds the host's builds of UEFI, in the descriptors that their packages install for QEMU.

libvirt can choose from these too, but does not say what it would choose, and a VM must get the same
build on every host: its variable store and its saved memory fit no other.
"""

import json
import logging
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from vmq_workers.virt.hypervisor import UefiBuild

_FOLDERS = (Path("/usr/share/qemu/firmware"), Path("/etc/qemu/firmware"))
_log = logging.getLogger(__name__)


def find_builds(
    arch: str, machine: str, folders: Sequence[Path] = _FOLDERS
) -> tuple[UefiBuild, ...]:
    """The best first. A descriptor replaces one of the same name in an earlier folder."""
    descriptors = {path.name: path for folder in folders for path in folder.glob("*.json")}
    builds = []
    for _, path in sorted(descriptors.items()):
        try:
            if (text := path.read_text()) and (build := _read(text, arch, machine)):
                builds.append(build)
        except (OSError, ValueError, LookupError, TypeError) as error:
            _log.warning("the firmware descriptor %s is left out: %r", path, error)
    # A build that could enforce Secure Boot, but has no keys to, is slower and gains nothing.
    return tuple(sorted(builds, key=lambda build: build.needs_smm))


def _read(text: str, arch: str, machine: str) -> UefiBuild | None:
    descriptor = json.loads(text)
    mapping, features = descriptor["mapping"], descriptor["features"]
    is_for_machine = any(
        target["architecture"] == arch and fnmatchcase(machine, pattern)
        for target in descriptor["targets"]
        for pattern in target["machines"]
    )
    has_variables = mapping["device"] == "flash" and "nvram-template" in mapping
    if not ("uefi" in descriptor["interface-types"] and is_for_machine and has_variables):
        return None
    files = mapping["executable"], mapping["nvram-template"]
    if not all(file["format"] == "raw" and Path(file["filename"]).is_file() for file in files):
        return None
    return UefiBuild(
        loader=files[0]["filename"],
        variables=Path(files[1]["filename"]),
        has_secure_boot={"secure-boot", "enrolled-keys", "requires-smm"} <= set(features),
        needs_smm="requires-smm" in features,
    )
