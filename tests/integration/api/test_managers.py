"""A manager runs their project, and gains nothing beyond it."""

import pytest
from sqlalchemy import event

from vmq.model.views.accounts import MAX_USERS_AT_ONCE


class Caller:
    def __init__(self, api, token):
        self._api, self._headers = api, {"Authorization": f"Bearer {token}"}

    def __call__(self, route, **body):
        method, path = route.split()
        return self._api.request(method, f"/v1{path}", headers=self._headers, json=body or None)

    def enrol(self, name, role=None, project="course"):
        return self(f"POST /projects/{project}/members", members=[{"name": name, "role": role}])

    def add(self, name, project="course"):
        """The newcomer, as the holder of their first token."""
        return Caller(self._api, self.enrol(name, project=project).json()[0]["token"])

    @property
    def about(self):
        return self("GET /about").json()


@pytest.fixture
def mae(cluster, api):
    for project in ("course", "other"):
        cluster.add_project(project, isolated=True)
    return Caller(api, cluster.add_user("mae", "course", role="manager"))


@pytest.fixture
def otto(cluster, api, mae):
    return Caller(api, cluster.add_user("otto", "other", role="manager"))


def test_a_role_implies_membership_and_outlasts_a_change_of_projects(api, mae):
    api.patch("/v1/users/mae", json={"roles": {"other": "viewer"}})
    changed = api.patch("/v1/users/mae", json={"projects": ["default", "course"]}).json()
    assert changed["roles"] == {"default": "member", "course": "manager"}
    api.delete("/v1/projects/course")
    api.post("/v1/projects/course", json={})
    api.patch("/v1/users/mae", json={"projects": ["course"]})
    assert mae.about["access"]["course"]["role"] == "member"


def test_a_program_that_knows_no_roles_still_moves_a_user_by_their_projects(cluster, api, mae):
    cluster.add_user("ann", "course")
    moved = next(u for u in api.get("/v1/users").json() if u["name"] == "ann") | {
        "projects": ["other"]
    }
    (copy,) = api.post("/v1/users", json={"users": [moved | {"name": "bo"}]}).json()
    assert (
        api.patch("/v1/users/ann", json=moved).json()["projects"] == copy["projects"] == ["other"]
    )


def test_about_says_what_the_caller_may_do(mae):
    access = mae.add("ann").about["access"]["course"]
    assert (access["role"], access["isolated"], access["may"]["control"]) == ("member", True, "own")
    assert "publish_image" not in access["may"]
    assert mae.about["access"]["course"]["may"]["publish_image"] == "all"


def test_enrolling_again_issues_no_token_and_keeps_a_role(mae):
    assert mae.enrol("ann", "viewer").json()[0]["token"]
    (again,) = mae.enrol("ann").json()
    assert (again["role"], again["is_new"], again["token"]) == ("viewer", False, None)


def test_a_managers_token_gives_nothing_that_the_user_is_given_later(api, mae):
    ann = mae.add("ann")
    api.patch(
        "/v1/users/ann", json={"admin": True, "roles": {"course": "manager", "other": "member"}}
    )
    own = api.post("/v1/users/ann/tokens").json()
    second = ann("POST /users/ann/tokens").json()
    assert (second["admin"], second["projects"]) == (False, ["course"])
    for holder in (ann, Caller(api, second["token"])):
        about = holder.about
        assert (about["admin"], about["projects"]) == (False, ["course"])
        assert about["access"]["course"]["role"] == "member"
        assert "works only in course" in holder("POST /jobs", image="tick", project="other").text
        assert own["token_id"] not in [
            each["id"] for each in holder("GET /users/ann/tokens").json()
        ]
        assert holder(f"DELETE /users/ann/tokens/{own['token_id']}").status_code == 404


@pytest.mark.parametrize("role", ["member", "manager"])
def test_an_account_from_elsewhere_is_enrolled_but_not_taken_over(cluster, api, mae, role):
    eve = Caller(api, cluster.add_user("eve", "other", role=role))
    assert mae("POST /users/eve/tokens").status_code == 403
    assert mae.enrol("eve").json()[0]["token"] is None
    assert mae("POST /users/eve/tokens").status_code == 403
    assert mae("GET /users/eve/tokens").json() == []
    mae("DELETE /projects/course/members/eve")
    assert (eve.about["projects"], eve.about["access"]["other"]["role"]) == (["other"], role)


def test_a_student_in_two_courses_gets_a_token_for_each(mae, otto):
    here, there = mae.add("ann"), otto.add("ann", "other")
    assert (here.about["projects"], there.about["projects"]) == (["course"], ["other"])
    (token,) = mae("GET /users/ann/tokens").json()
    assert otto(f"DELETE /users/ann/tokens/{token['id']}").status_code == 404
    assert mae(f"DELETE /users/ann/tokens/{token['id']}").status_code == 204
    assert mae("POST /users/ann/tokens").json()["confined_to"] == ["course"]


def test_a_manager_cannot_make_change_or_pose_as_a_manager_or_an_admin(cluster, api, mae):
    cluster.add_user("max", "course", role="manager")
    cluster.add_user("root", "course", admin=True)
    before = api.get("/v1/users").json()
    for answer in (
        mae.enrol("ann", "manager"),
        mae.enrol("max", "viewer"),
        mae.enrol("admin"),
        *(mae(f"DELETE /projects/course/members/{user}") for user in ("max", "root")),
        *(mae(f"POST /users/{user}/tokens") for user in ("max", "root")),
    ):
        assert answer.status_code == 403, answer.text
    assert api.get("/v1/users").json() == before


def test_a_members_token_ends_with_the_managers_and_with_their_membership(cluster, api, mae):
    brief = api.post("/v1/users/mae/tokens", json={"lifetime_s": 60}).json()
    (bo,) = Caller(api, brief["token"]).enrol("bo").json()
    assert bo["expires_at"] == brief["expires_at"]
    ann = mae.add("ann")
    mae("DELETE /projects/course/members/ann")
    again = mae.add("ann")
    assert [each("GET /about").status_code for each in (ann, again)] == [401, 200]


@pytest.mark.parametrize("names", [["ann", "no good"], ["ann", "ann"], ["ann", "admin"]])
def test_all_are_enrolled_or_none(mae, names):
    assert mae("POST /projects/course/members", members=[{"name": n} for n in names]).is_error
    assert mae("GET /projects/course/members").json() == [{"name": "mae", "role": "manager"}]


@pytest.mark.parametrize("route", ["/v1/users", "/v1/projects/default/members"])
def test_a_class_is_written_in_a_few_statements(cluster, api, route):
    def body(count):
        users = [{"name": f"u{n}"} for n in range(count)]
        return {"members": users} if "members" in route else {"users": users}

    statements = []
    engine = cluster.plane.database.engine
    event.listen(engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    assert len({each["token"] for each in api.post(route, json=body(200)).json()}) == 200
    assert len(statements) < 30
    assert api.post(route, json=body(MAX_USERS_AT_ONCE + 1)).status_code == 422
