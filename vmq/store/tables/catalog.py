"""The images, networks and folders that jobs can name."""

from sqlalchemy.orm import Mapped, mapped_column

from vmq.model.platforms import Platform
from vmq.model.vms import ImageFormat, ImageRef, NetworkKind
from vmq.store.columns import Json, Serial, Table


class Image(Table):
    __tablename__ = "images"

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    name: Mapped[str] = mapped_column(index=True)
    project: Mapped[str | None]
    shared: Mapped[bool]
    sha256: Mapped[str]
    format: Mapped[ImageFormat]
    size_bytes: Mapped[int]
    arch: Mapped[str]
    disk_mib: Mapped[int]
    memory_mib: Mapped[int]
    platform: Mapped[Platform | None] = mapped_column(Json(Platform))
    """None for an image that the first release added."""
    added_at: Mapped[float]
    not_cleaned: Mapped[tuple[str, ...] | None]

    @property
    def ref(self) -> ImageRef:
        return ImageRef(self.sha256, self.format, self.size_bytes)

    @ref.setter
    def ref(self, ref: ImageRef) -> None:
        self.sha256, self.format, self.size_bytes = ref.sha256, ref.format, ref.size_bytes


class Network(Table):
    __tablename__ = "networks"

    name: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[NetworkKind]
    source: Mapped[str | None]
    projects: Mapped[tuple[str, ...] | None]
    """None for everyone."""


class Folder(Table):
    """A tar that was uploaded for a command. Its file lies among the images."""

    __tablename__ = "folders"

    id: Mapped[str] = mapped_column(primary_key=True)
    user: Mapped[str]
    project: Mapped[str | None]
    """Whose storage quota it counts against."""
    ref: Mapped[ImageRef] = mapped_column(Json(ImageRef))
    added_at: Mapped[float] = mapped_column(index=True)


class Upload(Table):
    """The room that a file holds in a project's storage quota while it arrives."""

    __tablename__ = "uploads"

    id: Mapped[str] = mapped_column(primary_key=True)
    project: Mapped[str]
    size_bytes: Mapped[int]
    expires_at: Mapped[float]
