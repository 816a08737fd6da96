"""A store that fails, and that a second API cleans up in the middle of what the first is doing."""

from contextlib import suppress
from dataclasses import replace
from random import Random

from vmq.control.files import cleanup
from vmq.model.errors import StoreAway, Unreachable
from vmq.store.file_leases import FileLeases
from vmq.store.files import IMAGES, Files
from vmq.store.objects import Entry

_CLEAN_UP_CHANCE, _LOST_ANSWER_CHANCE = 0.5, 0.05


class SimulatedStore:
    """Only the files that are kept by content. Hosts fetch them from `cluster.api_storage`."""

    is_remote = False

    def __init__(self, cluster):
        self._cluster, self._random = cluster, Random(cluster.seed)
        self.contents = set()

    def run(self, work):
        """Call it with a control plane that has this store. Return False if an outage ends it."""
        plane = replace(self._cluster.plane)
        leases = FileLeases(plane.database, plane.clock, sleep=lambda _: None)
        vars(plane).update(store=self, files=_FilesInMemory(self, leases, self._cluster))
        with suppress(Unreachable):
            work(plane)
            return True
        return False

    def add(self, sha256):
        self._request(lambda: self.contents.add(sha256))

    def size(self, key):
        return self._request(lambda: 1 if key.removeprefix(IMAGES) in self.contents else None)

    def entries(self, prefix):
        names = self._request(lambda: sorted(self.contents)) if prefix == IMAGES else ()
        return [Entry(IMAGES + name, 1, 0.0) for name in names]

    def delete(self, keys):
        for key in keys:
            self._request(lambda key=key: self.contents.discard(key.removeprefix(IMAGES)))
            self._cluster.counts["deleted from the store"] += 1

    def _request(self, effect):
        self._cluster.api_storage.reach()
        answer = effect()
        if self._random.random() < _LOST_ANSWER_CHANCE:
            raise StoreAway("the store's answer was lost")
        return answer

    def let_another_api_clean_up(self):
        if self._random.random() < _CLEAN_UP_CHANCE:
            self._cluster.counts["cleaned up before a file was named"] += 1
            self.run(cleanup.delete_unused_files)


class _FilesInMemory(Files):
    """It needs no scratch file."""

    def __init__(self, store, leases, cluster):
        super().__init__(store, None, leases)
        self._cluster = cluster

    def store(self, blocks, max_mib=None):
        ref = self._cluster.api_storage.add_image(b"".join(blocks))
        self._put_leased(ref.sha256, lambda: self._store.add(ref.sha256))
        self._store.let_another_api_clean_up()
        return ref
