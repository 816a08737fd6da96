"""Short ways to describe a cluster. A host holds two VMs of the default size."""

import math
from dataclasses import replace

from vmq.model.projects import Terms
from vmq.model.resources import Resources
from vmq.scheduling.admission import admit
from vmq.scheduling.config import Config
from vmq.scheduling.decisions import Accepted
from vmq.scheduling.snapshot import Active, Host, Job, Phase, Snapshot, Waiting

VM = Resources(1, 1000, 100)
WHOLE_HOST = Resources(2, 2000, 100)
SAVE_S = 20


def host(name, size=None, **fields):
    return Host(name=name, size=size or Resources(2, 2000, 100_000), **fields)


def job(number, **fields):
    defaults = {"project": "p", "user": "u", "size": VM, "submitted_at": number - 1000}
    return Job(id=number, **defaults | fields)


def waiting(number, time_s=1000, count=1, **fields):
    return Waiting(job=job(number, **fields), time_s=time_s, count=count)


def running(number, hosts, ends_at=math.inf, phase=Phase.RUNNING, since=0, **fields):
    """`hosts` has a letter for each VM."""
    return Active(
        job=job(number, **fields), hosts=tuple(hosts), since=since, ends_at=ends_at, phase=phase
    )


def cluster(hosts="ab", *, projects=None, config=None, **fields):
    return Snapshot(
        hosts=tuple(host(each) if isinstance(each, str) else each for each in hosts),
        projects={"p": Terms(), "q": Terms()} | (projects or {}),
        config=Config(**config or {}),
        **fields,
    )


def accepted(snapshot, new, now=0):
    """The snapshot once the job is in it."""
    verdict = admit(snapshot, new, now, admin=True)
    assert isinstance(verdict, Accepted), verdict
    others = [replace(w, slot=verdict.moved.get(w.job.id, w.slot)) for w in snapshot.waiting]
    return replace(snapshot, waiting=[*others, replace(new, slot=verdict.slot)])


def started(planned):
    return {start.job: "".join(start.hosts) for start in planned.starts}


def wait_of(planned, number):
    return next(wait for wait in planned.waits if wait.job == number)
