"""Which CPU new guests get, for hosts that libvirt describes as in `tests/fakes/cpu_files`."""

import pytest

from tests.fakes.cpus import offer_of
from vmq.doctor.cpus import check_cpu
from vmq.model.cpus import level_of, name_features
from vmq.model.hosts import Feature
from vmq.settings.loading import BadSettings


@pytest.mark.parametrize(
    ("host", "model", "changes", "level"),
    [
        ("rome", "EPYC-Rome", "+hypervisor +ssbd +x2apic -npt -nrip-save -svm -xsaves", 3),
        ("icelake", "Icelake-Server", "+hypervisor +md-clear -hle -rtm", 4),
        ("ivybridge", "IvyBridge-IBRS", "+hypervisor +pcid", 2),
    ],
)
def test_a_guest_gets_all_of_the_host_but_nesting_and_what_cannot_move(host, model, changes, level):
    offer = offer_of(host)
    assert (offer.model, offer.cpu.changes) == (model, changes)
    assert level_of(offer.cpu.feature_set) == level
    assert not offer.cpu.feature_set & {"svm", "vmx", "invtsc", "hle", "vgif"}


def test_a_named_model_is_given_as_it_stands_if_the_host_can_run_it():
    offer = offer_of("rome", cpu_model="Westmere")
    assert (offer.model, offer.cpu) == ("Westmere", None)
    with pytest.raises(BadSettings, match="can run only Nehalem, Westmere, qemu64"):
        offer_of("rome", cpu_model="EPYC-Rome")


def test_the_whole_cpu_is_offered_with_nesting_where_the_host_has_it_and_may_be_withheld():
    assert offer_of("rome").features == (Feature.HOST_CPU, Feature.NESTED)
    assert offer_of("milan").features == (Feature.HOST_CPU,)
    assert offer_of("rome", host_cpu=False).features == ()


def test_a_hosts_identity_follows_its_features_and_not_its_settings():
    identity = offer_of("rome").host.identity
    assert offer_of("rome", cpu_model="Nehalem").host.identity == identity
    assert offer_of("rome", hidden="rdseed").host.identity != identity


@pytest.mark.parametrize(
    ("host", "model", "level", "words"),
    [
        ("rome", None, "ok", "EPYC-Rome, which is x86-64-v3"),
        ("rome", "Westmere", "warning", '"host-model"'),
        ("rome", "qemu64", "warning", "x86-64-v1"),
        ("ivybridge", None, "warning", "--where 'cpu_level >= 3'"),
    ],
)
def test_the_doctor_warns_below_the_third_level(host, model, level, words):
    finding = check_cpu(offer_of(host, cpu_model=model).host)
    assert finding.level == level
    assert words in f"{finding.text} {finding.remedy}"


def test_a_long_list_of_features_is_cut_short_after_those_that_people_know():
    names = {"adx", "aes", "arat", "avx2", "fma"}
    assert name_features(names) == "CPU features avx2, fma, adx and 2 more"
