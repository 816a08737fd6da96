"""A VM keeps its CPU, and goes only to hosts that can give it."""

import pytest

from tests.fakes.cpus import fit_cpu
from tests.lab.memory_cluster import ADMIN
from vmq.control.jobs.lookup import find_job
from vmq.control.placement.explanations import why
from vmq.model.errors import Refused


@pytest.fixture
def make(make_cluster):
    def make(**cpus):
        cluster = make_cluster(0)
        for name, cpu in cpus.items():
            cluster.add_host(name, cpu=cpu)
        return cluster

    return make


def run_on(cluster, host, **fields):
    """Start it there without a pin."""
    others = [name for name in cluster.hosts if name != host]
    for name in others:
        cluster.drain(name)
    cluster.run("web", **fields)
    for name in others:
        cluster.undrain(name)


def act(cluster, verb):
    cluster.act("web", verb)
    cluster.advance(10)
    return cluster.job("web")


def cpu_on(cluster, host):
    return cluster.hosts[host].hypervisor.guests[cluster.vm_id("web")].hardware.cpu


def test_a_vm_moves_to_a_later_cpu_and_back_with_the_one_that_it_began_with(make):
    cluster = make(rome="rome", milan="milan", xeon="icelake", old=None)
    run_on(cluster, "rome")
    began = cpu_on(cluster, "rome")
    for host in ("milan", "rome"):
        cluster.migrate("web")
        cluster.advance(10)
        assert cpu_on(cluster, host) == began
    assert cluster.job("web").vms[0].cpu_model == "EPYC-Rome"


@pytest.mark.parametrize(
    ("target", "lacked"),
    [
        ("rome", "CPU features amd-ssbd, erms, fsrm and"),
        ("icelake", "a CPU by AMD"),
        (None, "a CPU by"),
    ],
)
def test_a_migration_to_a_host_that_lacks_some_of_the_cpu_is_refused(make, target, lacked):
    cluster = make(a="milan", b=target)
    run_on(cluster, "a")
    with pytest.raises(Refused, match=f"has {lacked}"):
        cluster.migrate("web", "b")


def test_a_suspended_job_waits_for_a_host_with_its_features_and_says_which(make):
    cluster = make(a="rome", b="rome")
    fit_cpu(cluster.hosts["b"], "rome", hidden="avx2")
    run_on(cluster, "a")
    act(cluster, "suspend")
    cluster.drain("a")
    assert act(cluster, "resume").state == "suspended"
    with cluster.plane.read() as tx:
        admin = cluster.callers[ADMIN]
        explained = why(tx, admin, find_job(tx, admin, "web"))
    assert explained.removed == {"working": 1, "CPU feature avx2": 1}
    cluster.add_host("c", cpu="milan")
    cluster.advance(20)
    assert cluster.running_on("web") == ["c"]


def test_the_vms_of_one_job_on_unlike_hosts_do_not_take_each_others_places(make):
    cluster = make(a="rome", b="icelake")
    assert {vm.host for vm in cluster.run("web", count=2).vms} == {"a", "b"}
    act(cluster, "suspend")
    cluster.run("big", host="a", cpus=4, preemptible=False)
    assert act(cluster, "resume").state == "suspended"
    assert {vm.host for vm in cluster.job("web").vms} == {"a", "b"}
    cluster.act("big", "destroy")
    cluster.advance(20)
    assert cluster.job("web").state == "running"


def test_a_vm_with_a_named_model_keeps_it_on_a_host_that_gives_new_vms_more(make):
    cluster = make(a=None, b="rome")
    run_on(cluster, "a")
    act(cluster, "suspend")
    cluster.drain("a")
    (vm,) = act(cluster, "resume").vms
    assert (vm.host, vm.cpu_model, cpu_on(cluster, "b")) == ("b", "Westmere", None)


def test_a_whole_cpu_moves_only_to_the_very_same(make):
    cluster = make(a="rome", later="milan")
    run_on(cluster, "a", host_cpu=True)
    assert "svm" in cpu_on(cluster, "a").feature_set
    with pytest.raises(Refused, match=r"has the very same CPU \(EPYC-Rome \w{8}\)"):
        cluster.migrate("web", "later")
    cluster.add_host("twin", cpu="rome")
    cluster.migrate("web")
    cluster.advance(10)
    (vm,) = cluster.job("web").vms
    assert (vm.host, vm.has_host_cpu) == ("twin", True)


def test_a_nested_job_goes_only_where_guests_may_run_guests(make):
    cluster = make(off="milan", old=None)
    cluster.add_host("withheld", cpu="rome", libvirt={"host_cpu": False})
    with pytest.raises(Refused, match="no host has support for nested virtualisation"):
        cluster.submit("web", nested=True)
    cluster.add_host("xeon", cpu="icelake")
    cluster.run("web", nested=True)
    assert "vmx" in cpu_on(cluster, "xeon").feature_set


@pytest.mark.parametrize("where", ["cpu_level >= 4", "avx512f in cpu_features"])
def test_a_job_can_choose_by_what_new_vms_get(make, where):
    cluster = make(a="rome", b=None)
    cluster.add_host("pinned", cpu="icelake", libvirt={"cpu_model": "Westmere"})
    cluster.add_host("xeon", cpu="icelake")
    assert {vm.host for vm in cluster.run("web", count=3, where=where).vms} == {"xeon"}


@pytest.mark.parametrize("host_cpu", [False, True])
def test_a_host_that_loses_a_feature_resumes_no_guest_that_has_it(make, host_cpu):
    cluster = make(a="rome")
    cluster.run("web", keep=True, host_cpu=host_cpu)
    act(cluster, "suspend")
    fit_cpu(cluster.hosts["a"], "rome", hidden="rdseed")
    job = act(cluster, "resume")
    assert job.state == "suspended"
    assert "a lacks the CPU feature rdseed that web needs" in job.reason
    cluster.add_host("b", cpu="rome")
    cluster.migrate("web")
    cluster.advance(10)
    assert act(cluster, "resume").state == "running"


@pytest.mark.parametrize("host_cpu", [False, True])
def test_a_stopped_vm_boots_with_what_its_host_has_left_and_keeps_that(make, host_cpu):
    cluster = make(a="rome")
    cluster.run("web", keep=True, host_cpu=host_cpu)
    act(cluster, "shutdown")
    fit_cpu(cluster.hosts["a"], "rome", hidden="rdseed")
    for verb, state in (("start", "running"), ("suspend", "suspended"), ("resume", "running")):
        assert act(cluster, verb).state == state
    assert "rdseed" not in cpu_on(cluster, "a").feature_set
