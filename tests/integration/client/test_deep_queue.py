"""Listing and destroying many jobs, and the short ways in which that is done."""

import json
from dataclasses import replace

import msgspec
import pytest
from pydantic import TypeAdapter

from vmq.cli.main import run
from vmq.client import Command, JobSpec, Selector
from vmq.control.jobs import bulk_verbs, listing, selection_steps, views
from vmq.control.placement import queue_rows
from vmq.model.operations import Verb
from vmq.model.units import to_datetime
from vmq.model.views.jobs import JobView, QueueEntry
from vmq.model.views.summaries import JobStatus, JobSummary
from vmq.store.tables import Job

WORK = {"image": "debian", "command": Command(argv=("work", "two words"))}


@pytest.fixture
def varied(cluster, monkeypatch):
    """Jobs of every kind, in more than one batch."""
    monkeypatch.setattr(listing, "BATCH", 3)
    cluster.add_project("lab", isolated=True)
    for name in ("ada", "bo"):
        cluster.add_user(name, "lab")
    cluster.run("failed", retries=1, **WORK)
    for status in (3, 4):
        cluster.finish("failed", status)
    cluster.run("gang", count=2, by="ada", **WORK)
    cluster.report_status(cluster.vm_id("gang-0"), 0)
    cluster.submit("sweep", entries=tuple("abcdefgh"), throttle=3, by="bo", **WORK)
    cluster.deliver()
    cluster.finish("bo~sweep.1", 3)
    cluster.submit("waits", cpus=3, by="ada")
    cluster.submit("after", after=("gang",), by="ada")
    cluster.submit("held", by="bo")
    cluster.act("held", "hold", by="bo")
    cluster.advance(30.5)
    return cluster


def test_a_summary_says_what_the_whole_job_does(varied):
    def cut_down(job):
        summary = msgspec.convert(job, JobSummary, from_attributes=True)
        return msgspec.structs.replace(summary, vms=[vm for vm in summary.vms if vm.host])

    everything = ({}, {"ended": True}, {"flat": True, "ended": True}, {"host": "a"})
    pages = ({"limit": 2, "after": 1}, {"name": "*[dr]", "ended": True, "limit": 2})
    for user in ("admin", "ada", "bo"):
        jobs = varied.client(user).jobs
        for filters in (*everything, *pages, *[{"array": "bo~sweep"}] * (user != "ada")):
            whole = jobs.list(**filters)
            assert whole
            assert [*map(cut_down, jobs.summaries(**filters))] == [*map(cut_down, whole)]
    assert {job.user for job in varied.client("ada").jobs.summaries(ended=True)} == {"ada"}
    with pytest.raises(TypeError, match="stat"):
        jobs.summaries(stat="queued")


def test_a_list_has_each_job_as_it_is_shown_alone_and_as_the_schema_says(varied):
    client = varied.client()
    for job in client.jobs.list(ended=True) + client.jobs.list(array="bo~sweep"):
        assert job == client.jobs.changed(job.id)
    for route, kind in (("jobs?ended=true", JobView), ("queue", QueueEntry)):
        sent, schema = client._api.request("GET", f"/v1/{route}").content, TypeAdapter(list[kind])
        assert json.loads(sent) == json.loads(schema.dump_json(schema.validate_json(sent))) != []


def test_the_queue_is_the_same_whether_it_is_read_whole_or_by_id(varied, monkeypatch):
    jobs = varied.client("ada").jobs
    by_id = jobs.queue()
    monkeypatch.setattr(queue_rows, "_MAX_BY_ID", 0)
    assert jobs.queue() == by_id
    assert msgspec.to_builtins(jobs.queue_rows()) == msgspec.to_builtins(by_id)
    assert {entry.name for entry in by_id} == {"-", "waits", "after"}
    assert by_id[-1].reason == "it waits for job gang to succeed"


def test_a_remembered_queue_follows_each_change(varied, monkeypatch):
    jobs = varied.client().jobs
    for change in (
        lambda: varied.submit("late", cpus=3, time_s=60),
        lambda: jobs.resize("late", cpus=4),
        lambda: varied.act("late", "hold"),
        lambda: varied.act("held", "release", by="bo"),
        lambda: varied.act("gang", "destroy", by="ada"),
        varied.deliver,
    ):
        with monkeypatch.context() as whole:
            whole.setattr(queue_rows, "_MAX_BY_ID", 0)
            before = jobs.queue()
            change()
            remembered = jobs.queue()
        assert before != remembered == jobs.queue()


@pytest.mark.parametrize("verb", [Verb.HOLD, Verb.RELEASE, Verb.DESTROY])
def test_a_brief_answer_says_what_the_whole_jobs_do(varied, verb):
    varied.submit("booked", at=to_datetime(varied.clock.time() + 3600), time_s=60)
    jobs, selector = varied.client().jobs, Selector(name="*")
    count, answer = jobs.count(selector, verb).jobs, jobs.act_on_briefly(selector, verb)
    assert 0 < len(answer.jobs) == count - len(answer.refusals)
    with varied.plane.read() as tx:
        whole = [views.job_view(tx, tx.session.get_one(Job, job.id)) for job in answer.jobs]
    assert answer.jobs == msgspec.convert(whole, list[JobStatus], from_attributes=True)


def test_a_deep_queue_is_listed_whole_and_destroyed_in_one_request_and_none_starts(
    cluster, capsys, monkeypatch
):
    monkeypatch.setattr(bulk_verbs, "MAX_COST", 20)
    jobs, count = cluster.client().jobs, 100
    cluster.run("sweep-running", cpus=4)
    specs = [JobSpec(image="tick", name=f"sweep-{n}", time_s=60 + n % 7) for n in range(count)]
    jobs.submit_all(specs)
    cluster.deliver()
    for command, lines in (("list", count + 2), ("queue", count + 1)):
        assert (run([command]), len(capsys.readouterr().out.splitlines())) == (0, lines)

    requests, steps, act = [], [], selection_steps.act

    def act_between_passes(plane, *arguments):
        requests.append(arguments)
        return act(replace(plane, announce=lambda _: steps.append(cluster.deliver())), *arguments)

    monkeypatch.setattr(selection_steps, "act", act_between_passes)
    assert run(["destroy", "--name", "sweep-*"]) == 0
    assert capsys.readouterr().out.count("is cancelled: it was destroyed by admin") == count
    assert (len(requests), len(steps) > 5) == (1, True)
    assert (jobs.list(), cluster.job("sweep-running").state) == ([], "cancelled")
    assert {order.vm.job_id for order in cluster.broker.sent} == {1}
