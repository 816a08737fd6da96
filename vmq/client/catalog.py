"""The images and networks that jobs can name."""

import builtins
from collections.abc import Iterable
from contextlib import suppress

from vmq.client import uploading
from vmq.client.connection import Routes, path
from vmq.messaging.transfers import PlannedUpload, UploadKind
from vmq.model.errors import NotFound
from vmq.model.views.cluster import ImageOptions, ImageView, NetworkView
from vmq.model.views.data import PlannedImage

_DEFAULTS = ImageOptions()


class Images(Routes):
    def list(self) -> builtins.list[ImageView]:
        return self._api.get(list[ImageView], path("images"))

    def upload(
        self,
        name: str,
        chunks: Iterable[bytes],
        options: ImageOptions = _DEFAULTS,
        *,
        size_bytes: int | None = None,
    ) -> ImageView:
        """Send a disk image in pieces. The server unpacks and converts it, if need be.

        With `size_bytes`, one that has no room is refused before any of it is sent, and a cluster
        whose store is S3 is sent it there directly.
        """
        if size_bytes:
            planned = PlannedImage(project=options.project, size_bytes=size_bytes)
            with suppress(NotFound):  # from an older server; any other, the upload gets too
                self._api.request("POST", path("images", name, "check"), body=planned)
        target, query = path("images", name), vars(options) | {"size_bytes": size_bytes}
        plan = PlannedUpload(
            kind=UploadKind.IMAGE, name=name, project=options.project, size_bytes=size_bytes or 0
        )
        return uploading.upload(self._api, plan, chunks, ImageView, "PUT", target, query)

    def fetch(self, name: str, url: str, options: ImageOptions = _DEFAULTS) -> ImageView:
        """Have the server download an image. Only admins may."""
        target = path("images", name, "fetch")
        return self._api.call(
            ImageView, "POST", target, query=vars(options), body={"url": url}, no_timeout=True
        )

    def share(self, name: str, *, shared: bool = True) -> ImageView:
        return self._api.post(ImageView, path("images", name, "share"), {"shared": shared})

    def remove(self, name: str) -> None:
        """Jobs that already use the image keep it."""
        self._api.delete(path("images", name))


class Networks(Routes):
    def list(self) -> builtins.list[NetworkView]:
        return self._api.get(list[NetworkView], path("networks"))

    def add(self, network: NetworkView) -> NetworkView:
        return self._api.post(NetworkView, path("networks"), network)

    def allow(self, name: str, projects: tuple[str, ...] | None) -> NetworkView:
        """Say which projects may use a network; None for all."""
        body = {"projects": projects}
        return self._api.call(NetworkView, "PATCH", path("networks", name), body=body)

    def remove(self, name: str) -> None:
        self._api.delete(path("networks", name))
