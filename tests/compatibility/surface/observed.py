"""Describes what has no schema, by using a cluster in memory and noting the names that come out."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import httpx2
from fastapi.routing import iter_route_contexts
from prometheus_client.parser import text_string_to_metric_families

from tests.compatibility.surface import site_package
from tests.compatibility.surface.schemas import route_items, without_parameter_names
from tests.lab.served_cluster import ServedCluster
from vmq.client import JobSpec
from vmq.control.jobs.notifications import send_notifications

_EXIT_CODES = {"success": "list", "a refusal": "show no-such-job", "wrong usage": "list --no-such"}
_JSON_ONLY_IN_COMMANDS = ("host add c", "host remove c", "dashboard", "simulate jobs.csv")
_CSV = ("export", "usage --csv")


def observed_items(folder, python_names):
    def hooks(*ways):
        return [{**way, "options": {"log": str(folder / "hooks.log")}} for way in ways]

    command, site = {"command": site_package.HOOK_COMMAND}, site_package.ENTRY_POINT
    settings = {
        "scheduler": {"filters": [site], "costs": {site: 1}},
        "hooks": {"notify": hooks(command), "fence": hooks(command)[0]},
    }
    on_hosts = {"before_create": hooks(command), "after_destroy": hooks(command)}
    with (
        site_package.installed(folder / "site"),
        ServedCluster(folder, 0, settings=settings) as cluster,
    ):
        _add_host(cluster, "a", on_hosts)
        _add_host(cluster, "b", {"before_create": hooks({"entry_point": site})})
        yield from _run_jobs(cluster)
        yield from _http(cluster)
        yield from _commands(cluster, folder)
    yield from _hook_facts(folder / "hooks.log")
    for group, (hosts, job) in site_package.planner_calls.items():
        given = ", ".join(python_names.name_of(type(each)) for each in (hosts[0], job))
        yield f"entry point {group}", [f"is given {given}"]
        yield "host traits", [f"gives {name}" for name in hosts[0].traits]


def _add_host(cluster, name, hooks):
    host = cluster.add_host(name, hooks=hooks)
    host.ports = replace(host.ports, **dict(host.settings.hooks))
    host.restart_worker()


def _run_jobs(cluster):
    client = cluster.client()
    cluster.advance(1)
    client.projects.add("lab")
    cluster.run("web", host="a", time_s=60)
    cluster.run("crashes", host="a", count=2)
    cluster.add_image("debian")
    client.jobs.extend("web", 1)
    cluster.run("lost", host="b", cpus=4, requeue=True)
    waiting = {
        "cpus": {"host": "b"},
        "memory": {"host": "a", "memory_mib": 1024},
        "reserved": {"at": cluster.time_in(3600), "time_s": 60},
    }
    for name, fields in waiting.items():
        job = client.jobs.submit(JobSpec(image="tick", name=name, **fields))
        cluster.deliver()
        yield "causes of waiting", [f"gives {client.jobs.why(job.id).cause}"]
    cluster.act("memory", "destroy")
    for vm in ("crashes-0", "crashes-1"):
        cluster.crash(vm)
        cluster.deliver()
    for verb in ("suspend", "resume"):
        cluster.act("web", verb)
        cluster.advance(2)
    cluster.hosts["b"].cut_power()
    cluster.advance(90, 10)
    client.hosts.fence("b")
    cluster.deliver()
    send_notifications(cluster.plane)
    yield "kinds of event", [f"gives {event.kind}" for event in client.reports.events(limit=1000)]
    yield "checks", [f"gives {finding.check}" for finding in client.monitoring.checkup()]


def _http(cluster):
    token = {"Authorization": f"Bearer {cluster.tokens['admin']}"}
    with httpx2.Client(base_url=cluster.url, headers=token, trust_env=False) as http:
        yield from route_items(http.get("/openapi.json").json())
        headers = http.get("/v1/vms/web/logs").headers
        names = [f"header {name}" for name in headers if name.startswith("vmq-")]
        yield "route GET /v1/vms/{}/logs", names
        yield "route GET /", [f"answers {http.get('/').status_code}"]
        failure = http.get("/v1/jobs/no-such-job")
        yield from _json(f"failure {failure.status_code} ", failure.json())
        for family in text_string_to_metric_families(http.get("/metrics").text):
            for sample in family.samples:
                labels = [f"label {name}" for name in sample.labels]
                yield f"metric {sample.name}", [f"is a {family.type}", *labels]
    for route in iter_route_contexts(cluster.api._app.routes):
        if not route.methods:
            yield f"route WEBSOCKET {without_parameter_names(route.path_format)}", []


def _commands(cluster, folder):
    variables = {"VMQ_URL": cluster.url, "VMQ_TOKEN": cluster.tokens["admin"]}

    def run(line):
        command = [sys.executable, "-m", "vmq.cli", *line.split()]
        options = {"env": os.environ | variables, "cwd": folder, "text": True}
        return subprocess.run(command, capture_output=True, **options)

    for case, line in _EXIT_CODES.items():
        yield f"exit code of {case}", [f"is {run(line).returncode}"]
    for line in _CSV:
        heading = run(line).stdout.partition("\n")[0]
        yield f"output of vmq {line}", [f"column {name}" for name in heading.split(",")]
    (folder / "jobs.csv").write_text("submit,run\n0,60\n")
    for line in _JSON_ONLY_IN_COMMANDS:
        yield from _json(f"output of vmq {line} --json ", json.loads(run(f"{line} --json").stdout))


def _hook_facts(log):
    for line in log.read_text().splitlines():
        facts, variables = json.loads(line)
        item = f"hook {facts['event']} {'command' if variables else 'entry point'}"
        yield item, [f"variable {name}" for name in variables]
        yield from _json(f"{item} ", facts | {"options": {}})


def _json(place, value):
    if isinstance(value, dict):
        yield place.strip(), [f"field {name}" for name in value]
        for name, field in value.items():
            yield from _json(f"{place}.{name}", field)
    elif isinstance(value, list):
        for element in value:
            yield from _json(f"{place}[]", element)
