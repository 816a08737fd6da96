"""Selectors, from the command line down."""

import json
import sys

import pytest

from vmq.cli.main import run
from vmq.client import Command, Selector, Verb
from vmq.model.errors import Invalid, TooLarge

WORK = {"image": "debian", "command": Command(argv=("work", "two words"))}


@pytest.fixture
def vmq(capsys):
    def vmq(line, code=0):
        assert run(line.split()) == code
        return capsys.readouterr()

    return vmq


def names(vmq, options):
    return [job["name"] for job in json.loads(vmq(f"list --json {options}").out)]


def test_list_selects_by_each_field(cluster, vmq):
    cluster.add_project("lab")
    cluster.add_user("ada", "lab")
    for name, status in (("run-1", 0), ("run-2", 3), ("Run_3", 0)):
        cluster.run(name, **WORK)
        cluster.finish(name, status)
    cluster.advance(3600)
    cluster.run("run-10", by="ada")
    assert names(vmq, "--name run-*") == ["run-10"]
    assert names(vmq, "--all --name run-?") == ["run-1", "run-2"]
    assert names(vmq, "--all --name [Rr]un_*") == ["Run_3"]
    assert names(vmq, "--all --name run-* --limit 1 --after 1") == ["run-2"]
    assert names(vmq, "--result FAILED") == ["run-2"]
    assert names(vmq, f"--all --since {cluster.time_in(-60).isoformat()}") == ["run-10"]
    assert names(vmq, "--all --user ada --project lab --state running") == ["run-10"]
    assert "failed (3)  work 'two words'" in vmq("list --all").out


def test_an_array_is_one_line_and_its_tasks_are_listed_on_request(cluster, vmq, monkeypatch):
    for module in ("vmq.client.jobs", "vmq.control.jobs.listing"):
        monkeypatch.setattr(f"{module}.MAX_TASKS_AT_ONCE", 7)
    cluster.submit("sweep", array="0-29", throttle=2, **WORK)
    cluster.deliver()
    cluster.finish("sweep.1", 3)
    (_, line) = vmq("list").out.splitlines()
    assert "2 running, 1 failed, 27 queued" in line
    assert names(vmq, "--array sweep") == [f"sweep.{index}" for index in range(30)]
    assert len(names(vmq, "--array sweep --limit 10")) == 10
    assert names(vmq, "--array sweep --state done") == names(vmq, "--array 1 --result failed")
    assert names(vmq, "--array sweep --state queued --name *.?9") == ["sweep.19", "sweep.29"]
    assert names(vmq, "--array sweep --user nobody") == []
    assert names(vmq, "--host a --state running") == ["sweep.0", "sweep.2"]
    assert "sweep.1 failed with status 3" in vmq("events sweep").out


def test_destroying_a_sweep_starts_none_of_it(cluster, vmq):
    for number in range(12):
        cluster.submit(f"sweep-{number}")
    cluster.submit("other")
    cluster.deliver()
    started = [job.id for job in cluster.client().jobs.list(state="running")]
    assert vmq("destroy --name sweep-*").err == "12 jobs match\n"
    cluster.deliver()
    jobs = cluster.client().jobs.list(state="cancelled")
    assert [job.id for job in jobs if job.first_started_at] == started
    assert (len(jobs), cluster.state("other")) == (12, "running")
    assert vmq("destroy --name sweep-*").err == "no job matches\n"


def test_a_job_that_refuses_is_reported_and_skipped(cluster, vmq):
    for name in ("job-a", "job-b", "job-c"):
        cluster.run(name)
    cluster.act("job-b", "pause")
    cluster.deliver()
    assert "cannot pause job job-b" in vmq("pause --name job-*", code=1).err
    cluster.deliver()
    assert names(vmq, "--state paused") == ["job-a", "job-b", "job-c"]
    printed = vmq("unpause job-a nobody 1 --json", code=1)
    assert ("there is no job 'nobody'" in printed.err, len(json.loads(printed.out))) == (True, 1)


def test_a_refusal_that_comes_late_undoes_only_its_own_job(cluster, vmq):
    cluster.add_project("lab", rights=("no-preempt",))
    cluster.add_user("ada", "lab")
    for name, is_preemptible in (("x-1", True), ("x-2", False), ("x-3", True)):
        cluster.run(name, by="ada", preemptible=is_preemptible, time_s=600)
        cluster.crash(name)
        cluster.deliver()
    cluster.client().projects.change("lab", rights=())
    before = cluster.job("x-2")
    answer = cluster.client("ada").jobs.act_on(Selector(name="x-*"), Verb.START)
    assert [ticket.job.name for ticket in answer.tickets] == ["x-1", "x-3"]
    assert ("no right" in answer.refusals[0].error, cluster.job("x-2")) == (True, before)


@pytest.mark.parametrize(
    ("answer", "code", "state"), [(True, 0, "cancelled"), (False, 1, "queued")]
)
def test_a_terminal_is_asked_and_later_jobs_are_spared(
    cluster, vmq, monkeypatch, answer, code, state
):
    def confirm(*_, **__):
        cluster.submit("job-late")
        return answer

    cluster.submit("job-1", array="1-50", **WORK)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("click.confirm", confirm)
    assert "1 job matches, with 50 tasks" in vmq("destroy --name job-*", code).err
    assert (cluster.state("job-1"), cluster.state("job-late")) == (state, "queued")
    vmq("destroy --yes --name job-*")
    assert cluster.state("job-late") == "cancelled"


def test_retry_selects_the_latest_of_each_name_that_did_not_succeed(cluster, vmq):
    for name, status in (("t-1", 3), ("t-1", 0), ("t-2", 3), ("t-3", 0)):
        cluster.run(name, **WORK)
        cluster.finish(name, status)
    assert [job["name"] for job in json.loads(vmq("retry --name t-* --json").out)] == ["t-2"]


def test_a_verb_reaches_the_selected_tasks_of_an_array(cluster, vmq):
    cluster.submit("sweep", array="0-19999", throttle=2, **WORK)
    cluster.deliver()
    vmq("suspend --array sweep --state running")
    vmq("destroy --array sweep --name sweep.1999?")
    cluster.deliver()
    assert cluster.job("sweep").tasks == {"suspended": 2, "cancelled": 10, "queued": 19_988}
    with pytest.raises(TooLarge, match="name the whole array"):
        cluster.client().jobs.act_on(Selector(array="sweep"), Verb.HOLD)


def test_a_selector_reaches_no_other_project(cluster):
    cluster.add_project("other")
    cluster.add_user("eve", "other")
    cluster.run("job")
    answer = cluster.client("eve").jobs.act_on(Selector(project="default"), Verb.DESTROY)
    assert (answer.tickets, answer.refusals, cluster.state("job")) == ((), (), "running")


def test_nothing_selects_every_job_by_mistake(cluster, vmq):
    cluster.run("job")
    assert "you gave neither" in vmq("destroy", code=2).err
    assert "you gave both" in vmq("destroy job --user admin", code=2).err
    assert "--user is empty" in vmq("destroy --user= --state running", code=2).err
    with pytest.raises(Invalid):
        cluster.client().jobs.act_on(Selector(), Verb.DESTROY)
    assert cluster.state("job") == "running"
