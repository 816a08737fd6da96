"""`vmq run` and `vmq wait` for arrays, retries and steps."""

import re
import sys
from pathlib import Path

import pytest

from vmq.cli.main import run
from vmq.client import Command, JobSpec
from vmq.model.errors import Invalid, TooLarge

WORK = ("run", "--image", "debian")


def exit_code(*arguments):
    try:
        return run(list(arguments))
    except SystemExit as stop:
        return stop.code


def fetched(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in Path(folder).rglob("out")}


def test_an_array_gives_each_tasks_files_and_the_first_failure(statuses, capsys):
    Path("lines").write_bytes(b"\xef\xbb\xbfone\r\n\r\n  \r\n t w o \r\nthree")
    statuses["sweep.1"] = [5]
    options = ("--name", "sweep", "--each-line", "lines", "--fetch", "out", "--into", "back")
    assert exit_code(*WORK, *options, "--", "work") == 5
    assert fetched("back") == {"0/out": "one", "1/out": " t w o", "2/out": "three"}
    errors = capsys.readouterr().err
    assert "[3/3] sweep: 2 succeeded, 1 failed\ntask sweep.1 failed with status 5\n" in errors
    assert exit_code("retry", "sweep", "--wait") == exit_code("wait", "sweep") == 0


def test_run_follows_a_job_through_its_retries(statuses, capsys):
    statuses["job"] = [3]
    assert exit_code(*WORK, "--name", "job", "--retries", "1", "--", "work") == 0
    assert capsys.readouterr().out.endswith("job says 0\n")


STEPS = """
name = "pipe"
image = "debian"
command = "work"
fetch = "out"
[steps.gather]
after = "map"
[steps.map]
array = "0-1"
after_each = "split"
[steps.split]
array = "0-1"
[steps.alarm]
after_failure = "split"
"""


def test_steps_run_in_order_and_one_that_is_not_needed_is_cancelled(cluster, statuses):
    Path("steps.toml").write_text(STEPS)
    assert exit_code("run", "-f", "steps.toml", "--into", "back") == 0
    assert fetched("back")["pipe.map/1/out"] == "pipe.map.1"
    assert fetched("back")["pipe.gather/out"] == "pipe.gather"
    assert cluster.state("pipe.alarm") == "cancelled"


def test_steps_behind_a_failure_stay_for_a_retry(cluster, statuses, capsys):
    Path("steps.toml").write_text(STEPS)
    statuses["pipe.split.0"] = [7]
    assert exit_code("run", "-f", "steps.toml") == 7
    assert "(pipe.gather) is queued: it waits for job pipe.map" in capsys.readouterr().err
    assert cluster.job("pipe.map").tasks == {"succeeded": 1, "queued": 1}
    assert exit_code("retry", "pipe.split") == exit_code("wait", "--name", "pipe.*") == 0
    assert cluster.job("pipe.gather").result == "succeeded"


def test_more_lines_than_an_ordinary_request_holds_are_taken_up_to_a_limit(cluster, monkeypatch):
    def submit(*entries):
        spec = JobSpec(image="debian", command=Command(argv=("work",)), entries=entries)
        return cluster.client().jobs.submit(spec)

    assert submit(*["x" * 1000] * 3000).tasks == {"queued": 3000}
    with pytest.raises(Invalid, match="null character"):
        submit("\0")
    monkeypatch.setitem(vars(cluster.plane.settings.limits), "workflow_mib", 1)
    with pytest.raises(TooLarge, match="larger than the limit of 1 MiB"):
        submit(*["x" * 1000] * 1100)


def test_a_terminal_gets_a_progress_bar(statuses, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert exit_code(*WORK, "--name", "sweep", "--array", "1-3", "--", "work") == 0
    assert re.search("━+.*3/3.*sweep: 3 succeeded", capsys.readouterr().err)
