"""Lets a released database go on, and notes the orders that go out and what becomes of the jobs.

`make.py` does this with the release and its workers. The test does it with the present code, and
with the answers that those workers gave. Messages are read and written as they are on the wire.
"""

import hmac
import json
from dataclasses import dataclass

from tests.integration.store.released.opening import get
from tests.lab.memory_broker import Reports

_JOB_FIELDS = ("state", "in_queue", "time_used_s", "started_at", "ended_at", "disk_expires_at")


@dataclass(frozen=True)
class Stage:
    """Its requests are made first. Then its time passes, in steps."""

    name: str
    span_s: int
    step_s: int
    requests: tuple[str, ...] = ()


def key_of(order):
    """Tells orders apart. A shutdown keeps its number when it turns to force."""
    force = " by force" if order["action"] == "shutdown" and order["details"]["force"] else ""
    return f"{order['vm']['name']} {order['number']} {order['action']}{force}"


class Replay:
    """`answer(order, sealed)` gives None, or an `outcome` and perhaps an image to `upload`."""

    def __init__(self, cluster, api, record, answer):
        self._cluster, self._api, self._record, self._answer = cluster, api, record, answer
        self._unanswered, self._seen, self._orders = [], set(), {}
        cluster.hosts.update({name: _Host(self._unanswered) for name in record["host_tokens"]})

    def play(self, stage):
        self._orders = {}
        for route in stage.requests:
            answer = self._api.post(route)
            assert answer.is_success, f"{route}: {answer.text}"
        for _ in range(stage.span_s // stage.step_s):
            self._answer_all()
            self._cluster.advance(stage.step_s, stage.step_s)
        self._answer_all()
        return {"orders": dict(sorted(self._orders.items())), **self._state()}

    def _answer_all(self):
        self._cluster.deliver()
        while self._unanswered:
            orders = [(json.loads(sealed)["body"], sealed) for sealed in self._unanswered]
            self._unanswered.clear()
            for order, sealed in sorted(orders, key=lambda pair: key_of(pair[0])):
                self._note(order)
                if answer := self._answer(order, sealed):
                    self._report(order, **answer)
            self._cluster.deliver()

    def _note(self, order):
        """How often an order is sent is free to change, and so are the ids of new operations."""
        if (key := key_of(order)) not in self._seen:
            self._seen.add(key)
            is_old = order["operation"] in self._record["pending"]
            self._orders[key] = order | {"operation": order["operation"] if is_old else "new"}

    def _report(self, order, outcome, upload=None):
        host, token = order["host"], self._record["host_tokens"][order["host"]]
        outcome = outcome | {"operation": order["operation"]}
        if upload is not None:
            route = f"/v1/host/operations/{order['operation']}/files/image"
            sent = self._api.put(
                route, content=upload, headers={"Authorization": f"Bearer {token}"}
            )
            outcome["result"] = {"files": [sent.raise_for_status().json()]}
        self._cluster.broker.put(Reports(host, (), _seal(host, token, [outcome])))

    def _state(self):
        api = self._api
        operations = (get(api, f"/v1/operations/{number}") for number in self._record["pending"])
        return {
            "jobs": {
                job["name"]: {name: job[name] for name in _JOB_FIELDS}
                | {"vms": [f"{vm['state']} on {vm['host']}" for vm in job["vms"]]}
                for job in get(api, "/v1/jobs?ended=true")
            },
            "operations": {
                f"{each['id']} {each['kind']} of {each['vm']}": [each["state"], each["result"]]
                for each in operations
            },
            "booked": {host["name"]: host["booked"] for host in get(api, "/v1/hosts")},
            "images": {image["name"]: image["sha256"] for image in get(api, "/v1/images")},
            "cpu hours": {
                f"{row['user']} in {row['project']}": round(row["cpu_hours"], 6)
                for row in get(api, "/v1/usage")
            },
        }


class _Host:
    """In the cluster's place for a host. It only collects the orders."""

    listens = True

    def __init__(self, orders):
        self._orders = orders

    def take(self, step):
        self._orders.append(step.sealed)

    def _do_nothing(self):
        pass

    beat = flush = close = _do_nothing


def _seal(host, token, reports):
    """As a worker of 0.1.0 does."""
    header = {"host": host, "protocol": 1, "version": "0.1.0"}
    key = hmac.new(token.encode(), b"vmq messages", "sha256").hexdigest()
    signed = _compact(list(header.values())) + _compact(reports)
    signature = hmac.new(key.encode(), signed.encode(), "sha256").hexdigest()
    return _compact(header | {"body": reports, "signature": signature})


def _compact(value):
    return json.dumps(value, separators=(",", ":"))
