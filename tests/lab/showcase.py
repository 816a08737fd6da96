"""A simulated cluster with something to show on every page of the dashboard."""

from contextlib import contextmanager

from tests.lab.lessons import reserve, skip
from tests.lab.served_cluster import ServedCluster
from vmq.model.commands import Command
from vmq.model.units import DAY_S, HOUR_S, MINUTE_S

PAGES = {
    "overview": ("ada", ""),
    "queue": ("ada", "queue"),
    "jobs": ("admin", "jobs"),
    "vm": ("ada", "jobs/notebooks"),
    "snapshots": ("ada", "jobs/notebooks?tab=snapshots"),
    "array": ("ada", "jobs/sweep"),
    "task": ("ada", "jobs/sweep.3"),
    "step": ("ada", "jobs/report"),
    "new-vm": ("omar", "new/vm"),
    "new-command": ("ada", "new/command"),
    "hosts": ("admin", "hosts"),
    "host": ("admin", "hosts/rack4"),
    "timeline": ("admin", "timeline"),
    "month": ("admin", f"timeline?span_s={30 * DAY_S}"),
    "usage": ("admin", "shares?range=week"),
    "library": ("admin", "library"),
    "members": ("omar", "members"),
    "reservations": ("omar", "reservations"),
    "profile": ("ada", "profile"),
}
"""Who looks at each, and its address."""

_USERS = {"ada": "genomics", "lin": "ci", "omar": "teaching"}
_STUDENTS = ("bea", "chen", "dara", "emil")
_TRACEBACK = b"""Traceback (most recent call last):
  File "/work/simulate.py", line 41, in <module>
ValueError: the step size must be positive
"""


@contextmanager
def showcase(folder):
    settings = {"flower": {"url": "http://127.0.0.1:5555"}}
    with ServedCluster(folder, 0, settings=settings) as cluster:
        _set_up(cluster)
        _spend_some_days(cluster)
        _fill(cluster)
        yield cluster


def _set_up(cluster):
    for number in range(1, 6):
        size = {"cpus": 16, "memory": "64G", "disk": "500G", "gpus": 2 * (number == 4)}
        cluster.add_host(f"rack{number}", **size)
    cluster.add_image("debian")
    cluster.add_project("genomics", rights=("at",))
    cluster.add_project("ci")
    limits = {"user_max_cpus": 16, "user_max_jobs": 3, "max_storage_mib": 51200}
    cluster.add_project("teaching", rights=("at",), isolated=True, **limits)
    for user, project in _USERS.items():
        cluster.add_user(user, project, role="manager" if user == "omar" else "member")
    for student in _STUDENTS:
        cluster.add_user(student, "teaching")


def _spend_some_days(cluster):
    for day in range(4):
        jobs = [
            cluster.run(by=user, cpus=2 + (5 * day + 7 * place) % 13).id
            for place, user in enumerate(_USERS)
        ]
        cluster.advance(23 * HOUR_S, step_s=23 * HOUR_S)
        for job in jobs:
            cluster.act(job, "destroy")
        cluster.deliver()


def _fill(cluster):
    def submit(name, by, cpus, hours, **more):
        size = {"cpus": cpus, "memory_mib": cpus * 3072, "time_s": hours * HOUR_S}
        cluster.submit(name, by=by, image="debian", **size, **more)
        cluster.advance(4 * MINUTE_S, step_s=4 * MINUTE_S)

    simulate = Command(argv=("sh", "-c", "./simulate --seed $VMQ_INDEX"), results=("out.csv",))
    submit("sweep", "ada", 4, 2, command=simulate, array="1-12", throttle=2, host="rack1")
    cluster.print_to_console("sweep.1", b"done\n", "stdout")
    for index in range(1, 6):
        if index == 3:
            cluster.print_to_console("sweep.3", b"step 1 of 40\nstep 2 of 40\n", "stdout")
            cluster.print_to_console("sweep.3", _TRACEBACK, "stderr")
        cluster.finish(f"sweep.{index}", int(index == 3))
    submit("report", "ada", 1, 0.5, command=Command(argv=("make", "report")), after=("sweep",))
    submit("notebooks", "ada", 8, 4, keep=True, vnc=True, host="rack1")
    cluster.print_to_console("notebooks", b"Debian GNU/Linux 12 notebooks ttyS0\n\nlogin: ")
    submit("assemble", "ada", 12, 9, host="rack2")
    submit("build-main", "lin", 4, 1.5, host="rack2")
    submit("fuzz-parser", "lin", 14, 12, host="rack3")
    submit("lab", "bea", 2, 2, host="rack3")
    submit("test-matrix", "lin", 4, 1.75, count=4, host="rack4")
    submit("call-variants", "ada", 12, 4.5, host="rack5")
    submit("exam", "omar", 2, 2, count=8, at=cluster.time_in(3 * HOUR_S), host="rack3")
    cluster.book_maintenance("rack4", 4 * HOUR_S, 1.5 * HOUR_S, "new memory")
    lessons = {"at": 22 * HOUR_S, "time_s": 2 * HOUR_S, "every_s": 7 * DAY_S, "times": 8}
    booked = reserve(cluster, "tutorial", by="omar", count=4, memory_mib=2048, **lessons)
    skip(cluster, booked.starts[2], "tutorial", by="omar")
    submit("release-build", "lin", 16, 2)
    submit("grade-labs", "omar", 4, 1, count=3)
