"""`vmq down` refuses before it has touched any guest."""

from types import SimpleNamespace

import pytest

from vmq.local import down
from vmq.model.errors import Refused


def test_it_suspends_no_job_if_one_has_devices(cluster, monkeypatch, tmp_path):
    cluster.add_host("gpus", gpus=1)
    cluster.run("plain")
    cluster.run("train", devices={"gpu": 1})
    endpoint = SimpleNamespace(token=cluster.tokens["admin"], ca_file=None)
    plan = SimpleNamespace(url=cluster.url, options=SimpleNamespace(host_names=["a", "gpus"]))
    monkeypatch.setattr(down, "load", lambda *_: endpoint)
    with pytest.raises(Refused, match="cannot suspend train"):
        down._clear_hosts(
            down.Home(tmp_path), SimpleNamespace(plan=plan), down.Guests.SUSPEND, print
        )
    assert (cluster.state("plain"), cluster.host("a").state) == ("running", "up")
