"""The deaths of a site's parts. Each is a block, during which that part is dead.

A part that has no twin is started again as the block begins, a few seconds after its death.
"""

import time
from contextlib import contextmanager
from functools import partial

from tests.faults.real.failover.site import CONTROL_NODES
from tests.lab.waiting import wait_for

NOTICED_AFTER_S = 5
"""How long whoever promotes a standby, or restarts a program, takes to act."""


def _kill(site, node, unit):
    pid_file = f"/run/{unit}.service.running"
    site.shell(node, f"kill -KILL $(< {pid_file}); rm {pid_file}")


@contextmanager
def _unit(unit, site, has_died, node=None):
    node = node or site.control
    _kill(site, node, unit)
    has_died()
    yield
    site.shell(node, f"systemctl start {unit}")


@contextmanager
def _service(unit, site, has_died):
    """One that starts without its database exits, and the lab's systemctl restarts nothing."""
    with _unit(unit, site, has_died):
        yield
    process = ("control", int(site.control.run("cat", f"/run/{unit}.service.running")))
    wait_for(lambda: process in {(each["node"], each["pid"]) for each in site.get("nodes")}, unit)


@contextmanager
def _balancer(site, has_died):
    with _unit("haproxy", site, has_died, site.asker):
        time.sleep(NOTICED_AFTER_S)
    yield


@contextmanager
def _store(site, has_died):
    site.store.kill()
    has_died()
    time.sleep(NOTICED_AFTER_S)
    site.store.start()
    yield


@contextmanager
def _master(site, has_died):
    with _unit("redis-server", site, has_died, site.master()):
        yield


@contextmanager
def _standby(site, has_died):
    node = next(node for node in site.live_servers if node is not site.primary())
    site.stop_postgresql(node)
    has_died()
    yield
    site.shell(node, "pg_ctlcluster 15 main start")


@contextmanager
def _primary(site, has_died):
    site.stop_postgresql(node := site.primary())
    has_died()
    time.sleep(NOTICED_AFTER_S)
    site.promote()
    yield
    site.make_standby(node)


@contextmanager
def _node(site, has_died):
    """The worst one: a control node that has the primary and the master. It sends no reset."""
    while (node := site.primary()).name not in CONTROL_NODES:
        with _primary(site, lambda: None):
            pass
        site.wait_until_sound()
    _move_master(site, node)
    node.cut_off()
    has_died()
    site.stop_postgresql(node)
    node.power_off()
    site.dead.add(node.name)
    time.sleep(NOTICED_AFTER_S)
    site.promote()
    yield


def _move_master(site, node):
    if site.master() is not node:
        site.redis(node, "config set replica-priority 1")
        wait_for(lambda: "slave-priority\n1\n" in site.ask_sentinel("replicas"), "the priority")
        site.ask_sentinel("failover")
        wait_for(lambda: site.master() is node, f"{node.name} to have the master")
        site.wait_until_sound()


FAULTS = {
    "api": partial(_service, "vmq-api"),
    "control-worker": partial(_service, "vmq-control"),
    "beat": partial(_service, "vmq-beat"),
    "balancer": _balancer,
    "store": _store,
    "sentinel": partial(_unit, "redis-sentinel"),
    "redis-master": _master,
    "standby": _standby,
    "primary": _primary,
    "node": _node,
}
"""Each takes the site, and a function that it calls at the moment of death. A node stays dead."""
