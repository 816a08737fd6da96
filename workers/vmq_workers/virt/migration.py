"""The call that migrates a guest, in a thread of its own since it returns only at the end."""

import threading

import libvirt

from vmq.messaging.orders import MigrationTarget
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


class OutgoingMigration(threading.Thread):
    def __init__(
        self, handle: libvirt.virDomain, target: MigrationTarget, *, copy_disks: bool
    ) -> None:
        super().__init__(name=f"migrate-{handle.name()}", daemon=True)
        xml = relocate(handle.XMLDesc(WHOLE_XML), VmPaths.from_text(target.places))
        self.error: str | None = None
        self._domain = handle
        self._destination = target.libvirt_uri
        self._parameters = {
            libvirt.VIR_MIGRATE_PARAM_URI: target.migrate_uri,
            libvirt.VIR_MIGRATE_PARAM_DEST_XML: xml,
            libvirt.VIR_MIGRATE_PARAM_PERSIST_XML: xml,
        }
        # libvirt takes only some file systems for shared; here the site has said that it is.
        storage = libvirt.VIR_MIGRATE_NON_SHARED_INC if copy_disks else libvirt.VIR_MIGRATE_UNSAFE
        self._flags = _FLAGS | storage

    def run(self) -> None:
        try:
            self._domain.migrateToURI3(self._destination, self._parameters, self._flags)
        except libvirt.libvirtError as error:
            self.error = str(error)
