"""Whatever is sent, the answer is one line that names the error."""

from dataclasses import replace

import pytest

from tests.lab.ports import free_port
from vmq.store.database import Database

AS_JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("fields", "status", "message"),
    [
        ('"cpu": 2', 422, "cpu"),
        ('"cpus": "many"', 422, "cpus"),
        ('"cpus": 0', 422, "cpus must be from 1"),
        ('"cpus": 1' + "0" * 30, 422, "cpus"),
        ('"time_s": NaN', 422, "time"),
        ('"name": "<web>"', 422, "not a valid job name"),
        ('"name": "12"', 422, "taken for a job's id"),
        ('"at": "2100-01-01T00:00"', 422, "time zone"),
        ('"at": "9999-12-31T23:59:59Z"', 422, "year"),
        ('"user_data": "\\ud800"', 422, "UTF-8"),
        ('"user_data": "H4sI", "user_data_base64": true', 422, "cut short or damaged"),
        ('"ssh_keys": ["ssh-rsa AAAAB3NzaC1yc2EA"]', 422, "ssh_keys[0]: line 1"),
        ('"host": "a\\u0000"', 404, "no host"),
        ('"where": "' + "(" * 500 + '"', 422, "where"),
        ('"command": {"argv": []}', 422, "command is empty"),
        ('"command": {"argv": ["ls"], "results": ["../etc"]}', 422, "outside"),
        ('"command": {"argv": ["ls"], "env": {"A B": "c"}}', 422, "variable"),
        ('"networks": ' + "[" * 100_000, 400, "body"),
        ('"user_data": "' + "x" * 2_000_000 + '"', 413, "limit of 1 MiB"),
        ("", 422, "JSON"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_submission(api, fields, status, message):
    answer = api.post("/v1/jobs", content=f'{{"image": "tick", {fields}}}', headers=AS_JSON)
    detail = answer.json()["detail"]
    assert (answer.status_code, message in detail, "\n" in detail) == (status, True, False), detail
    assert api.get("/v1/jobs?ended=true").json() == []


@pytest.mark.parametrize(
    "request_line",
    [
        "GET /v1/jobs/" + "9" * 30,
        "GET /v1/jobs/'; DROP TABLE jobs; --",
        "GET /v1/jobs?after=" + "9" * 30,
        "GET /v1/jobs?state=asleep",
        "GET /v1/jobs/1/change?revision=x",
        "GET /v1/operations/" + "9" * 30,
        "GET /v1/vms/web-" + "9" * 30,
        "GET /v1/vms/web/logs?stream=../../vmq.db",
        "GET /v1/usage?since=2100-01-01T00:00Z&until=2000-01-01T00:00Z",
        "POST /v1/jobs/web/explode",
    ],
)
def test_a_bad_address(cluster, api, request_line):
    cluster.submit("web")
    answer = api.request(*request_line.split(maxsplit=1))
    assert answer.status_code in (404, 422)
    assert isinstance(answer.json()["detail"], str)


@pytest.mark.parametrize("terms", [{"shares": 2}, {"share": 0}, {"ttl_s": None}, {"rights": ["x"]}])
def test_bad_terms(api, terms):
    assert api.patch("/v1/projects/default", json=terms).status_code == 422
    assert api.post("/v1/projects/new", json=terms).status_code == 422


def test_an_outage_tells_an_unknown_caller_nothing_of_the_database(cluster, api):
    unreachable = Database(f"postgresql://secret-user@127.0.0.1:{free_port()}/vmq")
    server = api.app.state.server
    api.app.state.server = replace(server, plane=replace(cluster.plane, database=unreachable))
    answer = api.get("/v1/jobs", headers={"Authorization": "Bearer a guess"})
    assert (answer.status_code, "secret-user" in answer.text) == (503, False)


def test_a_verb_ignores_its_body(cluster, api):
    cluster.run("web", keep=True)
    cluster.power_off("web")
    cluster.deliver()
    answer = api.post("/v1/jobs/web/start", json={"cpus": 2})
    assert (answer.status_code, answer.json()["job"]["cpus"]) == (202, 1)


def test_a_repeated_submission_makes_one_job(api):
    request = {"json": {"image": "tick"}, "headers": {"Idempotency-Key": "once"}}
    assert {api.post("/v1/jobs", **request).json()["id"] for _ in range(3)} == {1}


def test_the_schema_describes_the_routes_and_their_token(api):
    schema = api.get("/openapi.json").json()
    assert schema["paths"]["/v1/jobs"]["post"]["security"] == [{"HTTPBearer": []}]
    assert "memory_mib" in schema["components"]["schemas"]["JobSpec"]["properties"]
