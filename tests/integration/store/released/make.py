"""Writes the database of this version, and what it shows, for `test_released.py`.

Run it once for each release that changes the schema:

    python -m tests.integration.store.released.make
"""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import msgspec

from tests.lab.memory_cluster import MemoryCluster
from vmq.control.accounts import projects, usage, users
from vmq.control.catalog import images, networks
from vmq.control.core.access import Caller, authenticate, find_host
from vmq.control.hosts import admin
from vmq.control.hosts import views as hosts
from vmq.control.jobs import views as jobs
from vmq.control.jobs.submit import submit
from vmq.model.commands import Command
from vmq.model.jobs import JobSpec, Quota
from vmq.model.projects import Right
from vmq.model.views.cluster import HostChange, NetworkView
from vmq.model.vms import NetworkKind
from vmq.store.backups import revision_of

FOLDER = Path(__file__).parent


def all_that_shows(tx, token):
    caller: Caller = authenticate(tx, token)
    return msgspec.json.decode(
        msgspec.json.encode(
            {
                "jobs": jobs.list_jobs(tx, caller, jobs.JobFilter(ended=True)),
                "events": jobs.list_events(tx, caller, None, 0, 1000),
                "hosts": hosts.list_hosts(tx),
                "maintenance": hosts.list_maintenance(tx),
                "images": images.list_images(tx, caller),
                "networks": networks.list_networks(tx, caller),
                "projects": projects.list_projects(tx, caller),
                "users": users.list_users(tx),
                "usage": usage.usage(tx, caller, 0, tx.now, None),
            }
        )
    )


def live_a_little(cluster):
    cluster.add_project("lab", share=3, private_cpus=1, private_memory_mib=128, rights=(Right.AT,))
    cluster.add_user("ada", "lab", "default")
    cluster.add_image("debian")
    with cluster.plane.write() as tx:
        admin.change(tx, find_host(tx, "a"), HostChange(note="naïve", labels={"rack": "3"}))
        admin.book_maintenance(tx, find_host(tx, "b"), tx.now + 10**6, tx.now + 10**7, "fans")
        networks.add(tx, NetworkView(name="lan", kind=NetworkKind.BRIDGE, source="br0"))
    cluster.run("own", by="ada", quota=Quota.PRIVATE, user_data="#cloud-config\n")
    cluster.run("build", image="debian", command=Command(argv=("make", "test"), env={"CI": "1"}))
    for name in ("done", "crashed", "suspended"):
        cluster.run(name)
    cluster.run("moving", host="a")
    cluster.run("stopped", keep=True)
    cluster.advance(600)
    cluster.power_off("done")
    cluster.crash("crashed")
    cluster.act("suspended", "suspend")
    cluster.act("stopped", "shutdown")
    cluster.submit("class", by="ada", at=cluster.time_in(200_000), time_s=3600)
    with cluster.plane.write() as tx:
        whole_host = JobSpec(image="tick", name="queued", count=4, host="a")
        submit(tx, cluster.callers["admin"], whole_host, "key")
    cluster.advance(10)
    cluster.migrate("moving")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with MemoryCluster(2, database_url=f"sqlite:///{folder}/vmq.db") as cluster:
            live_a_little(cluster)
            with cluster.plane.read() as tx:
                token, revision = cluster.tokens["admin"], revision_of(tx.session.connection())
                record = {"now": tx.now, "token": token, "shows": all_that_shows(tx, token)}
        with closing(sqlite3.connect(f"{folder}/vmq.db")) as database:
            (FOLDER / f"{revision}.sql").write_text("\n".join(database.iterdump()) + "\n")
    (FOLDER / f"{revision}.json").write_bytes(msgspec.json.encode(record) + b"\n")
