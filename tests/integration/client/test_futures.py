"""Commands as futures."""

import re
from concurrent.futures import CancelledError, as_completed, wait
from dataclasses import replace
from pathlib import Path

import pytest

from vmq.client import Command, JobSpec, Verb
from vmq.model.errors import Invalid, Refused, Unreachable

SPEC = JobSpec(image="debian", command=Command(argv=("work",), results=("out", "none")))


def test_a_future_has_the_status_the_output_and_the_files(cluster, statuses):
    statuses["job"] = [4, 3]
    spec = replace(SPEC, name="job", retries=1)
    ended = cluster.client().commands.submit(spec, into=Path("back")).result()
    assert (ended.exit_status, ended.stdout, ended.stderr) == (3, b"job says 3\n", b"")
    assert (Path("back/out").read_text(), ended.missing) == ("job", ("none",))


def test_map_is_one_array_with_a_future_for_each_entry(cluster, statuses):
    client, entries = cluster.client(), [f"entry {number}" for number in range(6)]
    futures = client.commands.map(SPEC, iter(entries))
    assert len(list(as_completed(futures))) == 6
    assert [future.result().job.entry for future in futures] == entries
    assert [Path(f"{index}/out").read_text() for index in range(6)] == entries
    assert (len(client.jobs.list(ended=True)), client.commands.map(SPEC, [])) == (1, [])


def test_cancelling_destroys_the_job_and_a_job_that_is_destroyed_raises(cluster):
    client = cluster.client()
    first, second = client.commands.map(SPEC, "ab")
    assert first.cancel()
    assert (wait([first]).done, cluster.state(first.job_id)) == ({first}, "cancelled")
    with pytest.raises(CancelledError):
        first.result()
    client.jobs.act(cluster.job(second.job_id).array, Verb.DESTROY)
    with pytest.raises(Refused, match="is cancelled, and its command did not end"):
        second.result()


def test_closing_the_client_leaves_no_future_waiting_and_the_job_alone(cluster):
    with cluster.client() as client:
        future = client.commands.submit(SPEC)
    with pytest.raises(Unreachable, match="the client was closed; job 1 was not cancelled"):
        future.result()
    assert cluster.state(1) == "queued"


def test_a_future_needs_one_command(cluster):
    for spec in (JobSpec(image="debian"), replace(SPEC, array="0-1")):
        with pytest.raises(Invalid, match="a future needs"):
            cluster.client().commands.submit(spec)


def test_the_example_in_the_manual(statuses, capsys):
    page = (Path(__file__).parents[3] / "docs/api.md").read_text()
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert sorted(line[0] for line in capsys.readouterr().out.splitlines()) == ["2", "3", "4", "b"]
