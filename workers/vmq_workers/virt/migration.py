"""The call that migrates a guest, in a thread of its own since it returns only at the end."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager

import libvirt

from vmq.messaging.orders import MigrationTarget
from vmq.model.errors import VmqError
from vmq_workers.layout import VmPaths
from vmq_workers.virt.domain_xml import relocate

WHOLE_XML = libvirt.VIR_DOMAIN_XML_SECURE | libvirt.VIR_DOMAIN_XML_MIGRATABLE
_FLAGS = (
    libvirt.VIR_MIGRATE_PEER2PEER  # the daemons see it through even if the worker dies
    | libvirt.VIR_MIGRATE_LIVE
    | libvirt.VIR_MIGRATE_AUTO_CONVERGE
    | libvirt.VIR_MIGRATE_PERSIST_DEST
    | libvirt.VIR_MIGRATE_UNDEFINE_SOURCE
)
# Throttling the guest's CPUs does not apply while its disks are copied. With this flag each write
# waits for the destination, so the copy always catches up.
_SYNCHRONOUS_WRITES: int = getattr(libvirt, "VIR_MIGRATE_NON_SHARED_SYNCHRONOUS_WRITES", 0)
_SYNCHRONOUS_WRITES_SINCE = 8_000_000


def has_synchronous_writes(conn: libvirt.virConnect) -> bool:
    return bool(conn.getLibVersion() >= _SYNCHRONOUS_WRITES_SINCE)


class OutgoingMigration(threading.Thread):
    """`open_domain` finds the domain on a connection that the call may keep to itself."""

    def __init__(
        self,
        handle: libvirt.virDomain,
        target: MigrationTarget,
        open_domain: Callable[[str], AbstractContextManager[libvirt.virDomain]],
        *,
        copy_disks: bool,
    ) -> None:
        super().__init__(name=f"migrate-{handle.name()}", daemon=True)
        xml = relocate(handle.XMLDesc(WHOLE_XML), VmPaths.from_text(target.places))
        self.error: str | None = None
        self._vm = handle.UUIDString()
        self._open_domain = open_domain
        self._destination = target.libvirt_uri
        self._parameters = {
            libvirt.VIR_MIGRATE_PARAM_URI: target.migrate_uri,
            libvirt.VIR_MIGRATE_PARAM_DEST_XML: xml,
            libvirt.VIR_MIGRATE_PARAM_PERSIST_XML: xml,
        }
        # libvirt takes only some file systems for shared; here the site has said that it is.
        storage = libvirt.VIR_MIGRATE_NON_SHARED_INC if copy_disks else libvirt.VIR_MIGRATE_UNSAFE
        self._flags = _FLAGS | storage
        # The destination is given the flags too, and refuses any that it does not know.
        if copy_disks and target.synchronous_writes and has_synchronous_writes(handle.connect()):
            self._flags |= _SYNCHRONOUS_WRITES

    def run(self) -> None:
        try:
            with self._open_domain(self._vm) as handle:
                handle.migrateToURI3(self._destination, self._parameters, self._flags)
        except VmqError as error:
            self.error = str(error)
