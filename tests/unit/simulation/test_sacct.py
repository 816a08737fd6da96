"""Slurm's history, however a site exports it."""

import csv
import io
import math
from datetime import UTC, datetime

import pytest

from tests.lab.time_zones import local_zone
from vmq.model.errors import Invalid
from vmq.model.resources import Resources
from vmq.simulation.reading import read_workload

HISTORY = """\
JobID|User|Account|Submit|Start|End|Elapsed|Timelimit|NNodes|NCPUS|ReqMem|State
101|ada|lab|{0}|{1}|{2}|01:05:06|02:00:00|1|8|16G|COMPLETED
101.batch||lab|{1}|{1}|{2}|01:05:06||1|8||COMPLETED
102_0|bo|lab|{3}|{4}|{5}|1-02:00:00|14-00:00:00|2|16|4000Mc|COMPLETED
103|bo|lab|{3}|None|{4}|00:00:00|Partition_Limit|1|2|32G|CANCELLED by 1001
104_[0-9%2]|ada|lab|{4}|Unknown|Unknown|00:00:00|UNLIMITED|1|1|1G|PENDING
105|ada|lab|{4}|{4}|Unknown|1-02:00:00|UNLIMITED|1|1|1G|RUNNING
"""
BEGIN = int(datetime(2026, 3, 2, 9, tzinfo=UTC).timestamp())
JOBS = [
    (101, "lab", "ada", BEGIN, 3906, 7200, 1, Resources(8, 16384)),
    (102, "lab", "bo", BEGIN + 600, 93_600, 14 * 86_400, 2, Resources(8, 32_000)),
]


def history(time_format="%Y-%m-%dT%H:%M:%S"):
    times = (datetime.fromtimestamp(BEGIN + s, UTC) for s in (0, 5, 3911, 600, 1200, 94_800))
    return HISTORY.format(*(time.strftime(time_format) for time in times))


def table():
    return [line.split("|") for line in history().splitlines()]


def in_columns(rows, widths, align=str.rjust):
    """As sacct prints: text is cut to its column with a +, but Elapsed overflows."""

    def fit(name, cell, width):
        is_cut = len(cell) > width and name != "Elapsed"
        return align(cell[: width - 1] + "+" if is_cut else cell, width) + " "

    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "".join("".join(map(fit, rows[0], row, widths)) + "\n" for row in rows)


def saved_by_a_spreadsheet(**options):
    csv.writer(text := io.StringIO(), **options).writerows(table())
    return "\ufeff" + text.getvalue()


def without(*names):
    keep = [index for index, name in enumerate(table()[0]) if name not in names]
    return "\n".join("|".join(row[index] for index in keep) for row in table())


WIDTHS = (12, 9, 10, 19, 19, 19, 10, 10, 8, 10, 10, 10)


@pytest.fixture
def read(tmp_path):
    def read(text, name="jobs.txt"):
        (tmp_path / name).write_bytes(text.encode())
        with local_zone("UTC"):
            return read_workload(tmp_path / name)

    return read


def jobs_of(workload):
    return [
        (j.id, j.project, j.user, j.submitted_at, r.run_s, r.time_s, r.count, j.size)
        for r in workload.requests
        for j in [r.job]
    ]


EXPORTS = {
    "parsable2": history(),
    "parsable": history().replace("\n", "|\n"),
    "commas": history().replace("|", ","),
    "tabs": history().replace("|", "\t"),
    "a long delimiter": history().replace("|", "@@"),
    "columns": in_columns(table(), WIDTHS),
    "columns to the left": in_columns(table(), WIDTHS, str.ljust),
    "an overflowing column": in_columns(table(), (*WIDTHS[:6], 8, *WIDTHS[7:])),
    "a step's id cut short": in_columns(table(), WIDTHS).replace("101.batch", "10100000+"),
    "under its command": "$ sacct -P --format=JobID,Submit,Elapsed\n\n" + history(),
    "quoted": saved_by_a_spreadsheet(quoting=csv.QUOTE_ALL),
    "semicolons": saved_by_a_spreadsheet(delimiter=";") + ";;;;;;;;;;;\r\n",
    "in another order": "\n".join("|".join(reversed(row)) for row in table()),
    "no Elapsed": without("Elapsed"),
    "no State": without("State"),
    "whole numbers with a point": history().replace("|1|8|", "|1.0|8.0|"),
    "line breaks in the last field": history()
    .replace("\n", "|a\nb\n")
    .replace("a\nb", "Comment", 1),
    "no End": without("End"),
    "a step saved as a number": history().replace("101.batch", "101"),
    "seconds since 1970": HISTORY.format(*(BEGIN + s for s in (0, 5, 3911, 600, 1200, 94_800))),
    **{
        spelling: history(spelling)
        for spelling in (
            *("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%d %H:%M:%S %Z"),
            *("%Y/%m/%d-%H:%M:%S", "%d.%m.%Y %H:%M", "%a %b %e %H:%M:%S %Y", "%d %b %Y %-H:%M"),
        )
    },
}


@pytest.mark.parametrize("name", ["jobs.txt", "jobs.csv"])
@pytest.mark.parametrize("export", EXPORTS)
def test_every_export_gives_the_same_jobs(read, export, name):
    workload = read(EXPORTS[export], name)
    assert (jobs_of(workload), workload.notes) == (JOBS, [])
    assert workload.skipped_by_cause() == {
        "it never started": ["103", "104_[0-9%2]"],
        "it had not ended": ["105"],
    }


def test_raw_fields_and_trackable_resources(read):
    workload = read(
        "JobIDRaw,Account,UID,Submit,ElapsedRaw,TimelimitRaw,AllocTRES\n"
        "7,lab,1001,60,7230,120,billing=9,cpu=9,gres/gpu=1,mem=1.50T,node=2\n"
    )
    assert jobs_of(workload) == [(7, "lab", "1001", 60, 7200, 7200, 2, Resources(5, 768 * 1024))]


@pytest.mark.parametrize(
    ("memory", "memory_mib"),
    [("8G", 4096), ("8Gn", 8192), ("2.50Gc", 10_240), ("2048", 1024), ("0n", 1024), ("0?", 1024)],
)
def test_memory_is_of_the_job_a_node_or_a_cpu(read, memory, memory_mib):
    (request,) = read(f"JobID|Submit|Elapsed|NNodes|NCPUS|ReqMem\n1|0|05:30|2|8|{memory}").requests
    assert (request.job.size, request.run_s) == (Resources(4, memory_mib), 330)


@pytest.mark.parametrize("job_name", ["a|b|c", '"quoted', "größe", "", "three\n\nlines"])
def test_a_jobs_name_may_hold_anything(read, job_name):
    text = f"JobID|JobName|Submit|Elapsed|NNodes\n1|{job_name}|5|00:01:00|1K\n2|x|6|00:01:00|1"
    assert [(r.job.submitted_at, r.count) for r in read(text).requests] == [(5, 1024), (6, 1)]


def test_tasks_components_and_requeued_runs_are_jobs_of_their_own(read):
    ids = ("5_0|1", "5_1|1", "5_1.0|1", "6+0|1", "6+1|1", "7|1", "7|2")
    workload = read("JobID|Submit|Elapsed\n" + "".join(f"{each}|00:01:00\n" for each in ids))
    assert [request.job.id for request in workload.requests] == [5, 8, 6, 9, 7, 10]
    assert any("numbered from 8" in note for note in workload.notes)


def test_exports_that_overlap_count_a_job_once(read):
    ended = history().replace("Unknown|1-02:00:00", "2026-03-04T00:00:00|1-02:00:00")
    workload = read(history() + ended.replace("RUNNING", "FAILED"))
    assert [(r.job.id, r.time_s) for r in workload.requests][1:] == [
        (102, 14 * 86_400),
        (105, math.inf),
    ]
    assert workload.skipped_by_cause()["it is in the file twice"] == ["101", "102_0"]


def test_what_is_assumed_for_a_missing_field_is_said(read):
    notes = " ".join(read(without("Submit", "Timelimit", "NNodes", "NCPUS", "ReqMem")).notes)
    for words in ("when they started", "stand in", "one VM", "1 vCPU", "1 GiB"):
        assert words in notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (without("Submit", "Start"), "line 1: sacct's field Submit is missing"),
        (without("Elapsed", "End"), "line 1: sacct's field Elapsed is missing"),
        (history().partition("\n")[2], "no line is a header"),
        (history("%m/%d/%Y %H:%M"), "line 2: Submit: .*SLURM_TIME_FORMAT"),
        (history("%d %b %H:%M"), "line 2: Submit: .*SLURM_TIME_FORMAT"),
        (history().replace("|16G", "|lots"), "line 2: ReqMem must be a number"),
        (history().replace("|1|8|16G", "|1|1,024|16G"), "line 2: NCPUS '1,024' could be thousands"),
        (history()[:-20], "line 7: there are 8 fields, and 12 in the header"),
        ("JobID|JobName|Submit|Comment|Elapsed\n1|a|5|6|7|00:01:00", "another --delimiter"),
        (
            in_columns(
                [["JobID", "Submit", "Elapsed", "AllocTRES"], ["1", "0", "01:00", "billing=8,cpu"]],
                (12, 19, 10, 10),
            ),
            "line 3: AllocTRES was cut to fit its column",
        ),
        ("JobID|Submit|Elapsed\n1|0|00:00:00", "no jobs that can run; 1 skipped, as it ran for no"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_missing_or_in_doubt_is_named(read, text, message):
    with pytest.raises(Invalid, match=message):
        read(text)


def test_a_local_time_that_comes_twice_is_refused_with_a_way_out(tmp_path):
    (path := tmp_path / "jobs").write_text("JobID|Submit|Elapsed\n1|2026-10-25T02:30:00|01:00")
    with local_zone("Europe/Berlin"), pytest.raises(Invalid, match=r"line 2.*twice.*TIME_FORMAT"):
        read_workload(path)
