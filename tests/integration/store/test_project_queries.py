"""The queries behind limits, storage and closing, on each database."""

import pytest

from tests.lab.served_cluster import ServedCluster
from vmq.model.errors import Refused
from vmq.model.tick import tick_image
from vmq.model.units import MIB


def test_a_project_is_limited_and_closed(tmp_path, database_url, monkeypatch):
    monkeypatch.setattr("vmq.client.accounts._CLOSING_POLL_S", 0)
    with ServedCluster(tmp_path, database_url=database_url) as cluster:
        cluster.add_project("course", max_storage_mib=1, user_max_jobs=1, rights=("no-preempt",))
        cluster.add_user("ada", "course")
        admin, ada = cluster.client(), cluster.client("ada")
        ada.images.upload("base", [tick_image()])
        with pytest.raises(Refused, match="storage quota"):
            ada.images.upload("more", [tick_image()])
        assert ada.projects.storage("course").used_bytes == MIB

        cluster.run(by="ada", preemptible=False, time_s=3600)
        cluster.submit(by="ada")
        used = admin.limits.change("course", "ada", max_cpus=1).used
        assert (used.jobs, used.reserved_cpu_hours) == (1, 1)

        admin.projects.close("course", on_progress=lambda _: cluster.deliver())
        assert [project.name for project in admin.projects.list()] == ["default"]
        cluster.assert_empty()
