"""Carries requests about one delegated job to its zone, and translates the zone's ids and names."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

from sqlalchemy import select

from vmq.client import Client
from vmq.control.core.access import Caller
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.federation.link import Link
from vmq.model.errors import Refused, VmqError
from vmq.model.operations import OperationKind
from vmq.model.views.jobs import JobView, OperationView
from vmq.store.tables import Delegation, Job, RemoteOperation, Zone


@dataclass(frozen=True, kw_only=True)
class Relay:
    """Holds no rows, so it can be used after the transaction that made it."""

    plane: ControlPlane
    caller: Caller
    job_id: int
    job_name: str
    zone: str
    link: Link | None
    """None if the zone was removed."""
    is_online: bool
    last_seen: JobView | None
    """None if the zone has not confirmed that it has the job."""

    @classmethod
    def of(cls, plane: ControlPlane, tx: Transaction, caller: Caller, job: Job) -> Self:
        delegation = tx.session.get_one(Delegation, job.id)
        zone = tx.session.get(Zone, delegation.cluster_id)
        return cls(
            plane=plane,
            caller=caller,
            job_id=job.id,
            job_name=job.name,
            zone=job.zone or "",
            link=Link.to(tx, zone) if zone else None,
            is_online=zone is not None and zone.online,
            last_seen=delegation.remote,
        )

    @property
    def can_connect(self) -> bool:
        return self.is_online and self.last_seen is not None

    @contextmanager
    def connect(self) -> Iterator[tuple[Client, JobView]]:
        """Yield the zone's client, and the job with the zone's ids. Errors use its local name."""
        if self.link is None:
            raise Refused(f"job {self.job_name} was in zone {self.zone}, which has been removed")
        if not self.is_online:
            raise Refused(
                f"job {self.job_name} is in zone {self.zone}, which is offline; try later"
            )
        if self.last_seen is None:
            raise Refused(f"zone {self.zone} does not have job {self.job_name}; see `vmq why`")
        try:
            with self.link.client() as client:
                yield client, self.last_seen
        except VmqError as error:
            raise type(error)(self.with_local_name(str(error))) from None

    def with_local_name(self, text: str) -> str:
        return text.replace(self.last_seen.name, self.job_name) if self.last_seen else text

    def qualified_host(self, name: str) -> str:
        return f"{self.zone}/{name}"

    def register_operation(self, tx: Transaction, theirs: OperationView) -> OperationView:
        """Give the zone's operation a local id, by which clients can wait for it."""
        known = select(RemoteOperation.id).filter_by(job_id=self.job_id, remote_id=theirs.id)
        if (number := tx.session.scalar(known)) is None:
            number = tx.cluster.last_operation = tx.cluster.last_operation + 1
            tx.session.add(RemoteOperation(id=number, job_id=self.job_id, remote_id=theirs.id))
        return self.operation_view(number, theirs)

    def operation_view(self, number: int, theirs: OperationView) -> OperationView:
        is_secret = theirs.kind is OperationKind.MONITOR and not self.caller.admin
        return replace(
            theirs,
            id=number,
            job=self.job_id,
            vm=self.with_local_name(theirs.vm),
            host=self.qualified_host(theirs.host),
            target=theirs.target and self.qualified_host(theirs.target),
            result=None if is_secret else theirs.result,
        )
