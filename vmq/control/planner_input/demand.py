"""Describes a stored job in the planner's terms."""

import math
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row

from vmq.control.planner_input.cpus import cpu_features
from vmq.control.planner_input.supply import hardware_needs
from vmq.model.jobs import JobSpec
from vmq.model.units import MIB
from vmq.model.vms import Attachment, Hardware, files_of
from vmq.scheduling import snapshot
from vmq.store.tables import Job

JOB_COLUMNS = (
    *(Job.id, Job.project, Job.user, Job.queued_at),
    *(Job.spec, Job.size, Job.image, Job.attachments, Job.arch, Job.needs, Job.template_digest),
)
"""All that `planner_job` reads. A pass reads too many jobs to make objects of them."""


def planner_job(job: Job | Row[Any], hardware: Sequence[Hardware | None] = ()) -> snapshot.Job:
    """`hardware` is what its VMs have had since they started."""
    spec, image = job.spec, job.image
    return snapshot.Job(
        id=job.id,
        project=job.project,
        user=job.user,
        size=job.size,
        submitted_at=job.queued_at,
        quota=spec.quota,
        preemptible=spec.preemptible,
        priority=spec.priority,
        image=image.sha256,
        image_mib=math.ceil(image.size_bytes / MIB),
        data=_data(job.attachments) if job.attachments else (),
        template=None if hardware else template_key(job),
        arch=job.arch,
        needs=job.needs | hardware_needs(hardware) if hardware else job.needs,
        cpu_features=cpu_features(hardware) if hardware else frozenset(),
        host=spec.host,
        where=spec.where,
        apart=spec.apart,
        at=spec.at.timestamp() if spec.at else None,
        immediate=spec.now,
        deadline=spec.deadline.timestamp() if spec.deadline else None,
        keep=bool(spec.keep),
        reservation=spec.reservation,
    )


def template_key(job: Job | Row[Any]) -> str | None:
    """The same for all jobs that one template can serve."""
    if (digest := job.template_digest) is None:
        return None
    return f"{digest}-{job.size.cpus}-{job.size.memory_mib}-{job.size.disk_mib}"


def _data(attachments: tuple[Attachment, ...]) -> tuple[tuple[str, int], ...]:
    sizes_mib = {file.sha256: math.ceil(file.size_bytes / MIB) for file in files_of(attachments)}
    return tuple(sizes_mib.items())


def time_left_s(spec: JobSpec, used_s: float) -> float:
    return math.inf if spec.time_s is None else max(spec.time_s - used_s, 1.0)
