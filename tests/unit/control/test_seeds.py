"""User data and keys, from the request to the host."""

import base64
import gzip
from dataclasses import replace
from pathlib import Path

import pytest

from tests.lab.ssh_keys import ADA_KEY, BO_KEY
from vmq.control.jobs.lookup import find_job
from vmq.model.errors import Invalid, Refused, TooLarge
from vmq.model.jobs import JobSpec
from vmq.model.units import MIB
from vmq.model.user_data import MAX_UNPACKED_MIB
from vmq_workers.layout import SEED
from vmq_workers.reporting.heartbeats import HeartbeatCollector

PACKED = gzip.compress(b"#!/bin/sh\n" + b"true\n" * 100_000)


def binary(data):
    return {"user_data": base64.b64encode(data).decode(), "user_data_base64": True}


def test_gzipped_user_data_counts_as_packed_and_reaches_the_host_as_it_is(cluster):
    (vm,) = cluster.run(**binary(PACKED)).vms
    files = cluster.hosts[vm.host].files
    assert [files.get(Path(path)) for path in files.paths() if path.endswith(SEED)] == [PACKED]


def test_it_never_goes_to_a_worker_that_would_pass_on_the_base64(cluster, monkeypatch):
    present = HeartbeatCollector._capabilities
    monkeypatch.setattr(
        HeartbeatCollector,
        "_capabilities",
        lambda *arguments: replace(present(*arguments), features=()),
    )
    cluster.advance(30)
    with pytest.raises(Refused, match="no host has support for gzipped user data"):
        cluster.submit(**binary(PACKED))
    cluster.run(user_data="#!/bin/sh")


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        (binary(PACKED[:-9]), Invalid, "cut short or damaged"),
        (binary(gzip.compress(bytes(MAX_UNPACKED_MIB * MIB + 1))), TooLarge, "unpack to at most"),
        (binary(bytes(300_000)), TooLarge, "at most 256 KiB"),
        ({"user_data": "#cloud-config", "user_data_base64": True}, Invalid, "not base64"),
        ({"ssh_keys": (ADA_KEY, BO_KEY[:40])}, Invalid, r"ssh_keys\[1\]: line 1: .*cut short"),
        ({"ssh_keys": ("~/.ssh/id_ed25519.pub",)}, Invalid, "not a public key"),
    ],
)
def test_what_a_guest_could_not_use_is_refused(cluster, fields, error, message):
    with pytest.raises(error, match=message):
        cluster.submit(**fields)


def test_bytes_are_not_taken_for_text():
    with pytest.raises(Invalid, match="user_data_base64=True"):
        JobSpec(image="tick", user_data=PACKED)


def test_an_entry_may_be_a_whole_file_of_keys(cluster):
    cluster.submit("web", ssh_keys=(f"# ours\n{ADA_KEY}\n{BO_KEY}\n",))
    with cluster.plane.read() as tx:
        assert find_job(tx, cluster.callers["admin"], "web").spec.ssh_keys == (ADA_KEY, BO_KEY)
