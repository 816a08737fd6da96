"""SWF, LWF and CSV, as people save them and as they go wrong."""

import gzip
import io

import pytest

from vmq.model.errors import Invalid, TooLarge
from vmq.model.resources import Resources
from vmq.simulation import reading
from vmq.simulation.history import Record, write_history
from vmq.simulation.reading import read_workload, with_annotations, with_injected

CSV = "submit,cpus,memory_mib,run\n0,2,512,90.5\n30,1,256,60\n"
LWF = """<lease-workload><lease-requests>
<lease-request arrival="00:01:00"><realduration time="00:10:00"/>
<lease preemptible="True"><nodes><node-set numnodes="2">
<res type="CPU"><instance amount="100"/><instance amount="50"/></res>
<res type="Memory" amount="64"/>
</node-set></nodes><start><exact time="01:00:00:00"/></start><duration time="01:00:00"/>
<software><disk-image id="a.img" size="9"/></software></lease></lease-request>
</lease-requests></lease-workload>"""


def swf(*jobs):
    lines = (
        f"{n} {s} 0 {run} {given} -1 -1 {asked} {time} -1 1 1 1 -1 -1 -1 -1 -1"
        for n, s, run, given, asked, time in jobs
    )
    return "\n".join(("; MaxProcs: 4", *lines))


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def test_swf_jobs_are_sized_capped_and_skipped_by_the_rules(saved):
    text = swf((1, 0, 99, 2, -1, 50), (2, 0, 9, 5, 5, 9), (3, 0, 0, 1, 1, 9), (4, -1, 9, 1, 1, 9))
    workload = read_workload(saved("log", gzip.compress(text.encode(), mtime=0)))
    assert [(r.job.id, r.count, r.run_s) for r in workload.requests] == [(1, 2, 50)]
    assert (workload.skipped, len(workload.hosts)) == (3, 4)
    assert workload.skipped_by_cause() == {
        "it needs more than the machine's 4 processors": ["2"],
        "it ran for no time": ["3"],
        "its submit time is unknown": ["4"],
    }


def test_skipped_jobs_of_every_format_are_named(saved):
    leases = saved("a.lwf", "5 -1 60 60 1 1 64 0 a.img 9\n5 -1 60 0 1 1 64 0 a.img 9")
    workload = with_injected(read_workload(saved("a.csv", CSV + "40,1,256,0")), leases)
    assert workload.skipped_by_cause() == {"it ran for no time": ["3", "injected 2"]}


def test_run_times_stand_in_only_when_no_time_is_asked_at_all(saved):
    workload = read_workload(saved("a.swf", swf((1, 0, 99, 1, 1, -1))))
    assert (workload.requests[0].time_s, "stand in" in workload.notes[0]) == (99, True)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace(",", ";").replace(".", ","),
        "Last month\n\n" + CSV.replace(",", "\t").upper() + "\t\t\t\n",
        "Run, Memory MiB, CPUs, Submit\n90.5s, 512, 2, 1970-01-01T00:00Z\n1m, 256, 1.0, 30\n",
        CSV.replace("90.5", "0:01:30.5").replace(",60", ",0-00:01"),
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(saved, text):
    assert read_workload(saved("b.csv", text)) == read_workload(saved("a.csv", CSV))


def test_times_that_may_be_a_spreadsheets_days_get_a_note(saved):
    workload = read_workload(saved("a.csv", "submit,run,time\n46083.375,1,1\n46095,1,1"))
    assert "spreadsheet's days" in workload.notes[0]


def test_exported_history_is_read_back_and_holds_no_formula(saved):
    file = io.StringIO()
    write_history(
        [Record(job=7, submit=1.5, run_s=9, time_s=60, user="=1+1", priority=-1, at=5.0)], file
    )
    (request,) = read_workload(saved("a.csv", file.getvalue())).requests
    assert ",'=1+1," in file.getvalue()
    job = request.job
    assert (job.id, job.user, job.priority, job.at, request.time_s) == (7, "=1+1", -1, 5, 60)


def test_a_lease_keeps_its_terms_and_fractions_of_a_cpu(saved):
    workload = read_workload(saved("a.lwf", LWF))
    (lease,) = workload.requests
    assert (lease.count, lease.time_s, lease.run_s, lease.job.at) == (2, 3600, 600, 86400)
    assert (lease.job.size, workload.cpu_parts, lease.job.image_mib) == (Resources(3, 64), 2, 9)


def test_annotations_and_injected_leases(saved):
    notes = """<lease-annotations><lease-annotation>
    <start><exact time="+00:00:30"/></start></lease-annotation></lease-annotations>"""
    workload = with_annotations(read_workload(saved("a.lwf", LWF)), saved("a.lwfa", notes))
    workload = with_injected(workload, saved("old.lwf", "# text\n5 700 60 60 1 1 64 0 a.img 9"))
    jobs = [(r.job.id, r.job.at, r.job.size.cpus) for r in workload.requests]
    assert jobs == [(1, 90, 3), (1_000_001, 700, 2)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.swf", swf((1, 0, 9, 1, 1, 9)) + "\n2 0 0", "line 3: a job has 18 fields"),
        ("a.swf", swf((1, "nan", 9, 1, 1, 9)), "line 2: the submit time"),
        (
            "a.swf",
            swf((1, 0, 9, 1, 1, 9), (1, 0, 9, 1, 1, 9)),
            "line 3: job 1 is already on line 2",
        ),
        ("a.swf", "", "it has no jobs"),
        ("a.swf.gz", gzip.compress(b"; a log", mtime=0)[:-5], "gzip data is damaged"),
        ("a.csv", CSV + "5,x,1,1", "line 4: cpus must be a number"),
        ("a.csv", CSV + "# a comment\n#REF!,1,1,1", "line 5: submit must be a number"),
        ("a.csv", CSV + "5,1,1", "line 4: there are 3 cells"),
        ("a.csv", CSV + "5,1,1.024,1", "line 4: .*thousands or a fraction"),
        ("a.csv", CSV + "01/02/2024,1,1,1", "line 4: submit: .*ISO 8601"),
        ("a.csv", CSV.replace("memory_mib", "memory"), "line 1: .*did you mean memory_mib"),
        ("a.csv", CSV.encode("utf-16"), "save it as UTF-8"),
        ("a.lwf", LWF.replace("</nodes>", ""), "line 7: bad XML"),
        ("a.lwf", LWF.replace("00:01:00", "soon"), "line 2: arrival must be like"),
        ("a.lwf", "<a>" * 99, "nested too deeply"),
        ("a.lwf", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_error_names_its_line(saved, name, content, message):
    with pytest.raises(Invalid, match=message):
        read_workload(saved(name, content))


def test_the_limit_is_on_the_decompressed_size(saved, monkeypatch):
    monkeypatch.setattr(reading, "MAX_MIB", 1)
    with pytest.raises(TooLarge, match="limit of 1 MiB"):
        read_workload(saved("a.swf.gz", gzip.compress(bytes(2**21), mtime=0)))
