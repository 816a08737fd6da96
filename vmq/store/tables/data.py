"""Datasets and caches. Their files lie among the images, by content."""

from sqlalchemy.orm import Mapped, mapped_column

from vmq.model.vms import ImageRef
from vmq.store.columns import Json, Serial, Table


class Dataset(Table):
    __tablename__ = "datasets"

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    name: Mapped[str] = mapped_column(index=True)
    project: Mapped[str | None]
    """None for a shared one."""
    owner: Mapped[str] = mapped_column(server_default="")
    """The member of an isolated project whose own it is, or "" if it is the project's."""
    user: Mapped[str]
    ref: Mapped[ImageRef] = mapped_column(Json(ImageRef))
    files: Mapped[int]
    added_at: Mapped[float]


class Cache(Table):
    __tablename__ = "caches"

    project: Mapped[str] = mapped_column(primary_key=True)
    owner: Mapped[str] = mapped_column(primary_key=True, default="", server_default="")
    """The user whose own it is, or "" if it is the project's."""
    key: Mapped[str] = mapped_column(primary_key=True)
    ref: Mapped[ImageRef] = mapped_column(Json(ImageRef))
    job_id: Mapped[int]
    saved_at: Mapped[float]
    used_at: Mapped[float]


class CacheSave(Table):
    """A folder that a successful job has sent, and that the API has yet to make a cache."""

    __tablename__ = "cache_saves"

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    project: Mapped[str]
    owner: Mapped[str] = mapped_column(server_default="")
    key: Mapped[str]
    job_id: Mapped[int]
