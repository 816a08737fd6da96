"""Reads the Standard Workload Format of the Parallel Workloads Archive."""

import re
from typing import NamedTuple

from vmq.model.errors import BadLine
from vmq.model.resources import Resources
from vmq.scheduling.snapshot import Job
from vmq.simulation.formats.fields import JobNumbers, number, whole
from vmq.simulation.workload import (
    MAX_HOSTS,
    NO_RUN_TIME,
    RUN_TIMES_STAND_IN,
    Request,
    Skip,
    Workload,
)

PROCESSOR = Resources(cpus=1, memory_mib=1024)
_FIELDS = 18
_SIZE_HEADER = re.compile(r";\s*max(procs|nodes)\s*:\s*(\S+)", re.IGNORECASE)


class _Entry(NamedTuple):
    line: int
    job: int
    submit: float
    run_s: float
    given: int
    asked: int
    time_s: float
    user: str
    group: str


def read_swf(text: str, processors: int | None = None) -> Workload:
    """`processors` takes the place of the header's number."""
    entries, sizes, notes = [], {}, []
    for line, content in enumerate(map(str.strip, text.split("\n")), 1):
        if header := _SIZE_HEADER.match(content):
            size = whole(header[2], f"Max{header[1]}", line)
            if size > MAX_HOSTS:
                raise BadLine(line, f"the machine has {size:,} hosts; the limit is {MAX_HOSTS:,}")
            sizes[header[1].lower()] = max(size, 0)
        elif content and not content.startswith(";"):
            entries.append(_entry(content.partition(";")[0].split(), line))

    processors = processors or sizes.get("procs") or sizes.get("nodes")
    if not processors:
        widest = max((max(entry.given, entry.asked) for entry in entries), default=1)
        processors = min(max(widest, 1), MAX_HOSTS)
        notes.append("the file has no MaxProcs, so the machine is as large as the widest job")
    if entries and all(entry.time_s <= 0 for entry in entries):
        entries = [entry._replace(time_s=entry.run_s) for entry in entries]
        notes.append(RUN_TIMES_STAND_IN)
    numbers = JobNumbers()
    requests, skips = [], []
    for entry in entries:
        if cause := _why_unusable(entry, processors):
            skips.append(Skip(str(entry.job), cause))
        else:
            requests.append(_request(entry, numbers))
    return Workload(requests=requests, hosts=[PROCESSOR] * processors, skips=skips, notes=notes)


def _entry(fields: list[str], line: int) -> _Entry:
    if len(fields) != _FIELDS:
        raise BadLine(
            line,
            f"a job has {_FIELDS} fields with white space between them, and this has "
            f"{len(fields)}; a comment begins with ';'",
        )
    for index in (3, 6, 7, *range(10, _FIELDS + 1)):
        number(fields[index - 1], f"field {index}", line)
    return _Entry(
        line,
        whole(fields[0], "the job's number (field 1)", line),
        number(fields[1], "the submit time (field 2)", line),
        number(fields[3], "the run time (field 4)", line),
        whole(fields[4], "the processors given (field 5)", line),
        whole(fields[7], "the processors asked (field 8)", line),
        number(fields[8], "the time asked (field 9)", line),
        fields[11],
        fields[12],
    )


def _why_unusable(entry: _Entry, processors: int) -> str | None:
    width = max(entry.given, entry.asked)
    if width > processors:
        return f"it needs more than the machine's {processors:,} processors"
    if entry.run_s <= 0:
        return NO_RUN_TIME if entry.run_s == 0 else "its run time is unknown"
    if width <= 0:
        return "its number of processors is unknown"
    if entry.time_s <= 0:
        return "its time asked is unknown"
    return "its submit time is unknown" if entry.submit < 0 else None


def _request(entry: _Entry, numbers: JobNumbers) -> Request:
    job = Job(
        id=numbers.claim(entry.job, entry.line),
        project=entry.group,
        user=entry.user,
        size=PROCESSOR,
        submitted_at=entry.submit,
    )
    count = entry.asked if entry.asked > 0 else entry.given
    return Request(job, count, entry.time_s, min(entry.run_s, entry.time_s))
