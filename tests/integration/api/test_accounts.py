"""Tokens, users and projects."""

import pytest


def about(api, token):
    return api.get("/v1/about", headers={"Authorization": f"Bearer {token}"})


@pytest.fixture
def ada(api):
    body = {"users": [{"name": "ada", "projects": ["default"]}], "lifetime_s": 3600}
    return api.post("/v1/users", json=body).json()[0]


def test_only_hashes_of_tokens_are_stored(cluster, api, ada):
    host = api.post("/v1/hosts", json={"name": "new"}).json()
    with cluster.plane.read() as tx:
        stored = "\n".join(tx.session.connection().connection.iterdump())
    assert about(api, ada["token"]).json()["user"] == "ada"
    assert ada["token"] not in stored
    assert host["host_token"] not in stored


def test_a_token_expires_and_cannot_issue_a_longer_one(cluster, api, ada):
    as_ada = {"Authorization": f"Bearer {ada['token']}"}
    second = api.post("/v1/users/ada/tokens", headers=as_ada).json()
    cluster.clock.now += 3600
    for issued in (ada, second):
        assert "expired" in about(api, issued["token"]).json()["detail"]


def test_a_token_ends_when_it_is_revoked_or_its_user_removed(api, ada):
    second = api.post("/v1/users/ada/tokens").json()
    api.delete(f"/v1/users/ada/tokens/{ada['token_id']}")
    assert [about(api, each["token"]).status_code for each in (ada, second)] == [401, 200]
    api.delete("/v1/users/ada")
    assert about(api, second["token"]).status_code == 401


def test_renewing_a_host_ends_its_old_credentials(cluster, api):
    old = cluster.hosts["a"].settings.host_token.get_secret_value()
    api.post("/v1/hosts/a/renew")
    answer = api.post("/v1/host/output", json=[], headers={"Authorization": f"Bearer {old}"})
    cluster.advance(200)
    assert (answer.status_code, cluster.host("a").state) == (401, "down")


def test_a_class_of_users_is_added_whole_or_not_at_all(api):
    wanted = [{"name": "ada", "projects": ["default"]}, {"name": "bob", "projects": ["typo"]}]
    assert "no project 'typo'" in api.post("/v1/users", json={"users": wanted}).json()["detail"]
    assert [user["name"] for user in api.get("/v1/users").json()] == ["admin"]


def test_a_user_in_several_projects_submits_to_the_first_unless_told(cluster):
    for project in ("one", "two"):
        cluster.add_project(project)
    cluster.add_user("ada", "two", "one")
    jobs = cluster.submit(by="ada"), cluster.submit(by="ada", project="one")
    assert [job.project for job in jobs] == ["two", "one"]


def test_the_last_admin_stays(api):
    for answer in (
        api.delete("/v1/users/admin"),
        api.patch("/v1/users/admin", json={"admin": False}),
    ):
        assert "last admin" in answer.json()["detail"]


def test_a_project_goes_only_when_it_holds_nothing_and_takes_its_members_rights_along(cluster, api):
    cluster.add_project("lab")
    token = cluster.add_user("ada", "lab")
    cluster.run("web", by="ada")
    assert "has jobs" in api.delete("/v1/projects/lab").json()["detail"]
    cluster.act("web", "destroy")
    cluster.deliver()
    assert api.delete("/v1/projects/lab").status_code == 204
    cluster.add_project("lab")
    assert about(api, token).json()["projects"] == []


def test_guarantees_cannot_exceed_the_cluster(api):
    answer = api.post("/v1/projects/lab", json={"private_cpus": 9})
    assert "would come to 9 vCPUs; the cluster has 8" in answer.json()["detail"]
    assert [project["name"] for project in api.get("/v1/projects").json()] == ["default"]
