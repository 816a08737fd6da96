"""Who may call what. A new route fails here until it is listed."""

from enum import Enum, auto

import pytest
from fastapi.routing import iter_route_contexts
from starlette.websockets import WebSocketDisconnect

from tests.integration.api.conftest import api_of, new_cluster
from tests.lab import disk_requests, memory_database
from tests.lab.lessons import reserve
from tests.lab.ssh_keys import ADA_KEY
from vmq.control.core.access import find_host
from vmq.control.hosts import admin
from vmq.model.operations import Verb
from vmq.model.roles import RULES, Permission
from vmq.model.tick import tick_image
from vmq.model.views.cluster import HostChange
from vmq.model.vms import ImageFormat, ImageRef
from vmq.store.tables import Cache, Dataset, Identity, Template


class For(Enum):
    """Whom a route serves, unless a `Permission` on the owner's things says so."""

    ANYONE = auto()
    USERS = auto()
    THE_PROJECT = auto()
    SUBMITTERS = auto()
    MANAGERS = auto()
    THE_USER = auto()
    THE_USER_AND_MANAGERS = auto()
    ADMINS = auto()
    HOSTS = auto()


COLUMNS = {
    "viewer": "viewer",
    "owner": "isolated_member",
    "classmate": "isolated_member",
    "colleague": "member",
    "manager": "manager",
}
"""Each caller's in the table of roles. The colleague calls while the project is not isolated."""
USERS = ("outsider", *COLUMNS, "admin")
ALLOWED = {
    For.ANYONE: {"anonymous", "host", *USERS},
    For.USERS: {*USERS},
    For.THE_PROJECT: {*COLUMNS, "admin"},
    For.SUBMITTERS: {"owner", "classmate", "colleague", "manager", "admin"},
    For.MANAGERS: {"manager", "admin"},
    For.THE_USER: {"owner", "admin"},
    For.THE_USER_AND_MANAGERS: {"owner", "manager", "admin"},
    For.ADMINS: {"admin"},
    For.HOSTS: {"host"},
}
for permission, rule in RULES.items():
    ALLOWED[permission] = {"admin"} | {
        caller
        for caller, column in COLUMNS.items()
        if getattr(rule, column) == "all" or (getattr(rule, column), caller) == ("own", "owner")
    }
JOB = {"image": "tick", "project": "lab", "user": "private-user"}
FOLDER = {"sha256": "0" * 64, "size_bytes": 4, "project": "lab"}
ZONE = {"url": "not a URL", "token": "token"}
SPAN = {"start": "2100-01-01T00:00Z", "end": "2100-01-02T00:00Z"}
RESERVATION = {"name": "new", "project": "lab", "at": SPAN["start"], "time_s": 60}
RESERVATION |= {"count": 1, "memory_mib": 128}
ROUTES = {
    "GET /": (For.ANYONE,),
    "GET /dashboard/{name}": (For.ANYONE,),
    "GET /openapi.json": (For.ANYONE,),
    "GET /healthz": (For.ANYONE,),
    "GET /readyz": (For.ANYONE,),
    "GET /readyz/api": (For.ANYONE,),
    "GET /metrics": (For.USERS,),
    "GET /v1/checkup": (For.ADMINS,),
    "GET /v1/about": (For.USERS,),
    "POST /v1/jobs": (Permission.SUBMIT, JOB),
    "POST /v1/workflows": (Permission.SUBMIT, {"jobs": [JOB]}),
    "POST /v1/member-jobs": (For.MANAGERS, {"image": "tick", "project": "lab", "name": "each"}),
    "POST /v1/selection/{verb}": (For.USERS, {"name": "*"}),
    "POST /v1/selection/{verb}/count": (For.USERS, {"name": "*"}),
    "POST /v1/dry-run": (Permission.SUBMIT, JOB),
    "POST /v1/offer": (Permission.SUBMIT, JOB),
    "POST /v1/folders": (For.SUBMITTERS, b"work"),
    "GET /v1/jobs": (For.USERS,),
    "GET /v1/queue": (For.USERS,),
    "GET /v1/jobs/{job}": (Permission.SEE,),
    "GET /v1/jobs/{job}/change": (Permission.SEE,),
    "GET /v1/jobs/{job}/why": (Permission.SEE,),
    "POST /v1/jobs/{job}/extend": (Permission.CONTROL, {"span_s": 60}),
    "POST /v1/jobs/{job}/priority": (Permission.CONTROL, {"priority": -1}),
    "POST /v1/jobs/{job}/{verb}": (Permission.CONTROL,),
    "GET /v1/operations/{operation}": (Permission.SEE,),
    "GET /v1/vms/{vm}": (Permission.SEE,),
    "GET /v1/vms/{vm}/logs": (Permission.SEE,),
    "POST /v1/vms/{vm}/migrate": (Permission.CONTROL, {}),
    "POST /v1/vms/{vm}/cancel-migration": (Permission.CONTROL,),
    "POST /v1/vms/{vm}/monitor": (For.ADMINS, {"command": "info status"}),
    "POST /v1/vms/{vm}/cdrom": (Permission.CONTROL, {"image": "tick"}),
    "POST /v1/vms/{vm}/display": (Permission.CONTROL,),
    "POST /v1/vms/{vm}/wake": (Permission.CONTROL,),
    "POST /v1/vms/{vm}/save-image": (Permission.PUBLISH_IMAGE, {"name": "saved"}),
    "GET /v1/vms/{vm}/snapshots": (Permission.SEE,),
    "POST /v1/vms/{vm}/snapshots": (Permission.SNAPSHOT, {"name": "new"}),
    "POST /v1/vms/{vm}/snapshots/{snapshot}/restore": (Permission.SNAPSHOT,),
    "DELETE /v1/vms/{vm}/snapshots/{snapshot}": (Permission.SNAPSHOT,),
    "POST /v1/jobs/{job}/rebuild": (Permission.REBUILD,),
    "POST /v1/jobs/{job}/resize": (Permission.RESIZE, {"cpus": 2}),
    "GET /v1/hosts": (For.USERS,),
    "POST /v1/hosts": (For.ADMINS, {"name": "new"}),
    "GET /v1/hosts/{host}": (For.USERS,),
    "PATCH /v1/hosts/{host}": (For.ADMINS, {"note": "text"}),
    "DELETE /v1/hosts/{host}": (For.ADMINS,),
    "POST /v1/hosts/{host}/renew": (For.ADMINS,),
    "POST /v1/hosts/{host}/drain": (For.ADMINS,),
    "POST /v1/hosts/{host}/undrain": (For.ADMINS,),
    "POST /v1/hosts/{host}/fence": (For.ADMINS,),
    "GET /v1/maintenance": (For.USERS,),
    "POST /v1/maintenance": (For.ADMINS, {"host": "b", **SPAN}),
    "DELETE /v1/maintenance/{booking}": (For.ADMINS,),
    "GET /v1/reservations": (For.USERS,),
    "POST /v1/reservations": (Permission.RESERVE, RESERVATION),
    "POST /v1/reservations/{reservation}/skip": (Permission.RESERVE, {"when": "2100-01-01"}),
    "DELETE /v1/reservations/{reservation}": (Permission.RESERVE,),
    "GET /v1/zones": (For.USERS,),
    "POST /v1/zones/{zone}": (For.ADMINS, ZONE),
    "PATCH /v1/zones/{zone}": (For.ADMINS, ZONE),
    "DELETE /v1/zones/{zone}": (For.ADMINS,),
    "GET /v1/summary": (For.USERS,),
    "GET /v1/images": (For.USERS,),
    "PUT /v1/images/{image}": (Permission.PUBLISH_IMAGE, tick_image()),
    "DELETE /v1/images/{image}": (Permission.PUBLISH_IMAGE,),
    "POST /v1/images/{image}/check": (
        Permission.PUBLISH_IMAGE,
        {"project": "lab", "size_bytes": 1},
    ),
    "POST /v1/images/{image}/fetch": (For.ADMINS, {"url": "not a URL"}),
    "POST /v1/images/{image}/share": (Permission.PUBLISH_IMAGE,),
    "POST /v1/folders/reuse": (For.SUBMITTERS, FOLDER),
    "GET /v1/datasets": (For.USERS,),
    "PUT /v1/datasets/{dataset}": (For.SUBMITTERS, b"not a tar"),
    "POST /v1/datasets/{dataset}/check": (For.SUBMITTERS, {"project": "lab"}),
    "DELETE /v1/datasets/{dataset}": (Permission.CHANGE_DATA,),
    "GET /v1/caches": (For.USERS,),
    "DELETE /v1/caches/{cache}": (Permission.CHANGE_DATA,),
    "GET /v1/nodes": (For.ADMINS,),
    "DELETE /v1/nodes/{node}": (For.ADMINS,),
    "GET /v1/templates": (For.USERS,),
    "DELETE /v1/templates/{template}": (Permission.REMOVE_TEMPLATE,),
    "GET /v1/networks": (For.USERS,),
    "POST /v1/networks": (For.ADMINS, {"name": "new", "kind": "user"}),
    "PATCH /v1/networks/{network}": (For.ADMINS, {"projects": ["lab"]}),
    "DELETE /v1/networks/{network}": (For.ADMINS,),
    "GET /v1/projects": (For.USERS,),
    "POST /v1/projects/{project}": (For.ADMINS, {}),
    "PATCH /v1/projects/{project}": (Permission.CHANGE_TERMS, {"share": 100}),
    "DELETE /v1/projects/{project}": (For.ADMINS,),
    "GET /v1/projects/{project}/closing": (Permission.CLOSE_PROJECT,),
    "POST /v1/projects/{project}/closing": (Permission.CLOSE_PROJECT, {"keep_users": True}),
    "GET /v1/projects/{project}/limits": (For.THE_PROJECT,),
    "PATCH /v1/projects/{project}/limits/{user}": (Permission.SET_LIMITS, {"max_cpus": 1}),
    "DELETE /v1/projects/{project}/limits/{user}": (Permission.SET_LIMITS,),
    "GET /v1/projects/{project}/storage": (For.THE_PROJECT,),
    "GET /v1/projects/{project}/members": (For.THE_PROJECT,),
    "POST /v1/projects/{project}/members": (
        Permission.MANAGE_MEMBERS,
        {"members": [{"name": "new"}]},
    ),
    "DELETE /v1/projects/{project}/members/{user}": (Permission.MANAGE_MEMBERS,),
    "POST /v1/projects/{project}/roster": (Permission.MANAGE_MEMBERS, b"name\nnew\n"),
    "GET /v1/users": (For.ADMINS,),
    "POST /v1/users": (For.ADMINS, {"users": [{"name": "new"}]}),
    "PATCH /v1/users/{user}": (For.ADMINS, {"admin": True}),
    "DELETE /v1/users/{user}": (For.ADMINS,),
    "GET /v1/users/{user}/tokens": (For.THE_USER_AND_MANAGERS,),
    "POST /v1/users/{user}/tokens": (For.THE_USER_AND_MANAGERS,),
    "DELETE /v1/users/{user}/tokens/{token}": (For.THE_USER_AND_MANAGERS,),
    "GET /v1/users/{user}/keys": (For.THE_USER,),
    "POST /v1/users/{user}/keys": (For.THE_USER, {"keys": ADA_KEY}),
    "DELETE /v1/users/{user}/keys/{key}": (For.THE_USER,),
    "GET /v1/sso": (For.ANYONE,),
    "GET /sso/start": (For.ANYONE,),
    "GET /sso/callback": (For.ANYONE,),
    "POST /v1/sso/device": (For.ANYONE,),
    "POST /v1/sso/device/token": (For.ANYONE, {"device_code": "a.b"}),
    "DELETE /v1/sso/session": (For.USERS,),
    "GET /v1/identities": (For.ADMINS,),
    "PUT /v1/users/{user}/identity": (For.ADMINS, {"subject": "new"}),
    "DELETE /v1/users/{user}/identity": (For.ADMINS,),
    "GET /v1/events": (For.USERS,),
    "GET /v1/stats": (For.USERS,),
    "GET /v1/usage": (For.USERS,),
    "GET /v1/shares": (For.USERS,),
    "GET /v1/workload": (For.ADMINS,),
    "GET /v1/overview": (For.USERS,),
    "GET /v1/overview/hosts": (For.USERS,),
    "GET /v1/overview/jobs": (For.USERS,),
    "GET /v1/overview/jobs/{job}": (Permission.SEE,),
    "GET /v1/overview/jobs/{job}/extensions": (Permission.SEE,),
    "GET /v1/overview/queue": (For.USERS,),
    "GET /v1/overview/choices/{project}": (For.THE_PROJECT,),
    "GET /v1/overview/usage": (For.USERS,),
    "GET /v1/timeline": (For.USERS,),
    "GET /v1/host/images/{sha256}": (For.HOSTS,),
    "GET /v1/host/operations/{operation}/files/{name}": (For.HOSTS,),
    "PUT /v1/host/operations/{operation}/files/{name}": (For.HOSTS, b"disk"),
    "POST /v1/host/output": (For.HOSTS, []),
    "GET /v1/host/store": (For.HOSTS,),
    "POST /v1/host/operations/{operation}/files/{name}/uploads": (For.HOSTS, {"size_bytes": 4}),
    "POST /v1/host/uploads/{upload}/parts/{number}": (For.HOSTS,),
    "DELETE /v1/host/uploads/{upload}": (For.HOSTS,),
    "POST /v1/uploads": (For.SUBMITTERS, {"kind": "folder", "project": "lab", "size_bytes": 4}),
    "POST /v1/uploads/{upload}/parts/{number}": (For.USERS,),
    "DELETE /v1/uploads/{upload}": (For.USERS,),
}
SOCKETS = {
    "/v1/vms/{vm}/tunnel/{port}",
    "/v1/vms/{vm}/shell",
    "/v1/host/operations/{operation}/tunnel",
}
IGNORE_UNKNOWN_FIELDS = {
    *(f"POST /v1/jobs/{{job}}/{end}" for end in ("extend", "priority", "{verb}")),
    *(f"POST /v1/vms/{{vm}}/{end}" for end in ("migrate", "cancel-migration", "monitor")),
    *(f"POST /v1/vms/{{vm}}/{end}" for end in ("cdrom", "display", "save-image")),
    *(f"POST /v1/hosts/{{host}}/{end}" for end in ("renew", "drain", "undrain", "fence")),
    *(f"POST /v1/images/{{image}}/{end}" for end in ("fetch", "share")),
    *(f"POST /v1/{kind}" for kind in ("hosts", "maintenance", "networks", "users")),
    "POST /v1/users/{user}/tokens",
    *(f"PATCH /v1/{kind}s/{{{kind}}}" for kind in ("host", "network", "user")),
    *(f"DELETE /v1/{kind}s/{{{kind}}}" for kind in ("host", "zone", "image", "network")),
    *(f"DELETE /v1/{kind}s/{{{kind}}}" for kind in ("project", "user")),
    "DELETE /v1/maintenance/{booking}",
    "DELETE /v1/users/{user}/tokens/{token}",
}
"""The first release did so, and programs rely on it. Add no route here."""
NOTHING_THERE = {"PATCH /v1/zones/{zone}", "DELETE /v1/zones/{zone}", "DELETE /v1/nodes/{node}"}
NOTHING_THERE |= {route for route in ROUTES if "{upload}" in route}  # a folder stages none


class World:
    """The isolated project `lab`. All that is the owner's has a name that begins with `private`.

    What is the project's begins with `lab-`. The outsider manages another project.
    """

    def __init__(self, cluster, api):
        self.cluster, self.api = cluster, api
        cluster.add_project("lab", isolated=True)
        cluster.add_project("other")
        self.tokens = {
            "anonymous": None,
            "host": cluster.hosts["a"].settings.host_token.get_secret_value(),
            "owner": cluster.add_user("private-user", "lab"),
            "classmate": cluster.add_user("bo", "lab"),
            "colleague": cluster.tokens["bo"],
            "viewer": cluster.add_user("vi", "lab", role="viewer"),
            "manager": cluster.add_user("mae", "lab", role="manager"),
            "outsider": cluster.add_user("eve", "other", role="manager"),
            "admin": cluster.tokens["admin"],
        }
        mine = {"by": "private-user", "time_s": 3600, "user_data": "private data", "host": "a"}
        job = cluster.run("private-job", **mine)
        disk_requests.add(cluster, str(job.id), "first")
        cluster.submit("private-waits", memory_mib=1024, **mine)
        cluster.advance(1)
        (operation,) = cluster.act("private-job", "pause")
        image = api.put("/v1/images/lab-image?project=lab", content=tick_image()).json()
        with cluster.plane.write() as tx:
            admin.change(tx, find_host(tx, "b"), HostChange(note="private note"))
            ref = ImageRef("0" * 64, ImageFormat.RAW, 512)
            owned = {"project": "lab", "owner": "private-user", "ref": ref}
            tx.session.add(Dataset(name="private-set", user="", files=1, added_at=0, **owned))
            tx.session.add(Cache(key="private-key", job_id=1, saved_at=0, used_at=tx.now, **owned))
            tx.session.add(Identity(user="private-user", issuer="", subject="private-subject"))
            built = {
                "image": "private-image",
                "cpus": 1,
                "memory_mib": 1,
                "size_mib": 1,
                "job_id": 1,
            }
            built |= {"project": "lab", "owner": "private-user", "used_at": 0, "serial": 2**62}
            tx.session.add(Template(id="t", key="k", host="a", **built))
            later = tx.now + 10**6
            booking = admin.book_maintenance(tx, find_host(tx, "b"), later, later + 1, "").id
        api.post("/v1/users/private-user/keys", json={"keys": ADA_KEY})
        reserve(cluster, "lab-lesson", project="lab", at=2 * 10**6)
        issued = api.post("/v1/users/private-user/tokens", headers=self.headers("manager")).json()
        self.names = {
            "reservation": "lab-lesson",
            "job": job.id,
            "vm": job.vms[0].id,
            "operation": operation,
            "verb": "destroy",
            "host": "b",
            "booking": booking,
            "zone": "far",
            "network": "default",
            "image": "lab-image",
            "dataset": "private-user~private-set",
            "cache": "private-user~private-key",
            "snapshot": "first",
            "template": "t",
            "node": "n",
            "sha256": image["sha256"],
            "name": "index.html",
            "project": "lab",
            "user": "private-user",
            "token": issued["token_id"],
            "key": 1,
            "port": "console",
            "upload": "0" * 32,
            "number": 1,
        }
        self._isolated = cluster.backup()
        api.patch("/v1/projects/lab", json={"isolated": False})
        self._open = cluster.backup()
        self.reset()

    def reset(self, caller=None):
        """Return what is stored. A test that runs the hosts needs `own_world`."""
        plane = self.cluster.plane
        memory_database.load(
            plane.database, self._open if caller == "colleague" else self._isolated
        )
        plane.cache.clear()
        return self.stored()

    def call(self, caller, route, body=None, **names):
        method, path = route.split()
        content = {"content" if isinstance(body, bytes) else "json": body}
        query = {"project": "lab"} if isinstance(body, bytes) else None
        if route.startswith(("PUT /v1/datasets", "POST /v1/datasets")):
            names["dataset"] = "new"
        url = path.format(**self.names | names)
        return self.api.request(method, url, params=query, headers=self.headers(caller), **content)

    def headers(self, caller):
        token = self.tokens[caller]
        return {"Authorization": f"Bearer {token}" if token else ""}

    def stored(self):
        return self.cluster.backup()


@pytest.fixture(scope="module")
def shared_world(tmp_path_factory):
    with new_cluster(tmp_path_factory.mktemp("world")) as cluster, api_of(cluster) as api:
        yield World(cluster, api)


@pytest.fixture
def world(shared_world):
    shared_world.reset()
    return shared_world


@pytest.fixture
def own_world(cluster, api):
    return World(cluster, api)


def test_every_route_is_listed(world):
    routes = list(iter_route_contexts(world.api.app.routes))
    plain = {f"{m} {r.path_format}" for r in routes for m in (r.methods or set()) - {"HEAD"}}
    assert plain == ROUTES.keys()
    assert {route.path_format for route in routes if not route.methods} == SOCKETS


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_serves_those_it_is_for_and_no_others(world, route):
    audience, *body = ROUTES[route]
    for caller in world.tokens:
        before = world.reset(caller)
        answer = world.call(caller, route, *body)
        status, seen = answer.status_code, (caller, answer.text)
        if caller not in ALLOWED[audience]:
            is_known = caller in USERS and audience is not For.HOSTS
            assert status in ((403, 404) if is_known else (401,)), seen
            assert world.stored() == before, caller
            continue
        assert status not in (401, 500), seen
        assert status != 403 or "/files/" in route, seen  # no order names the file
        assert status != 404 or route in NOTHING_THERE, seen
        assert "private data" not in answer.text
        assert caller == "admin" or "private note" not in answer.text
        assert caller in ALLOWED[Permission.SEE] or "private-" not in answer.text, seen
        assert caller in ALLOWED[For.THE_PROJECT] or "lab-" not in answer.text, seen


@pytest.mark.parametrize("route", ["/v1/hosts", "/v1/hosts/{host}", "/v1/overview/hosts"])
def test_only_admins_read_a_hosts_note_and_which_vm_holds_up_its_evacuation(own_world, route):
    world = own_world

    def shown(caller):
        return "".join(world.call(caller, f"GET {route}", host=host).text for host in "ab")

    world.cluster.deliver()
    world.cluster.drain("b")
    world.cluster.drain("a", evacuate=True)
    assert "private note" in shown("admin")
    assert "private-job" in shown("admin")
    assert "private" not in shown("outsider")
    assert "a VM cannot be moved" in shown("outsider")


def test_every_user_reads_what_maintenance_is_for(world):
    world.call("admin", "POST /v1/maintenance", {"host": "b", "note": "new fans", **SPAN})
    assert "new fans" in world.call("outsider", "GET /v1/maintenance").text


def test_no_new_route_ignores_a_body_and_the_released_ones_still_do(world):
    ignoring = set()
    for route, (audience, *given) in ROUTES.items():
        body = given[0] if given else {}
        if not route.startswith("GET") and isinstance(body, dict):
            world.reset()
            caller = "host" if audience is For.HOSTS else "admin"
            answer = world.call(caller, route, body | {"misspelt": 1})
            if not (answer.status_code == 422 and "misspelt" in answer.text):
                ignoring.add(route)
    assert ignoring == IGNORE_UNKNOWN_FIELDS


@pytest.mark.parametrize("job", ["1", "private-job", "lab:private-job", "private-user~private-job"])
@pytest.mark.parametrize("caller", ["outsider", "classmate"])
def test_no_verb_and_no_way_of_naming_reaches_a_job_that_is_not_seen(world, caller, job):
    for verb in Verb:
        answer = world.call(caller, "POST /v1/jobs/{job}/{verb}", job=job, verb=verb)
        assert answer.status_code == 404
    for route in ("GET /v1/events?job={job}", "GET /v1/stats?job={job}", "GET /v1/vms/{job}/logs"):
        url = route.split()[1].format(job=job)
        assert world.api.get(url, headers=world.headers(caller)).status_code == 404


@pytest.mark.parametrize(
    "selector", [{"name": "*"}, {"user": "private-user"}, {"jobs": ["1", "2"]}]
)
def test_a_selection_changes_only_the_jobs_that_the_caller_may_act_on(world, selector):
    for caller in USERS:
        before = world.reset(caller)
        answer = world.call(caller, "POST /v1/selection/{verb}", selector).json()
        is_allowed = caller in ALLOWED[Permission.CONTROL]
        assert len(answer["tickets"]) == 2 * is_allowed, caller
        assert (world.stored() != before) == is_allowed, caller


@pytest.mark.parametrize("end", ["tunnel/console", "tunnel/exec", "tunnel/display", "shell"])
@pytest.mark.parametrize("caller", ["anonymous", "host", "outsider", "classmate", "viewer"])
def test_a_tunnel_is_for_owners(world, caller, end):
    before, url = world.stored(), f"/v1/vms/{world.names['vm']}/{end}"
    with world.api.websocket_connect(url, headers=world.headers(caller)) as socket:
        refusals = ("the token is unknown", "there is no VM", "user vi is a viewer")
        assert socket.receive_text().startswith(refusals)
    assert world.stored() == before


@pytest.mark.parametrize("caller", ["anonymous", "host", "owner", "admin"])
def test_the_host_end_of_a_tunnel_is_for_the_host_that_was_asked(world, caller):
    url = "/v1/host/operations/{operation}/tunnel".format(**world.names)
    connecting = world.api.websocket_connect(url, headers=world.headers(caller))
    with pytest.raises(WebSocketDisconnect), connecting:
        pass


def test_a_host_reaches_only_what_its_own_orders_name(own_world):
    world, cluster = own_world, own_world.cluster
    world.tokens["other host"] = cluster.hosts["b"].settings.host_token.get_secret_value()
    chunk = {"vm": world.names["vm"], "stream": "console", "number": 1, "part": 0, "offset": 0}
    output = [chunk | {"data": "aGk="}]
    assert world.call("other host", "GET /v1/host/images/{sha256}").status_code == 403
    assert world.call("other host", "POST /v1/host/output", output).status_code == 403
    assert world.call("host", "POST /v1/host/output", output).json() == [2]
    escape = [output[0] | {"stream": "../../elsewhere"}]
    assert world.call("host", "POST /v1/host/output", escape).status_code == 422

    cluster.deliver()
    cluster.act("private-job", "suspend")
    cluster.deliver()
    file = {"operation": cluster.migrate("private-job", "b"), "name": "memory"}
    put, get = (f"{m} /v1/host/operations/{{operation}}/files/{{name}}" for m in ("PUT", "GET"))
    assert world.call("other host", put, b"forged", **file).status_code == 403
    assert world.call("host", put, b"saved", **file).status_code == 200
    cluster.deliver(until=lambda message: getattr(message, "name", None) == "download_files")
    assert world.call("host", get, **file).status_code == 403
    assert world.call("other host", get, **file).content == b"saved"
