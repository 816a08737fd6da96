"""Reads Haizea's lease workloads: the XML format, its annotations, and the older text format."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from vmq.model.errors import BadLine
from vmq.model.resources import Resources, extras_of
from vmq.scheduling.snapshot import Job
from vmq.simulation.formats.fields import JobNumbers, number, whole
from vmq.simulation.formats.xml_tree import Element, parse_xml
from vmq.simulation.workload import MAX_HOSTS, NO_RUN_TIME, Request, Skip, Workload, covering

_PERCENT = 100
_SPAN = re.compile(r"\+?(?:([0-9]{1,5}):)?([0-9]{1,7}):([0-9]{1,2}):([0-9]{1,2}(?:\.[0-9]*)?)")
_TEXT_FIELDS = 10
_PROJECT = "haizea"


def read_lwf(data: bytes) -> Workload:
    root = parse_xml(data, "lease-workload")
    hosts: list[Resources] = []
    if site := root.find("site"):
        for count, size in _node_sets(site.child("nodes")):
            if len(hosts) + count > MAX_HOSTS:
                raise BadLine(site.line, f"the site has too many nodes; the limit is {MAX_HOSTS:,}")
            hosts += [size] * count
    numbers, notes = JobNumbers(), list[str]()
    entries = root.child("lease-requests").all("lease-request")
    requests = [_request(entry, nth, numbers, notes) for nth, entry in enumerate(entries, 1)]
    return _in_whole_cpus(requests, hosts, notes)


def _request(entry: Element, nth: int, numbers: JobNumbers, notes: list[str]) -> Request:
    lease = entry.child("lease")
    job_id = numbers.claim(
        whole(lease.attributes.get("id", str(nth)), "id", lease.line), lease.line
    )
    node_sets = _node_sets(lease.child("nodes"))
    sizes = {size for _, size in node_sets}
    if len(sizes) > 1:
        notes.append(f"lease {job_id} has VMs of several sizes, and all are given the largest")
    preemptible = lease["preemptible"].lower()
    if preemptible not in ("true", "false"):
        raise BadLine(lease.line, f"preemptible must be true or false, not {preemptible[:40]!r}")
    job = Job(
        id=job_id,
        project=_PROJECT,
        user=lease.attributes.get("user", ""),
        size=covering(sizes),
        submitted_at=_span(entry, "arrival"),
        preemptible=preemptible == "true",
    )
    lease.child("start")  # a lease must have one, though an annotation need not
    time_s = _span(lease.child("duration"), "time")
    real = entry.find("realduration")
    run_s = min(time_s, _span(real, "time")) if real else time_s
    return Request(_with_terms(job, lease, 0), sum(n for n, _ in node_sets), time_s, run_s)


def _with_terms(job: Job, source: Element, origin: float) -> Job:
    """Apply the start, deadline and software of a lease or an annotation."""
    if start := source.find("start"):
        exact = start.find("exact")
        at = origin + _span(exact, "time") if exact else None
        job = replace(job, at=at, immediate=start.find("now") is not None)
    if deadline := source.find("deadline"):
        job = replace(job, deadline=origin + _span(deadline, "time"))
    if software := source.find("software"):
        job = replace(job, image=None, image_mib=0)
        if image := software.find("disk-image"):
            job = replace(
                job, image=image["id"], image_mib=whole(image["size"], "size", image.line, 0)
            )
    return job if job.at is not None else replace(job, deadline=None)


def annotate(workload: Workload, data: bytes) -> Workload:
    """Annotations go by their ids or, if they have none, in order."""
    annotations = parse_xml(data, "lease-annotations").all("lease-annotation")
    by_job = {r.job.id: each for r, each in zip(workload.requests, annotations, strict=False)}
    if any("id" in each.attributes for each in annotations):
        by_job = {whole(each["id"], "id", each.line): each for each in annotations}
    requests = [
        replace(r, job=_with_terms(r.job, by_job[r.job.id], r.job.submitted_at))
        if r.job.id in by_job
        else r
        for r in workload.requests
    ]
    return replace(workload, requests=requests)


def _span(element: Element, attribute: str) -> float:
    match = _SPAN.fullmatch(element[attribute])
    if match is None:
        problem = (
            f"{attribute} must be like HH:MM:SS or DD:HH:MM:SS, not {element[attribute][:40]!r}"
        )
        raise BadLine(element.line, problem)
    days, hours, minutes, seconds = map(float, match.groups("0"))
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds


def _node_sets(nodes: Element) -> list[tuple[int, Resources]]:
    """CPUs are in percent here."""
    node_sets = []
    for node_set in nodes.all("node-set") or [nodes.child("node-set")]:
        amounts = {
            res["type"].lower(): sum(
                whole(part["amount"], "amount", part.line, 0)
                for part in res.all("instance") or [res]
            )
            for res in node_set.all("res") or [node_set.child("res")]
        }
        cpus, memory_mib, disk_mib = (amounts.pop(name, 0) for name in ("cpu", "memory", "disk"))
        size = Resources(
            cpus, memory_mib, disk_mib, extras_of({k: n for k, n in amounts.items() if n})
        )
        node_sets.append((whole(node_set["numnodes"], "numnodes", node_set.line, 1), size))
    return node_sets


def _in_whole_cpus(
    requests: Sequence[Request], hosts: Sequence[Resources], notes: Sequence[str]
) -> Workload:
    """Turn percent into the largest unit that leaves every amount whole."""
    sizes = {*hosts, *(request.job.size for request in requests)}
    unit = math.gcd(_PERCENT, *(size.cpus for size in sizes))
    scaled = {size: replace(size, cpus=size.cpus // unit) for size in sizes}
    usable = [request for request in requests if request.run_s > 0]
    return Workload(
        requests=[replace(r, job=replace(r.job, size=scaled[r.job.size])) for r in usable],
        hosts=[scaled[size] for size in hosts],
        cpu_parts=_PERCENT // unit,
        skips=[Skip(str(r.job.id), NO_RUN_TIME) for r in requests if r.run_s <= 0],
        notes=notes,
    )


def read_text_lwf(text: str) -> Workload:
    requests: list[Request] = []
    for line, content in enumerate(text.split("\n"), 1):
        if not (fields := content.partition("#")[0].split()):
            continue
        if len(fields) != _TEXT_FIELDS:
            problem = f"it is not XML, nor a lease of {_TEXT_FIELDS} fields: it has {len(fields)}"
            raise BadLine(line, problem)
        submit, at, time_s, run_s = (number(fields[n], f"field {n + 1}", line) for n in range(4))
        count, cpus, memory_mib, disk_mib, image_mib = (
            whole(fields[n], f"field {n + 1}", line, int(n == 4)) for n in (4, 5, 6, 7, 9)
        )
        job = Job(
            id=len(requests) + 1,
            project=_PROJECT,
            user="",
            size=Resources(cpus * _PERCENT, memory_mib, disk_mib),
            submitted_at=submit,
            preemptible=at < 0,
            at=None if at < 0 else at,
            image=fields[8],
            image_mib=image_mib,
        )
        requests.append(Request(job, count, time_s, min(run_s, time_s)))
    return _in_whole_cpus(requests, (), ())
