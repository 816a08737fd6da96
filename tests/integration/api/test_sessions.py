"""Who may open a session in a guest, and whether a refusal is worth waiting out."""

from dataclasses import replace

import pytest

from vmq.control.jobs.lookup import find_job
from vmq.model.platforms import PLAIN

FOR_GOOD, FOR_NOW = 1000, 1013


@pytest.fixture
def refusal(cluster, api):
    cluster.add_image("debian")
    for user in ("ada", "bo"):
        cluster.add_user(user, "default")

    def refusal(vm, user):
        headers = {"Authorization": f"Bearer {cluster.tokens[user]}"}
        with api.websocket_connect(f"/v1/vms/{vm}/tunnel/exec", headers=headers) as socket:
            return socket.receive_text(), socket.receive()["code"]

    return refusal


def test_only_the_owner_and_admins_get_past_the_check_of_rights(cluster, refusal):
    cluster.submit("web", image="debian", by="ada")
    forbidden = (
        "user bo is a member of project default, and may not use exec and cp for ada; ask one of "
        "its managers"
    )
    assert refusal("web", "bo") == (forbidden, FOR_GOOD)
    for user in ("ada", "admin"):
        text, code = refusal("web", user)
        assert ("it is queued" in text, code) == (True, FOR_NOW)


def test_a_vm_without_channels_says_why(cluster, refusal):
    cluster.run("tick")
    cluster.run("old", image="debian")
    with cluster.plane.write() as tx:
        [vm] = find_job(tx, cluster.callers["admin"], "old").vms
        vm.hardware = replace(vm.hardware, platform=PLAIN)

    for name, cause in (("tick", "runs no commands"), ("old", "older version")):
        text, code = refusal(name, "admin")
        assert (cause in text, code) == (True, FOR_GOOD)
