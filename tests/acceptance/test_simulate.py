"""`vmq simulate` as a process, with no cluster."""

import json
import re
import subprocess
import sys

import pytest

NODES = """<nodes><node-set numnodes="{}">
<res type="CPU" amount="100"/><res type="Memory" amount="1024"/></node-set></nodes>"""
LEASES = f"""<lease-workload><site>{NODES.format(2)}</site><lease-requests>
<lease-request arrival="00:00:00"><lease id="1" preemptible="true">{NODES.format(1)}
<start/><duration time="00:20:00"/></lease></lease-request>
<lease-request arrival="00:01:00"><lease id="2" preemptible="false">{NODES.format(2)}
<start><exact time="00:10:00"/></start><duration time="00:05:00"/></lease></lease-request>
</lease-requests></lease-workload>"""


@pytest.fixture
def simulate(tmp_path):
    def run(name, content, *options):
        (tmp_path / name).write_text(content)
        command = (sys.executable, "-m", "vmq.cli", "simulate", name, *options)
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def test_a_reservation_suspends_a_lease_which_then_resumes(simulate, tmp_path):
    result = simulate("a.lwf", LEASES, "--save-rate=32", "--restore-rate=64", "--schedule=out.csv")
    assert "slowdown" in result.stdout.lower()
    header, *rows = (tmp_path / "out.csv").read_text().split()
    assert header == "job,host,start,end"
    assert sorted(rows) == ["1,h1,0,600", "1,h1,900,1548", "2,h1,600,900", "2,h2,600,900"]


def test_policies_are_compared_in_a_report_in_which_text_stays_text(simulate, tmp_path):
    jobs = "submit,run,count,<b>x\n0,100,1,\n1,100,2,\n2,50,1,\n3,50,9,\n"
    options = ("--hosts=2", "--policy=fcfs,easy", "--report=r.html", "--schedule=s.csv", "--json")
    result = simulate("<i>.csv", jobs, *options)
    figures = json.loads(result.stdout)["policies"]
    assert [(f["policy"], f["max_wait_s"], f["refused"]) for f in figures] == [
        ("fcfs", 198, 1),
        ("easy", 99, 1),
    ]
    assert "job 4 is refused: it needs 9 x 1 vCPU" in result.stderr
    assert {path.name for path in tmp_path.glob("s.*")} == {"s.fcfs.csv", "s.easy.csv"}
    page = (tmp_path / "r.html").read_text()
    assert page.count("<polyline") == 8
    assert "&lt;i&gt;.csv" in page
    assert "<b>" not in page


def test_the_output_and_the_report_say_which_jobs_were_skipped_and_why(simulate, tmp_path):
    idle = "".join(f"{job}|0|00:00:00|FAILED\n" for job in range(10, 1012))
    jobs = f"JobID|Submit|Elapsed|State\n1|0|00:01:00|COMPLETED\n2_[<b>]|0|00:00:00|PENDING\n{idle}"
    result = simulate("jobs.txt", jobs, "--report=r.html", "--json")
    summary = json.loads(result.stdout)
    assert (summary["jobs"], summary["skipped"], len(summary["skipped_jobs"])) == (1, 1003, 1003)
    assert summary["skipped_jobs"][0] == {"job": "2_[<b>]", "cause": "it never started"}
    assert "skipped job 10 and 1,001 more: it ran for no time" in result.stderr
    page = (tmp_path / "r.html").read_text()
    assert "Skipped: 1,003" in page
    assert re.search(r"it never started.*2_\[&lt;b&gt;\]", page)
    assert re.search(r"it ran for no time.*1,002.*10, 11, .* 1009 and 2 more", page)


@pytest.mark.parametrize(
    ("content", "option", "message"),
    [
        ("submit,run\n0,soon\n", "--hosts=1", "a.csv: line 2"),
        ("submit,run\n0,1\n", "--save-rate=0", "--save-rate"),
        ("submit,run\n0,1\n", "--schedule=a.csv", "would be overwritten"),
    ],
)
def test_bad_input_gets_one_line(simulate, content, option, message):
    result = simulate("a.csv", content, option)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, message in line) == (2, True)
