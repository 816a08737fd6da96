"""What of results, selectors and dependencies reaches into a zone."""

import pytest

from vmq.client import Command, JobSpec, Selector, Verb
from vmq.model.errors import Refused

WORK = {"image": "linux", "command": Command(argv=("work",))}


@pytest.fixture(autouse=True)
def images(parent, east):
    for site in (parent, east):
        site.add_image("linux")


def test_a_job_here_awaits_the_result_of_one_in_a_zone(parent, east):
    parent.send("far", **WORK)
    parent.admin.jobs.submit(JobSpec(image="tick", name="near", after_failure=("far",)))
    parent.sync(east)
    assert parent.state("near") == "queued"
    east.finish(east.admin.jobs.list()[0].id, 3)
    parent.sync(east, polls=2)
    far = parent.job("far")
    assert (far.result, far.exit_status, parent.state("near")) == ("failed", 3, "running")
    with pytest.raises(Refused, match="ran in zone east"):
        parent.admin.jobs.act("far", Verb.RETRY)


def test_a_selector_reaches_jobs_here_and_in_a_zone(parent, east):
    parent.send("job-far")
    parent.run("job-near")
    parent.sync(east)
    answer = parent.admin.jobs.act_on(Selector(name="job-*"), Verb.DESTROY)
    parent.sync(east, polls=2)
    assert (len(answer.tickets), parent.admin.jobs.list(), east.admin.jobs.list()) == (2, [], [])


@pytest.mark.parametrize("fields", [{"array": "0-1"}, {"retries": 1}, {"after": ("first",)}])
def test_the_rest_stays_in_this_cluster(parent, fields):
    parent.submit("first")
    with pytest.raises(Refused, match="only within one cluster"):
        parent.send(**WORK, **fields)
    assert parent.send(zone="any", **WORK, **fields).zone is None


def test_a_job_that_is_suspended_when_idle_stays_out_of_zones(parent, east):
    with pytest.raises(Refused, match="leave out --suspend-idle"):
        parent.send("far", **WORK, suspend_idle_s=60)


def test_a_command_with_input_stays_out_of_zones(parent, east):
    with pytest.raises(Refused, match="leave out --stdin"):
        parent.send("far", **WORK | {"command": Command(argv=("cat",), stdin=True)})


@pytest.mark.parametrize(
    "fields", [{"datasets": ("set",)}, {"inputs": ("first",)}, {"caches": ("key:/path",)}]
)
def test_a_job_with_data_goes_to_no_zone(parent, fields):
    with pytest.raises(Refused, match="caches work only within one cluster"):
        parent.send(**WORK, **fields)


def test_the_disks_and_the_size_of_a_job_in_a_zone_are_changed_only_there(parent):
    parent.send("far")
    snapshots, jobs = parent.admin.snapshots, parent.admin.jobs
    for request in (
        lambda: snapshots.list("far"),
        lambda: snapshots.add("far", "first"),
        lambda: snapshots.restore("far", "first"),
        lambda: snapshots.remove("far", "first"),
        lambda: jobs.rebuild("far"),
        lambda: jobs.resize("far", cpus=2),
    ):
        with pytest.raises(Refused, match="it belongs to zone east"):
            request()


def test_a_job_in_a_zone_is_no_input(parent):
    parent.send("far", image="linux", command=Command(argv=("work",), results=("out",)))
    with pytest.raises(Refused, match="is in zone east, so it cannot be an --input"):
        parent.admin.jobs.submit(JobSpec(inputs=("far",), **WORK))
