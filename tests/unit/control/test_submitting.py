import pytest

from vmq.control.jobs import submit, views
from vmq.control.jobs.listing import Scope, list_jobs
from vmq.model.errors import Forbidden, Invalid, NotFound, Refused, TooLarge
from vmq.model.jobs import JobSpec, Quota
from vmq.model.selectors import Selector
from vmq.model.units import DAY_S


def all_jobs(cluster):
    with cluster.plane.read() as tx:
        return views.job_views(
            tx, list_jobs(tx, cluster.callers["admin"], Selector(), Scope(ended=True))
        )


def submit_with_key(cluster, key, by="admin", **fields):
    with cluster.plane.write() as tx:
        return submit.submit(tx, cluster.callers[by], JobSpec(image="tick", **fields), key).id


def test_defaults_come_from_the_image_the_project_and_the_quota(cluster):
    cluster.add_project("lab", private_cpus=1, private_memory_mib=128)
    shared, private = cluster.submit(), cluster.submit(project="lab", quota=Quota.PRIVATE)
    assert (shared.name, shared.memory_mib, shared.time_s, shared.keep) == (
        "tick.1",
        128,
        DAY_S,
        False,
    )
    assert (private.time_s, private.keep) == (None, True)


def test_the_same_key_makes_one_job(cluster):
    cluster.add_user("ada", "default")
    assert submit_with_key(cluster, "key", name="web") == submit_with_key(
        cluster, "key", name="web"
    )
    with pytest.raises(Refused, match="idempotency key was used for job 1"):
        submit_with_key(cluster, "key", name="web", cpus=2)
    assert submit_with_key(cluster, "key", by="ada") == 2, "keys are each user's own"


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"memory_mib": 512}, Refused, "512 MiB.*256 MiB"),
        ({"count": 5}, Refused, "5 x 128 MiB"),
        ({"count": 1001}, TooLarge, "at most 1000 VMs"),
        ({"image": "nope"}, NotFound, "no image 'nope'"),
        ({"project": "nope"}, NotFound, "no project 'nope'"),
        ({"project": "other"}, Forbidden, "not in project other"),
        ({"host": "nope"}, NotFound, "no host 'nope'"),
        ({"networks": ("nope",)}, NotFound, "no network 'nope'"),
        ({"where": "rack =="}, Invalid, "needs a value after"),
        ({"time_s": 2 * DAY_S}, Refused, "at most 1d"),
        ({"cpus": 3}, Refused, "3 vCPUs"),
        ({"priority": 1}, Forbidden, "only an admin"),
        ({"now": True}, Refused, "no right to --now"),
        ({"preemptible": False}, Refused, "no right to --no-preempt"),
        ({"quota": Quota.PRIVATE}, Refused, "no private quota"),
        ({"user_data": "x" * 300_000}, TooLarge, "at most 256 KiB"),
    ],
)
def test_a_refusal_names_the_cause_and_leaves_nothing(cluster, fields, error, message):
    cluster.add_project("lab", max_cpus=2 if "cpus" in fields else None)
    cluster.add_project("other")
    cluster.add_user("ada", "lab")
    with pytest.raises(error, match=message):
        cluster.submit(by="ada", **fields)
    assert (all_jobs(cluster), cluster.broker.messages[1:]) == ([], [])


def test_a_user_may_queue_only_so_many(make_cluster):
    cluster = make_cluster(0, settings={"limits": {"queued_per_user": 2}})
    cluster.add_user("ada", "default")
    cluster.submit()
    cluster.submit(by="ada")
    cluster.submit(by="ada")
    with pytest.raises(TooLarge, match="already has 2 jobs in the queue"):
        cluster.submit(by="ada")
    assert cluster.submit().state == "queued"


def test_a_name_is_free_again_when_its_job_has_ended(cluster):
    cluster.run("web")
    with pytest.raises(Refused, match="already has a job web"):
        cluster.submit("web")
    cluster.power_off("web")
    cluster.deliver()
    assert cluster.job("web").id == 1
    assert cluster.run("web").id == cluster.job("web").id == 2


def test_a_name_in_several_projects_must_be_qualified(cluster):
    for project in ("one", "two"):
        cluster.add_project(project)
        cluster.submit("web", project=project)
    with pytest.raises(Refused, match="say one:web or two:web"):
        cluster.job("web")
    assert cluster.job("two:web").id == 2


def test_every_interface_has_a_mac_of_its_own(cluster):
    jobs = [cluster.submit(count=2, networks=("default", "default")) for _ in range(3)]
    macs = [mac for job in jobs for vm in job.vms for mac in vm.macs]
    assert len(set(macs)) == len(macs) == 12
    assert all(mac.startswith("52:") for mac in macs)


def test_a_dry_run_says_where_and_when_and_stores_nothing(cluster):
    def dry_run():
        with cluster.plane.read() as tx:
            return submit.dry_run(tx, cluster.callers["admin"], JobSpec(image="tick", host="b"))

    assert dry_run().hosts == ("b",)
    assert cluster.time_in(0) <= dry_run().estimated_start <= cluster.time_in(2)
    cluster.run(host="b", memory_mib=256, time_s=3600)
    assert dry_run().cause == "memory"
    assert cluster.time_in(3600) <= dry_run().estimated_start <= cluster.time_in(3700)
    assert len(all_jobs(cluster)) == 1
