"""Who may use the cluster."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from vmq.model.projects import Terms
from vmq.store.columns import Json, Serial, Table


class Project(Table):
    __tablename__ = "projects"

    name: Mapped[str] = mapped_column(primary_key=True)
    terms: Mapped[Terms] = mapped_column(Json(Terms))


class User(Table):
    __tablename__ = "users"

    name: Mapped[str] = mapped_column(primary_key=True)
    admin: Mapped[bool]
    projects: Mapped[tuple[str, ...]]

    tokens: Mapped[list["Token"]] = relationship(cascade="all, delete-orphan", order_by="Token.id")


class Token(Table):
    __tablename__ = "tokens"

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    user: Mapped[str] = mapped_column(ForeignKey("users.name"), index=True)
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[float]
    expires_at: Mapped[float | None]
