"""libvirt's block copy, which copies a disk under a running guest and leaves its chain alone."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import libvirt

from vmq_workers.virt.domain_xml import text_of
from vmq_workers.virt.migration import has_synchronous_writes

_FLAGS = libvirt.VIR_DOMAIN_BLOCK_COPY_SHALLOW | libvirt.VIR_DOMAIN_BLOCK_COPY_TRANSIENT_JOB
# Without it, the copy may never catch up with a guest that writes all the time.
_SYNCHRONOUS_WRITES: int = getattr(libvirt, "VIR_DOMAIN_BLOCK_COPY_SYNCHRONOUS_WRITES", 0)


def begin(handle: libvirt.virDomain, disk: Path, path: Path) -> None:
    """libvirt formats the file, and gives it the disk's own backing file."""
    copy = Element("disk", type="file")
    SubElement(copy, "driver", type="qcow2")
    SubElement(copy, "source", file=str(path))
    flags = _FLAGS | (_SYNCHRONOUS_WRITES if has_synchronous_writes(handle.connect()) else 0)
    handle.blockCopy(str(disk), text_of(copy), flags=flags)


def progress(handle: libvirt.virDomain, disk: Path) -> float | None:
    """libvirt keeps `cur` below `end` until the copy is a mirror."""
    if not (job := handle.blockJobInfo(str(disk))):
        return None
    return job["cur"] / job["end"] if job["end"] else 0.0
