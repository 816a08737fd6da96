"""What APIs that share a store must know of each other."""

from sqlalchemy.orm import Mapped, mapped_column

from vmq.store.columns import Table


class FileLease(Table):
    """A file that an API is storing or deleting. See `vmq.store.file_leases`."""

    __tablename__ = "file_leases"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    is_deleting: Mapped[bool]
    expires_at: Mapped[float]


class StagedUpload(Table):
    """A file that its sender puts straight into the store, and that does not count yet."""

    __tablename__ = "staged_uploads"

    id: Mapped[str] = mapped_column(primary_key=True)
    """Also that of the `Upload` that holds its room in a quota."""
    sender: Mapped[str] = mapped_column(index=True)
    """Like "user ada" or "host a"."""
    size_bytes: Mapped[int]
    id_in_store: Mapped[str]
    expires_at: Mapped[float]


class StoreCheck(Table):
    """What one API last found of the store."""

    __tablename__ = "store_checks"

    api: Mapped[str] = mapped_column(primary_key=True)
    """Its machine's name and its port."""
    store: Mapped[str]
    """Where it looks."""
    store_id: Mapped[str | None]
    """What it has read there, which is the same for all who share one store."""
    problem: Mapped[str | None]
    failed_at: Mapped[float | None]
    """When it last noticed that any of its requests had failed."""
    checked_at: Mapped[float]
