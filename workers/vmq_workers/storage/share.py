"""Whether the shared folder is there. Without its share, a mount point is a folder like any other.

So the share holds a marker. A host writes it only until it has first seen one, and only where the
folder is evidently the share.
"""

import logging
from pathlib import Path

from vmq_workers.errors import describe
from vmq_workers.layout import SHARE_MARKER, VM_ID, Layout
from vmq_workers.ports import Files, Mounting
from vmq_workers.storage.ledger import Ledger, ShareRecord

_log = logging.getLogger(__name__)


class Share:
    """Make it before the ledger's next incarnation. A host without shared storage has one too."""

    def __init__(self, layout: Layout, files: Files, ledger: Ledger) -> None:
        self._folder = None if layout.disks == layout.homes else layout.disks
        self._homes = layout.homes
        self._files = files
        self._ledger = ledger
        if ledger.share is None:
            is_inherited = self._folder is not None and ledger.has_run_before()
            ledger.set_share(ShareRecord(inherited=str(self._folder) if is_inherited else None))

    def problem(self) -> str | None:
        if self._folder is None:
            return None
        marker = self._folder / SHARE_MARKER
        try:
            if self._files.exists(marker) or self._adopt(self._folder):
                self._ledger.set_share(ShareRecord(marked=str(self._folder)))
                return None
        except OSError as error:
            return f"its shared storage cannot be used: {describe(error)}"
        return f"its shared storage is not mounted: mount it, or if it is, create {marker}"

    def _adopt(self, folder: Path) -> bool:
        """Mark the folder if that is safe, and return whether it was."""
        record = self._ledger.share or ShareRecord()
        if record.marked == str(folder) or not self._is_evidently_the_share(folder, record):
            return False
        try:
            self._files.write(folder / SHARE_MARKER, ())
        except FileExistsError:
            return True  # another host or thread was quicker
        _log.info("marked %s as the shared storage", folder)
        return True

    def _is_evidently_the_share(self, folder: Path, record: ShareRecord) -> bool:
        mounting = self._files.mounting(folder)
        if mounting is not Mounting.PLAIN:
            return mounting is Mounting.MOUNTED
        if any(map(VM_ID.fullmatch, self._files.listing(folder))):
            return True
        # It is rightly empty if the first release used it, and has left no VM on this host.
        return record.inherited == str(folder) and not self._files.listing(self._homes)
