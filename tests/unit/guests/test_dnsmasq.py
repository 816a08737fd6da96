import subprocess
import uuid

import pytest

from vmq.model.errors import Invalid
from vmq_workers.dnsmasq import update

LAN, STORAGE = "52:54:00:00:00:0a", "52:54:00:00:00:0b"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "entries").mkdir()
    return tmp_path / "entries"


def facts(event, folder, project="alpha", moving=False, mac=LAN, **options):
    return {
        "event": event,
        "vm": "web",
        "vm_id": str(uuid.uuid5(uuid.NAMESPACE_DNS, project)),
        "job": "web",
        "project": project,
        "user": "ada",
        "host": "host1",
        "interfaces": [{"network": "lan", "mac": mac}, {"network": "storage", "mac": STORAGE}],
        "moving": moving,
        "options": {"hosts_dir": str(folder), "network": "lan"} | options,
    }


def entries(folder):
    return sorted(path.read_text() for path in folder.iterdir())


def test_every_network_is_served_unless_one_is_named(folder):
    update(facts("before_create", folder, network=None))
    assert entries(folder) == [f"{LAN},web--alpha\n", f"{STORAGE},web--alpha\n"]


def test_each_event_may_come_twice(folder):
    for event, expected in [("before_create", [f"{LAN},web--alpha\n"]), ("after_destroy", [])]:
        update(facts(event, folder))
        update(facts(event, folder))
        assert entries(folder) == expected


def test_projects_may_use_the_same_name(folder):
    update(facts("before_create", folder))
    update(facts("before_create", folder, project="beta", mac="52:54:00:00:00:0C"))
    update(facts("after_destroy", folder))
    assert entries(folder) == ["52:54:00:00:00:0c,web--beta\n"]


def test_a_vm_that_lives_on_keeps_its_entry(folder):
    update(facts("before_create", folder))
    update(facts("after_destroy", folder, moving=True))
    assert entries(folder) == [f"{LAN},web--alpha\n"]


def test_a_stale_pid_file_harms_no_other_process(folder, tmp_path):
    pid_file = tmp_path / "dnsmasq.pid"
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        pid_file.write_text(f"{bystander.pid}\n")
        update(facts("after_destroy", folder, pid_file=str(pid_file)))
    assert bystander.returncode == 0


@pytest.mark.parametrize(
    ("mistake", "word"), [({"hostdir": "/tmp"}, "hostdir"), ({"mac": f"{LAN},ignore"}, "mac")]
)
def test_a_mistake_is_named_and_nothing_is_written(folder, mistake, word):
    with pytest.raises(Invalid, match=word):
        update(facts("before_create", folder, **mistake))
    assert entries(folder) == []
