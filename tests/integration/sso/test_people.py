"""Whose user a person gets, and with which roles."""

import re

import pytest

from vmq.cli import main
from vmq.client import Client
from vmq.model.errors import Refused, Unauthenticated
from vmq.model.roles import Role
from vmq.model.views.accounts import MemberChange, UserChange


def refusal(cluster, person):
    answer = cluster.visit(person)
    assert answer.status_code == 403
    return answer.text


def roles_with(cluster, *groups):
    cluster.provider.set_person("ada", "ada@example.edu", groups)
    cluster.visit("ada")
    return cluster.roles()["ada"]


def test_roles_follow_the_groups_at_each_sign_in(cluster):
    earlier = cluster.sign_in("ada")
    assert cluster.roles() == {"ada": {"course": "member"}}
    assert roles_with(cluster, "staff", "Students") == {"course": "manager", "default": "viewer"}
    assert roles_with(cluster, "Students") == {"course": "member"}
    assert roles_with(cluster) == {}
    assert "gives a project here" in refusal(cluster, "ada")
    assert earlier.about().projects == ()


def test_a_person_in_no_mapped_group_gets_no_user(cluster, provider):
    provider.set_person("bo", "bo@example.edu", ["choir"])
    assert "to add the user bo" in refusal(cluster, "bo")
    assert cluster.roles() == {}


def test_what_was_given_by_hand_outlasts_the_groups(cluster):
    cluster.add_user("ada", "default", "course")
    assert roles_with(cluster, "staff") == {"default": "member", "course": "manager"}
    assert list(roles_with(cluster).items()) == [("default", "member"), ("course", "member")]


@pytest.mark.parametrize(
    ("change", "left"),
    [
        (UserChange(admin=False), {}),
        (UserChange(projects=("course",)), {"course": "member"}),
        (UserChange(roles={"course": Role.MANAGER}), {"course": "manager"}),
        (UserChange(roles={"course": Role.VIEWER}), {"course": "viewer"}),
    ],
)
def test_so_does_what_is_given_by_hand_after_a_sign_in(cluster, change, left):
    roles_with(cluster, "staff")
    cluster.client().users.change("ada", change)
    assert roles_with(cluster, "staff")["course"] == "manager"
    assert roles_with(cluster) == left


def test_a_roster_makes_a_membership_last_but_a_manager_cannot_appoint_themself(cluster):
    roles_with(cluster, "staff")
    themself = MemberChange(name="ada", role=Role.MANAGER)
    cluster.sign_in("ada").projects.enrol("course", [themself])
    assert roles_with(cluster) == {"course": "member"}


def test_the_token_that_a_manager_kept_gains_nothing_from_a_sign_in(cluster):
    cluster.add_project("club")
    cluster.add_user("chair", "club", role="manager")
    (enrolled,) = cluster.client("chair").projects.enrol("club", [MemberChange(name="ada")])
    assert cluster.sign_in("ada").about().projects == ("club", "course")
    with Client(cluster.url, enrolled.token) as kept:
        assert kept.about().projects == ("club",)


def test_a_project_that_was_removed_does_not_come_back(cluster):
    cluster.add_user("ada", "course")
    roles_with(cluster, "staff")
    cluster.client().projects.remove("course")
    assert roles_with(cluster, "staff") == {"default": "viewer"}


def test_people_on_a_roster_find_their_users(cluster, provider, tmp_path, monkeypatch):
    monkeypatch.setenv("VMQ_URL", cluster.url)
    monkeypatch.setenv("VMQ_TOKEN", cluster.tokens["admin"])
    (roster := tmp_path / "roster.csv").write_text("Login ID\nBSample\ncy@example.edu\n")
    assert main.run(["user", "import", str(roster), "--project", "course"]) == 0
    provider.set_person("bo", "bsample@example.edu")
    provider.set_person("cy", "Cy@Example.EDU")
    assert [cluster.sign_in(person).about().user for person in ("bo", "cy")] == ["BSample", "cy"]


def test_a_person_keeps_their_user_when_their_address_changes(cluster, provider):
    cluster.add_user("lovelace", "default")
    cluster.sign_in("ada")
    provider.set_person("ada", "lovelace@example.edu", ["Students"])
    assert cluster.sign_in("ada").about().user == "ada"


def test_no_name_that_a_person_gives_themself_leads_to_anothers_user(cluster, provider):
    cluster.configure(reserved_names=["GitLab"])
    for name in ("bo", "gitlab"):
        cluster.add_user(name, "default")
    cluster.sign_in("ada")
    before = cluster.roles()
    for address, verified, words in (
        ("ada@example.edu", True, "ada is taken"),
        ("Admin@example.edu", True, "admin is taken"),
        ("gitlab@example.edu", True, "gitlab is taken"),
        ("bo@example.edu", False, "has not verified"),
        ("bo@example.org", True, "none of the domains"),
        ("bo@example.org@example.edu", True, "none of the domains"),
        ("bo", True, "none of the domains"),
        ("bo+x@example.edu", True, "no valid name"),
    ):
        provider.set_person("eve", address, ["staff"], verified=verified)
        assert words in refusal(cluster, "eve")
    assert cluster.roles() == before
    provider.set_person("eve", "eve@example.edu", ["Students"], login="bo")
    assert cluster.sign_in("eve").about().user == "eve"


def test_a_trusted_claim_gives_the_name_but_never_an_admins(cluster, provider):
    cluster.configure(trusted_name_claim="preferred_username", email_domains=[])
    provider.set_person("bo", "x@example.org", ["Students"], verified=False, login="admin")
    assert "admin is taken" in refusal(cluster, "bo")
    provider.set_person("bo", "x@example.org", ["Students"], verified=False, login="bsample")
    assert cluster.sign_in("bo").about().user == "bsample"


def test_the_same_person_at_another_issuer_is_somebody_else(cluster, provider):
    cluster.sign_in("ada")
    cluster.configure(issuer=provider.add_issuer("elsewhere"))
    assert "ada is taken" in refusal(cluster, "ada")


def test_an_admin_links_and_unlinks_a_person_by_their_subject(cluster, provider):
    admin = cluster.client().users
    provider.set_person("root", "admin@example.edu", ["Students"])
    subject = re.search(r"by your subject, (\w+)", refusal(cluster, "root"))[1]
    admin.link("admin", subject)
    session = cluster.sign_in("root")
    assert session.about().admin
    assert [(each.user, each.roles) for each in admin.links()] == [("admin", {"course": "member"})]

    cluster.add_user("bo", "default")
    for name, wanted in (("admin", "another"), ("bo", subject)):
        with pytest.raises(Refused, match="user admin is linked already"):
            admin.link(name, wanted)
    admin.unlink("admin")
    with pytest.raises(Unauthenticated):
        session.about()
    assert (admin.links(), cluster.client().about().projects) == ([], ("default",))


def test_sessions_do_not_pile_up_and_go_with_their_user(cluster):
    admin = cluster.client().users
    cluster.configure(session="1s")
    for _ in range(3):
        cluster.clock.now += 2
        cluster.sign_in("ada")
    assert len(admin.tokens("ada")) == 1
    admin.remove("ada")
    assert admin.links() == []
