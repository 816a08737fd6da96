"""The ssh keys in a profile, from the command to the seed that a host builds."""

from dataclasses import replace
from pathlib import Path

import pytest

from tests.fakes.files import FakeDiskTool
from tests.lab.programs import run
from tests.lab.ssh_keys import ADA_KEY, BO_KEY, numbered_key
from vmq.cli import main
from vmq.client import Client
from vmq.model.errors import Forbidden, Invalid, NotFound, TooLarge
from vmq.model.roles import Role
from vmq.model.views.accounts import MemberChange, UserChange
from vmq.store.tables import Job, User


@pytest.fixture
def ada(cluster, monkeypatch):
    monkeypatch.setenv("VMQ_TOKEN", cluster.add_user("ada", "default"))
    return cluster.client("ada").users


@pytest.fixture
def seeds(monkeypatch):
    """For each seed that a host builds, the VM's name and its keys."""
    seeds, create = [], FakeDiskTool.create_seed

    def note(self, path, vm, **options):
        seeds.append((vm.name, vm.ssh_keys))
        create(self, path, vm, **options)

    monkeypatch.setattr(FakeDiskTool, "create_seed", note)
    return seeds


def test_a_vm_gets_its_owners_keys_as_they_are_at_its_first_boot(cluster, ada, seeds):
    cluster.client().users.add_keys("admin", numbered_key(0))
    (removed,) = ada.add_keys("ada", numbered_key(1)).keys
    cluster.drain("a")
    cluster.submit("web", by="ada", image="debian", ssh_keys=(BO_KEY,))
    cluster.deliver()
    assert ada.add_keys("ada", ADA_KEY).booted_vms == 0
    assert ada.remove_key("ada", removed.id).booted_vms == 0
    cluster.undrain("a")
    cluster.deliver()
    assert seeds == [("web", (BO_KEY, ADA_KEY))]


def test_a_vm_that_a_manager_submits_gets_the_members_keys(cluster, ada, seeds):
    cluster.add_user("grace", "default", role="manager")
    cluster.client("grace").users.add_keys("grace", BO_KEY)
    ada.add_keys("ada", ADA_KEY)
    cluster.submit("web", by="grace", user="ada", image="debian")
    cluster.deliver()
    assert seeds == [("web", (ADA_KEY,))]


def test_a_vm_that_has_booted_keeps_its_keys_and_the_user_is_told(cluster, ada, seeds, capsys):
    ada.add_keys("ada", ADA_KEY)
    cluster.run("web", by="ada", image="debian", keep=True)
    cluster.run("clock", by="ada")
    cluster.power_off("web")
    cluster.deliver()
    Path("new.pub").write_text(BO_KEY)
    assert main.run(["key", "add", "new.pub"]) == 0
    assert "1 VM has booted already" in capsys.readouterr().err
    assert main.run(["key", "remove", "1"]) == 0
    assert "1 VM has booted with it" in capsys.readouterr().err

    cluster.add_host("b")
    cluster.drain("a")
    cluster.act("web", "start")
    cluster.advance(2)
    assert cluster.running_on("web") == ["b"]
    assert seeds == [("web", (ADA_KEY,))] * 2

    cluster.act("web", "destroy")
    cluster.deliver()
    assert ada.add_keys("ada", numbered_key(1)).booted_vms == 0


def test_the_options_that_a_job_gives_a_key_are_not_undone(cluster, ada, seeds):
    ada.add_keys("ada", ADA_KEY)
    cluster.run("web", by="ada", image="debian", ssh_keys=(f"restrict {ADA_KEY}",))
    assert seeds == [("web", (f"restrict {ADA_KEY}",))]


def test_a_job_that_was_stored_with_something_else_for_a_key_still_starts(cluster, ada, seeds):
    ada.add_keys("ada", ADA_KEY)
    cluster.submit("web", by="ada", image="debian")
    with cluster.plane.write() as tx:
        job = tx.session.get(Job, 1)
        job.spec = replace(job.spec, ssh_keys=("half a key",))
    cluster.deliver()
    assert seeds == [("web", ("half a key", ADA_KEY))]


def test_a_key_is_listed_once_with_the_fingerprint_that_openssh_gives(ada, capsys):
    Path("key.pub").write_text(ADA_KEY)
    ada.add_keys("ada", f"# mine\r\n{ADA_KEY}\r\n{ADA_KEY}\r\n")
    ada.add_keys("ada", f'from="10.0.0.0/8" {ADA_KEY} at work')
    (key,) = ada.keys("ada")
    assert (key.id, key.type, key.comment) == (1, "ssh-ed25519", "ada at work")
    assert key.fingerprint == run("ssh-keygen", "-l", "-f", "key.pub").split()[1]
    assert main.run(["key", "list"]) == 0
    assert key.fingerprint in capsys.readouterr().out


def test_what_is_refused_adds_nothing(ada):
    ada.add_keys("ada", "\n".join(map(numbered_key, range(19))))
    for text, error, message in (
        (f"{ADA_KEY}\n{BO_KEY[:40]}", Invalid, "line 2: the key is cut short"),
        ("-----BEGIN OPENSSH PRIVATE KEY-----", Invalid, "a private key"),
        ("", Invalid, "holds no key"),
        (f"{ADA_KEY}\n{BO_KEY}", TooLarge, "at most 20 keys"),
        (ADA_KEY + "x" * 15_000, TooLarge, "16 KiB"),
    ):
        with pytest.raises(error, match=message):
            ada.add_keys("ada", text)
    assert len(ada.keys("ada")) == 19


def test_keys_belong_to_one_user_and_go_with_them(cluster, ada):
    admin = cluster.client().users
    (theirs,) = admin.add_keys("admin", BO_KEY).keys
    with pytest.raises(NotFound):
        ada.remove_key("ada", theirs.id)
    ada.add_keys("ada", ADA_KEY)
    admin.remove("ada")
    cluster.add_user("ada", "default")
    assert admin.keys("ada") == []


def test_a_managers_token_puts_no_key_into_another_projects_vms(cluster, seeds):
    def confine(*projects):
        with cluster.plane.write() as tx:
            tx.session.get(User, "bo").tokens[0].confined_to = projects

    cluster.add_project("course")
    cluster.add_user("bo", "default", "course")
    bo = cluster.client("bo").users
    (own,) = bo.add_keys("bo", BO_KEY).keys
    confine("course")
    bo.add_keys("bo", ADA_KEY)
    with pytest.raises(Forbidden, match="for more projects than this token"):
        bo.remove_key("bo", own.id)
    with pytest.raises(Forbidden, match="for more projects than this token"):
        bo.add_keys("bo", f"restrict {BO_KEY}")
    for project in ("default", "course"):
        cluster.run(project, by="bo", image="debian", project=project)
    assert seeds == [("default", (BO_KEY,)), ("course", (BO_KEY, ADA_KEY))]

    confine("default")
    assert [key.key for key in bo.keys("bo")] == [BO_KEY]
    added = bo.add_keys("bo", f"{BO_KEY}\n{ADA_KEY}").keys
    assert [key.confined_to for key in added] == [None, ("course", "default")]


def test_a_key_from_a_managers_token_goes_when_the_member_does(cluster, seeds):
    cluster.add_user("grace", "default", role="manager")
    projects, bo = cluster.client("grace").projects, [MemberChange(name="bo")]
    with Client(cluster.url, projects.enrol("default", bo)[0].token) as kept:
        kept.users.add_keys("bo", ADA_KEY)
    cluster.client().users.add_keys("bo", BO_KEY)
    projects.remove_member("default", "bo")
    projects.enrol("default", bo)
    cluster.run("web", user="bo", image="debian")
    assert seeds == [("web", (BO_KEY,))]


@pytest.mark.parametrize("roles", [{"other": Role.MEMBER}, {"default": Role.VIEWER}])
def test_an_owner_who_may_no_longer_connect_puts_no_key_in(cluster, ada, seeds, roles):
    cluster.add_project("other")
    cluster.drain("a")
    cluster.submit("web", by="ada", image="debian")
    cluster.client().users.change("ada", UserChange(projects=tuple(roles), roles=roles))
    ada.add_keys("ada", ADA_KEY)
    cluster.undrain("a")
    cluster.deliver()
    assert seeds == [("web", ())]
