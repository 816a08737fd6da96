"""Reads Slurm's history, as `sacct` prints it. Each of a job's nodes becomes a VM."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vmq.model.errors import BadLine, Invalid
from vmq.model.resources import Resources
from vmq.model.units import MINUTE_S, parse_span
from vmq.scheduling.snapshot import Job
from vmq.simulation.formats.fields import calendar_time, number, refuse_grouping, whole
from vmq.simulation.formats.sacct_table import Header, find_header, records
from vmq.simulation.workload import NO_RUN_TIME, Request, Skip, Workload, with_time_limits

_ID = ("JobID", "JobIDRaw")
_SUBMIT = ("Submit", "Eligible", "Start")
_ELAPSED = ("ElapsedRaw", "Elapsed")
_LIMIT = ("Timelimit", "TimelimitRaw", "TimelimitR")  # the last is the second, cut to its column
_NODES = ("NNodes", "AllocNodes", "ReqNodes")
_CPUS = ("NCPUS", "AllocCPUS", "ReqCPUS")
_TRES = ("AllocTRES", "ReqTRES")
_USER = ("User", "UID")
"""Of the fields that give one fact, the first that has a value counts."""
_ONLY_OF_JOBS = ("User", "UID", "Partition", *_LIMIT)
_READ = {
    name.lower()
    for name in (
        *(*_ID, *_SUBMIT, *_ELAPSED, *_LIMIT, *_NODES, *_CPUS, *_TRES, *_USER),
        *("Account", "End", "ReqMem", "State", "Suspended"),
    )
}
_NO_TIME = ("", "none", "unknown")
_NO_LIMIT = ("unlimited", "infinite", "partition", "invalid")
_UNDER_WAY = ("running", "suspended", "completing", "resizing")
_AMOUNT = re.compile(r"([0-9]{1,15}(?:[.,][0-9]{1,15})?) ?(?:([kmgtp])i?b?)?([cn?]?)")
_UNITS = ("", "k", "m", "g", "t", "p")
_DEFAULT_MEMORY_MIB = 1024
_AGAIN = "export it again with `sacct --parsable2 --format=JobID,User,Account,Submit,Elapsed,…`"


def read_sacct(text: str) -> Workload:
    header = find_header(text)
    if header is None:
        raise Invalid(f"no line is a header of sacct's fields; {_AGAIN}")
    notes = list(_check_fields(header))
    requests: list[Request] = []
    skips: list[Skip] = []
    seen: set[tuple[str, ...]] = set()
    last_id = ""
    for line, fields in records(text, header, _READ):
        record = _Record(fields, line)
        if record.is_step(last_id):
            continue
        last_id = record.id
        if cause := "it is in the file twice" if record.key in seen else record.why_unusable():
            skips.append(Skip(record.id, cause))
        else:
            requests.append(record.request())
            seen.add(record.key)
    if any(r.job.project.endswith("+") or r.job.user.endswith("+") for r in requests):
        notes.append("names that end in + were cut to fit their column, and may stand for several")
    requests = _numbered_apart(requests, notes)
    return with_time_limits(Workload(requests=requests, skips=skips, notes=notes))


def _check_fields(header: Header) -> Iterator[str]:
    """Yield what has to be assumed for lack of a field."""

    def has(*names: str) -> bool:
        return any(name.lower() in header.names for name in names)

    if not has(*_SUBMIT):
        raise BadLine(header.line, f"sacct's field Submit is missing; {_AGAIN}")
    if not has(*_ELAPSED) and not (has("Start") and has("End")):
        raise BadLine(header.line, f"sacct's field Elapsed is missing; {_AGAIN}")
    if not has("Submit"):
        instead = "became eligible" if has("Eligible") else "started"
        yield f"the file has no Submit, so jobs arrive when they {instead}"
    if not has(*_NODES, *_TRES):
        yield "the file has no NNodes, so each job is one VM"
    if not has(*_CPUS, *_TRES):
        yield "the file has no NCPUS, so each VM has 1 vCPU"
    if not has("ReqMem", *_TRES):
        yield "the file has no ReqMem, so each VM has 1 GiB"


def _numbered_apart(requests: Sequence[Request], notes: list[str]) -> list[Request]:
    """The tasks of an array share their number, and so do the runs of a requeued job."""
    highest = last = max((request.job.id for request in requests), default=0)
    taken, numbered = set[int](), []
    for request in requests:
        if request.job.id in taken:
            last += 1
            request = replace(request, job=replace(request.job, id=last))
        taken.add(request.job.id)
        numbered.append(request)
    if last > highest:
        notes.append(f"jobs whose number an earlier one has are numbered from {highest + 1}")
    return numbered


class _Record:
    def __init__(self, fields: dict[str, str], line: int) -> None:
        self._fields, self._line = fields, line
        self.id = self._first(*_ID)[1]
        self.key = (self.id, *(self._get(name) for name in ("Cluster", "Submit", "Start")))
        if not re.match("[0-9]", self.id):
            raise BadLine(line, f"JobID must begin with a number, not {self.id[:40]!r}")
        if self.id.endswith("+"):  # cut short, so that it may look like the next
            self.key += (str(line),)

    def is_step(self, last_job: str) -> bool:
        """The `.0` may be lost to a narrow column, or to a spreadsheet that saw a number."""
        if any("." in self._get(name) for name in _ID):
            return True
        is_cut = self.id.endswith("+") and "[" not in self.id
        if any(name.lower() in self._fields for name in _ONLY_OF_JOBS):
            return (is_cut or self.id == last_job) and not self._first(*_ONLY_OF_JOBS)[1]
        if is_cut:
            raise self._cut_short("JobID")
        return False

    def why_unusable(self) -> str | None:
        state = self._get("State").lower()
        if state.startswith("pending") or "[" in self.id or self._lacks_time("Start"):
            return "it never started"
        if state.startswith(_UNDER_WAY) or self._lacks_time("End"):
            return "it had not ended"
        return NO_RUN_TIME if self._run_s() <= 0 else None

    def request(self) -> Request:
        nodes = self._count(_NODES, "node") or 1
        cpus = math.ceil((self._count(_CPUS, "cpu") or nodes) / nodes)
        own_id = re.split("[^0-9]", self._get("JobIDRaw") or self.id)[0]
        job = Job(
            id=whole(own_id, "JobID", self._line),
            project=self._get("Account"),
            user=self._first(*_USER)[1],
            size=Resources(cpus, self._memory_mib(nodes, cpus) or _DEFAULT_MEMORY_MIB),
            submitted_at=self._time(*self._first(*_SUBMIT)),
        )
        time_s = self._limit_s() or math.inf
        return Request(job, nodes, time_s, min(self._run_s(), time_s))

    def _get(self, name: str) -> str:
        return self._fields.get(name.lower(), "")

    def _first(self, *names: str) -> tuple[str, str]:
        return next(((name, text) for name in names if (text := self._get(name))), (names[0], ""))

    def _lacks_time(self, name: str) -> bool:
        return name.lower() in self._fields and self._get(name).lower() in _NO_TIME

    def _cut_short(self, name: str) -> BadLine:
        return BadLine(self._line, f"{name} was cut to fit its column; export with --parsable2")

    def _time(self, name: str, text: str) -> float:
        if re.fullmatch(r"[0-9]+(\.0+)?", text):
            return number(text, name, self._line)
        try:
            return calendar_time(text)
        except Invalid as error:
            advice = "or export with SLURM_TIME_FORMAT=%s"
            raise BadLine(self._line, f"{name}: {error}, {advice}") from None

    def _span_s(self, name: str, text: str) -> float:
        try:
            # Here two parts are known to be minutes and seconds.
            return parse_span(f"0:{text}" if re.fullmatch("[0-9]+:[0-9.]+", text) else text[:80])
        except Invalid as error:
            raise BadLine(self._line, f"{name}: {error}") from None

    def _run_s(self) -> float:
        name, text = self._first(*_ELAPSED)
        if name == "ElapsedRaw" and text:
            return whole(text, name, self._line)
        if text:
            return self._span_s(name, text)
        start, end = (self._time(name, self._get(name)) for name in ("Start", "End"))
        return end - start - self._span_s("Suspended", self._get("Suspended") or "0")

    def _limit_s(self) -> float:
        name, text = self._first(*_LIMIT)
        if not text or text.lower().startswith(_NO_LIMIT):
            return 0
        if name != "Timelimit":
            return whole(text, name, self._line, 0) * MINUTE_S
        # A limit is whole minutes, so `14-00:00:+` has lost nothing to its column's width.
        if text.endswith("+") and not re.search(r"-[0-9]{2}:[0-9]{2}:?\+", text):
            raise self._cut_short(name)
        return self._span_s(name, text.rstrip(":+"))

    def _tres(self, resource: str) -> str:
        """From a list like `billing=8,cpu=8,mem=16G,node=1`."""
        name, text = self._first(*_TRES)
        found = re.search(rf"(?:^|,)\s*{resource}=([^,+]+)(?:,|$)", text.lower())
        if not found and text.endswith("+"):
            raise self._cut_short(name)
        return found[1] if found else ""

    def _amount(self, name: str, text: str, unit: str) -> tuple[float, str]:
        """In `unit`, which is also that of a bare number. Also return what the amount is per."""
        amount = _AMOUNT.fullmatch(text.lower())
        if amount is None:
            raise BadLine(self._line, f"{name} must be a number, not {text[:40]!r}")
        power = _UNITS.index(amount[2] or unit) - _UNITS.index(unit)
        return float(amount[1].replace(",", ".")) * 1024.0**power, amount[3]

    def _count(self, names: Sequence[str], resource: str) -> int:
        """sacct writes 1,024 nodes as `1K`."""
        name, text = self._first(*names)
        text = text or self._tres(resource) or "0"
        if text.lower().endswith("k"):
            return round(self._amount(name, text, "")[0])
        refuse_grouping(text, name, self._line)
        return whole(text, name, self._line, 0)

    def _memory_mib(self, nodes: int, cpus: int) -> int:
        """Of one node. Since Slurm 21.08 ReqMem is the whole job's; before, a CPU's or a node's."""
        amount_mib, per = self._amount("ReqMem", self._get("ReqMem") or "0", "m")
        if not amount_mib:
            amount_mib, per = self._amount("mem", self._tres("mem") or "0", "m")
        return math.ceil({"c": amount_mib * cpus, "n": amount_mib}.get(per, amount_mib / nodes))
