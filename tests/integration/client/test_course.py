"""A manager's commands, from the command line down."""

import csv
import json
from pathlib import Path

import pytest

from vmq.cli.main import run
from vmq.model.errors import Invalid

ROSTER = "Student,ID,SIS Login ID\n    Points Possible,,\nAnn A,1,ann\nBo B,2,bo\n"


@pytest.fixture
def vmq(cluster, capsys, monkeypatch):
    def vmq(user, line, code=0):
        monkeypatch.setenv("VMQ_TOKEN", cluster.tokens[user])
        assert run(line.split()) == code, capsys.readouterr()
        return capsys.readouterr()

    vmq("admin", "project add course --isolated")
    added = vmq("admin", "user add mae --role course=manager --json")
    cluster.tokens["mae"] = json.loads(added.out)["token"]
    Path("roster.csv").write_text(ROSTER)
    return vmq


def test_a_manager_imports_a_class_and_gives_everyone_a_vm_late_joiners_too(cluster, vmq):
    def import_roster():
        printed = vmq("mae", "user import roster.csv --csv").out.splitlines()
        issued = {row["name"]: row["token"] for row in csv.DictReader(printed)}
        cluster.tokens |= issued
        return list(issued)

    each = "submit --image tick --name lab --each-member"
    assert import_roster() == ["ann", "bo"]
    assert "submitted job 2 (lab) for bo" in vmq("mae", each).out
    Path("roster.csv").write_text(f"{ROSTER}Cy C,3,cy\n")
    assert import_roster() == ["cy"]
    assert vmq("mae", each).out == "submitted job 3 (lab) for cy\n2 members have the job already\n"

    assert [job["id"] for job in json.loads(vmq("cy", "list --json").out)] == [3]
    assert "there is no job '1'" in vmq("cy", "destroy 1", 1).err
    vmq("mae", "hold ann~lab")
    assert cluster.state(1) == "held"
    assert "submit jobs (only your own)" in vmq("cy", "whoami").out
    assert "cy still has job 3 (lab)" in vmq("mae", "user remove cy").err


def test_a_manager_is_told_when_their_own_token_cuts_new_ones_short(cluster, vmq):
    cluster.tokens["mae"] = cluster.client().users.issue_token("mae", lifetime_s=3600).token
    assert "expire with yours" not in vmq("mae", "user add cy --project course --expires 10m").err
    assert "expire with yours" in vmq("mae", "user add di --project course --expires 2h").err
    assert "expire with yours" in vmq("mae", "user import roster.csv --csv").err


def test_a_manager_adds_changes_and_removes_members_of_their_project_only(cluster, vmq):
    assert "vmq_" in vmq("mae", "user add ann --project course").out
    vmq("mae", "user set ann --role course=viewer")
    assert "has no user 'anne'" in vmq("mae", "user set anne --role course=viewer", 1).err
    assert vmq("mae", "user list").out.split()[2:] == ["ann", "viewer", "mae", "manager"]
    assert "course=viewer" in vmq("admin", "user list").out
    added = vmq("admin", "user add cy --project course --role default=member --json")
    assert json.loads(added.out)["projects"] == ["course", "default"]
    for line in ("add bo --admin", "add bo --project default", "set ann --project default"):
        vmq("mae", f"user {line}", 1)
    vmq("mae", "user set ann --role course=boss", 2)
    assert "from project course" in vmq("mae", "user remove ann").out


def test_a_roster_can_be_previewed_and_can_make_no_admin(cluster, vmq):
    projects = cluster.client("mae").projects
    read = projects.read_roster("course", ROSTER.encode("utf-8-sig"))
    assert ([each.name for each in read.members], read.skipped) == (["ann", "bo"], {2: "no person"})
    Path("roster.csv").write_text(text := "name,admin\nann,yes\n")
    with pytest.raises(Invalid, match="row of ann"):
        projects.read_roster("course", text.encode())
    assert "row of ann" in vmq("mae", "user import roster.csv", 2).err
    assert len(projects.members("course")) == 1
