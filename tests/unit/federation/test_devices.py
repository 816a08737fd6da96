"""Jobs with PCI devices, sent from a cluster that has none to a zone that has."""

import pytest

from vmq.client import Verb
from vmq.model.errors import Refused

ONE = {"gpu": 1}


@pytest.fixture(autouse=True)
def _gpus_in_the_east(east, parent):
    east.add_host("g", gpus=2)
    parent.add_project("lab")
    parent.add_user("ada", "lab")


def test_a_job_needs_an_allowance_on_both_sides(east, parent):
    with pytest.raises(Refused, match="project default has no allowance of gpu"):
        parent.send(by="ada", devices=ONE)
    east.admin.projects.change("default", devices={"gpu": 2})
    with pytest.raises(Refused, match="project lab has no allowance of gpu"):
        parent.send(by="ada", devices=ONE)


def test_the_parent_caps_and_charges_the_devices_and_the_zone_picks_them(east, parent):
    east.admin.projects.change("default", devices={"gpu": 2})
    parent.admin.projects.change("lab", devices=ONE)
    with pytest.raises(Refused, match="cap of project lab is 1"):
        parent.send(by="ada", devices={"gpu": 2})
    for name in ("first", "second"):
        parent.send(name, by="ada", zone="any", devices=ONE)
    parent.sync(east, polls=2)
    assert parent.job("first").vms[0].pci_functions == ("0000:01:00.0", "0000:01:00.1")
    assert "cap of project lab is 1, with 1 in use" in parent.admin.jobs.why("second").reason
    with pytest.raises(Refused, match="devices cannot be saved"):
        parent.admin.jobs.act("first", Verb.SUSPEND)

    for cluster in (east, parent):
        cluster.advance(1800, step_s=900)
    parent.admin.jobs.act("first", Verb.DESTROY)
    parent.sync(east, polls=3)
    assert parent.state("second") == "running"
    assert parent.admin.reports.usage()[0].device_hours == {"gpu": pytest.approx(0.5, rel=0.05)}
