"""The API's part in datasets, inputs and caches, and what guests must find of them."""

import gzip
import io
import tarfile

from tests.faults.simulation.promises import require
from tests.faults.simulation.store import SimulatedStore
from vmq.control.catalog import caches, datasets
from vmq.control.files import cleanup
from vmq.control.jobs import inputs
from vmq.model.data import DataKind
from vmq.model.views.data import DatasetOptions
from vmq.model.vms import files_of

DATASET = "corpus"
FETCHED = "out"
_ANY_DATA = "SELECT 1 FROM jobs WHERE attachments IS NOT NULL"


class SimulatedData:
    """Stands in for guests' output. Each guest sends back a file with its VM's id."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.ended = {}
        """For each VM whose command has ended, its job and the status."""
        self.store = SimulatedStore(cluster)
        self._attachments = {}
        self._is_restored = False

    def add_dataset(self, user):
        """Return whether the store let it be added."""

        def add(plane):
            caller, ref = self.cluster.callers[user], plane.files.store([b"text"])
            with plane.write(user) as tx:
                if not datasets.list_datasets(tx, caller):
                    datasets.record(tx, caller, DATASET, DatasetOptions(), ref, 1)

        return self.store.run(add)

    def remove_dataset(self, user):
        with self.cluster.plane.write(user) as tx:
            for each in datasets.list_datasets(tx, self.cluster.callers[user]):
                datasets.remove(tx, self.cluster.callers[user], each.name)

    def run_api_tasks(self):
        if not self.cluster.sql(_ANY_DATA).fetchone():
            return
        self.store.run(self._pack_and_save)
        self.store.run(cleanup.delete_unused_files)
        self._check_files_are_kept()

    def _pack_and_save(self, plane):
        inputs.pack_awaited(plane, plane.files, self)
        caches.save_sent_folders(plane, plane.files, self)

    # What `Output` does

    def blocks(self, vm, stream):
        packed, member = io.BytesIO(), tarfile.TarInfo(FETCHED)
        member.size = len(vm)
        with tarfile.open(fileobj=packed, mode="w") as tar:
            tar.addfile(member, io.BytesIO(vm.encode()))
        yield gzip.compress(packed.getvalue(), mtime=0)

    def discard(self, vm, stream):
        pass

    # Promise 10

    def check(self):
        for host, guest in self.cluster.guests():
            vm = guest.vm
            if vm.name == "template":
                continue
            for file in files_of(vm.attachments):
                is_there = host.files.get(guest.paths.image(file).path) is not None
                require(10, is_there, f"{host.name} has evicted a file of job {vm.job_id}")
            if not self._is_restored and self._attachments.get(vm.id) != vm.attachments:
                self._check_attachments(vm)

    def forget(self):
        """A restore brings back jobs as they were before their data was chosen."""
        self._attachments.clear()
        self._is_restored = True

    def _check_files_are_kept(self):
        live = {vm.id for vm in self.cluster.vms() if vm.state in ("running", "suspended")}
        for vm in live & self._attachments.keys():
            lost = {file.sha256 for file in files_of(self._attachments[vm])} - self.store.contents
            require(10, not lost, f"the API has deleted a file of VM {vm[:4]}")

    def _check_attachments(self, vm):
        def fixed(attachments):
            return [each for each in attachments if each.kind is not DataKind.CACHE]

        before = self._attachments.get(vm.id, vm.attachments)
        require(10, fixed(before) == fixed(vm.attachments), f"job {vm.job_id}'s data has changed")
        self._attachments[vm.id] = vm.attachments
        for each in vm.attachments:
            self.cluster.counts[f"guest with {each.kind}"] += bool(each.file)
            if each.kind is DataKind.CACHE:
                statuses = {self.ended[sender][1] for sender in self._senders(each.file)}
                require(10, statuses <= {0}, f"job {vm.job_id} has the cache of a failed job")
                continue
            require(10, each.file, f"job {vm.job_id} has started without its {each.kind}")
            if each.kind is DataKind.INPUT:
                self._check_inputs(vm, each)

    def _check_inputs(self, vm, attachment):
        (source,) = attachment.sources
        senders = [self.ended[sender][0] for sender in self._senders(attachment.file)]
        is_of_source = all(0 <= job - source.job <= 3 for job in senders)
        is_once = len(set(senders)) == len(senders) <= (1 if attachment.is_per_task else 3)
        require(10, is_of_source and is_once, f"job {vm.job_id} has the files of {senders}")

    def _senders(self, file):
        if file is None:
            return []
        content = self.cluster.api_storage.images[file.sha256].lstrip(b"\0") + bytes(1024)
        with tarfile.open(fileobj=io.BytesIO(content)) as tar:
            return [tar.extractfile(member).read().decode() for member in tar]
