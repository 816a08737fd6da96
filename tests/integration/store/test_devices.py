"""What is stored of PCI devices, on each database."""

import math

import pytest

from tests.lab.memory_cluster import MemoryCluster
from vmq.control.accounts import projects, usage
from vmq.store.tables import Project


def test_a_job_holds_a_device_and_is_charged_for_it(database_url):
    with MemoryCluster(1, database_url=database_url, gpus=2) as cluster:
        cluster.add_project("lab", devices={"gpu": 1})
        cluster.run("plain", project="lab")
        cluster.run("train", project="lab", devices={"gpu": 1})
        assert [device.state for device in cluster.host("a").devices] == ["in use", "free"]
        with cluster.plane.write() as tx:
            projects.change(tx, project := tx.session.get_one(Project, "lab"), {"devices": {}})
            assert project.terms.devices == {"gpu": 0}

        cluster.advance(1800, step_s=900)
        for job in ("plain", "train"):
            cluster.act(job, "destroy")
        cluster.deliver()
        assert [device.state for device in cluster.host("a").devices] == ["free", "free"]
        with cluster.plane.read() as tx:
            (row,) = usage.usage(tx, cluster.callers["admin"], 0, math.inf, None)
        assert row.device_hours == {"gpu": pytest.approx(0.5, rel=0.01)}
