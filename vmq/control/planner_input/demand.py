"""Describes a stored job in the planner's terms."""

from math import ceil

from vmq.model.jobs import JobSpec
from vmq.model.resources import Resources
from vmq.model.units import MIB
from vmq.model.vms import ImageRef
from vmq.scheduling import snapshot
from vmq.store.tables import Job

DEMAND = (
    Job.id,
    Job.project,
    Job.user,
    Job.size,
    Job.queued_at,
    Job.spec,
    Job.image,
    Job.arch,
    Job.needs,
)


def planner_job(job: Job) -> snapshot.Job:
    return demand(*(getattr(job, column.key) for column in DEMAND))


def demand(
    job_id: int,
    project: str,
    user: str,
    size: Resources,
    queued_at: float,
    spec: JobSpec,
    image: ImageRef,
    arch: str,
    needs: frozenset[str],
) -> snapshot.Job:
    """From the columns in `DEMAND`, since a pass reads too many jobs to make objects of them."""
    return snapshot.Job(
        id=job_id,
        project=project,
        user=user,
        size=size,
        submitted_at=queued_at,
        quota=spec.quota,
        preemptible=spec.preemptible,
        priority=spec.priority,
        image=image.sha256,
        image_mib=ceil(image.size_bytes / MIB),
        arch=arch,
        needs=needs,
        host=spec.host,
        where=spec.where,
        apart=spec.apart,
        at=spec.at.timestamp() if spec.at else None,
        immediate=spec.now,
        deadline=spec.deadline.timestamp() if spec.deadline else None,
    )
