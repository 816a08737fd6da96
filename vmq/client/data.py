"""The datasets and caches that commands can name."""

import builtins
from collections.abc import Callable, Iterator
from pathlib import Path

from vmq.client import uploading
from vmq.client.connection import Routes, path
from vmq.client.packing import FolderTar
from vmq.messaging.transfers import PlannedUpload, UploadKind
from vmq.model.views.data import CacheView, DatasetOptions, DatasetView


class Datasets(Routes):
    def list(self) -> builtins.list[DatasetView]:
        return self._api.get(list[DatasetView], path("datasets"))

    def add(
        self,
        name: str,
        folder: Path,
        *,
        project: str | None = None,
        shared: bool = False,
        on_progress: Callable[[int, int], None] = lambda sent_bytes, size_bytes: None,
    ) -> DatasetView:
        """Upload a folder, without what its `.vmqignore` names. Only admins may share one."""
        tar = FolderTar(Path(folder))
        tar.check_links_stay_inside()
        options = DatasetOptions(project=project, shared=shared, size_bytes=tar.size_bytes)
        self._api.request("POST", path("datasets", name, "check"), body=options)

        def blocks() -> Iterator[bytes]:
            sent_bytes = 0
            for block in tar.blocks():
                yield block
                on_progress(sent_bytes := sent_bytes + len(block), options.size_bytes)

        target, query = path("datasets", name), vars(options)
        plan = PlannedUpload(kind=UploadKind.DATASET, name=name, **query)
        return uploading.upload(self._api, plan, blocks(), DatasetView, "PUT", target, query)

    def remove(self, name: str) -> None:
        """Jobs that were submitted with the dataset keep it."""
        self._api.delete(path("datasets", name))


class Caches(Routes):
    def list(self) -> builtins.list[CacheView]:
        return self._api.get(list[CacheView], path("caches"))

    def remove(self, key: str) -> None:
        """The next job that names the key begins with an empty folder."""
        self._api.delete(path("caches", key))
