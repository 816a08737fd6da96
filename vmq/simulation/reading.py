"""Opens a workload file, plain or gzip, and hands it to the reader of its format."""

import gzip
import io
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from vmq.model.errors import Invalid, TooLarge
from vmq.model.resources import Resources
from vmq.model.units import MIB
from vmq.simulation.formats.csv import read_csv
from vmq.simulation.formats.lwf import annotate, read_lwf, read_text_lwf
from vmq.simulation.formats.sacct import read_sacct
from vmq.simulation.formats.sacct_table import find_header
from vmq.simulation.formats.swf import read_swf
from vmq.simulation.workload import Workload

_FORMATS = ("swf", "lwf", "csv", "sacct")
MAX_MIB = 256
MAX_LINES = 5_000_000
MAX_VMS = 1_000_000
INJECTED_FROM = 1_000_000
"""What is added to the numbers of injected jobs, as Haizea does."""


def read_workload(path: Path, form: str | None = None, hosts: int | None = None) -> Workload:
    with _naming(path):
        data = _contents(path)
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace").read()
        form = form or _format_of(path, text)
        if form == "lwf" and text.lstrip().startswith("<"):
            workload = read_lwf(data)
        elif "\0" in text:
            raise Invalid("it is not UTF-8 text; save it as UTF-8")
        elif form == "swf":
            workload = read_swf(text, hosts)
        elif form == "sacct":
            workload = read_sacct(text)
        else:
            workload = read_csv(text) if form == "csv" else read_text_lwf(text)
        if not workload.requests:
            causes = workload.skipped_by_cause().items()
            skipped = "".join(f"; {len(jobs):,} skipped, as {cause}" for cause, jobs in causes)
            raise Invalid(f"it has no jobs{skipped and ' that can run'}{skipped}")
        widest = max(workload.requests, key=lambda request: request.count)
        if widest.count > MAX_VMS:
            raise TooLarge(f"job {widest.job.id} has more than the limit of {MAX_VMS:,} VMs")
        return workload


def with_annotations(workload: Workload, path: Path) -> Workload:
    with _naming(path):
        return annotate(workload, _contents(path))


def with_injected(workload: Workload, path: Path) -> Workload:
    injected = read_workload(path)
    parts = math.lcm(workload.cpu_parts, injected.cpu_parts)

    def rescaled(size: Resources, source: Workload) -> Resources:
        return replace(size, cpus=size.cpus * parts // source.cpu_parts)

    requests = [
        replace(r, job=replace(r.job, id=r.job.id + offset, size=rescaled(r.job.size, source)))
        for source, offset in ((workload, 0), (injected, INJECTED_FROM))
        for r in source.requests
    ]
    if len({request.job.id for request in requests}) < len(requests):
        raise Invalid(f"{path}: with {INJECTED_FROM:,} added, its job numbers are already taken")
    return Workload(
        requests=requests,
        hosts=[rescaled(size, workload) for size in workload.hosts],
        cpu_parts=parts,
        skips=[*workload.skips, *(replace(s, job=f"injected {s.job}") for s in injected.skips)],
        notes=[*workload.notes, *injected.notes],
    )


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (Invalid, TooLarge) as error:
        kind = TooLarge if isinstance(error, TooLarge) else Invalid
        raise kind(f"{path}: {error}") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Invalid(f"{path}: the gzip data is damaged: {error}") from None
    except OSError as error:
        raise Invalid(f"cannot read {path}: {error.strerror}") from None


def _contents(path: Path) -> bytes:
    with path.open("rb") as file:
        zipped = file.peek(2).startswith(b"\x1f\x8b")
        data = (gzip.GzipFile(fileobj=file) if zipped else file).read(MAX_MIB * MIB + 1)
    if len(data) > MAX_MIB * MIB:
        raise TooLarge(f"it holds more than the limit of {MAX_MIB} MiB; split it")
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise TooLarge(f"it has more than the limit of {MAX_LINES:,} lines; split it")
    return data


def _format_of(path: Path, text: str) -> str:
    ending = path.name.lower().removesuffix(".gz").rpartition(".")[2]
    if ending not in ("swf", "lwf") and find_header(text):
        return "sacct"
    if ending in _FORMATS:
        return ending
    if text.lstrip().startswith("<"):
        return "lwf"
    return "swf" if re.match(r"\s*(;\s|[0-9]+\s+-?[0-9])", text) else "csv"
