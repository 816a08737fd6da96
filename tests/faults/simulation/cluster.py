"""The cluster that a seed runs on, and what its database says in plain SQL."""

import json
from collections import Counter, namedtuple
from dataclasses import replace
from functools import cache
from random import Random

import msgspec

from tests.fakes.faults import Killed
from tests.fakes.hypervisor import HARDWARE, RUNNING, Guest
from tests.fakes.orders import make_vm
from tests.lab import memory_database
from tests.lab.memory_cluster import MemoryCluster
from vmq.model.jobs import JobSpec
from vmq.model.projects import Right
from vmq.model.roles import Role
from vmq_workers.layout import Layout

IMAGE = "small"
OWNERS = {"red": "rita", "blue": "ben"}
_TIMING = {"tick": "30s", "shutdown_grace": "20s", "warn_before": "30s", "disk_grace": "10m"}
_TIMING |= {"retry_window": "30m"}
_POLICIES = ("fcfs", "easy", "conservative", "preemptive")
_CPUS = (
    {},
    {"a": "rome", "b": "rome", "c": "rome"},
    {"a": "rome", "b": "milan", "c": "icelake"},
)
USER_DATA = "a secret"

Vm = namedtuple("Vm", "id job origin index state host job_state reason project spec")
"""`origin` is its job or, for a VM of an earlier attempt, the job that was retried."""
Booking = namedtuple("Booking", "vm host active saved_mib snapshots_mib disk_mib")
Size = namedtuple("Size", "cpus memory_mib disk_mib")


class SimulatedCluster(MemoryCluster):
    """Small hosts, so that jobs compete, and one domain that is not this cluster's."""

    def __init__(self, seed):
        random = self.random = Random(seed)
        settings = {"timing": _TIMING, "scheduler": {"policy": random.choice(_POLICIES)}}
        super().__init__(0, settings=settings, seed=seed)
        self.sql = memory_database.raw(self.plane.database).execute
        self.trace = []
        self.counts = Counter()
        self.began_at = self.clock.now
        self.migration_network.migration_s = 0.25
        self.late = []
        """The messages that are held back, each with the time when it turns up."""
        self.control_skew_s = 0.0
        self.node_skew_s = 0.0
        """What the clock of the node that is at work adds to that."""
        self.control_dies_in = None
        self.on_control_death = lambda: None
        self.plane = replace(self.plane, clock=self._control_time, broker=_CrashingBroker(self))
        self.sizes = {}
        self.terms = {}
        self.foreign = {}
        self.cpus = _CPUS[seed % len(_CPUS)]
        self.seed, self.is_isolated = seed, seed % 2 == 1
        self.has_warm_jobs = seed % 4 == 1
        self._add_hosts()
        self._add_users()

    @property
    def control_now(self):
        return self.clock.now + self.control_skew_s + self.node_skew_s

    @property
    def services(self):
        return self._plane, self.control, self.submitter

    @services.setter
    def services(self, services):
        self._plane, self.control, self.submitter = services

    def log(self, text):
        self.trace.append((self.clock.now - self.began_at, text))

    def vms(self):
        rows = self.sql(
            'SELECT v.id, j.id, coalesce(j.attempt_of, j.id), v."index", v.state, v.host, j.state,'
            " j.reason, j.project, j.spec FROM vms v JOIN jobs j ON j.id = v.job_id ORDER BY 2, 4"
        )
        return [Vm(*row[:-1], parse_spec(row[-1])) for row in rows]

    def bookings(self):
        rows = self.sql(
            "SELECT vm_id, b.host, active, saved_mib, snapshots_mib,"
            " json_extract(j.size, '$.disk_mib')"
            " FROM bookings b JOIN vms v ON v.id = vm_id JOIN jobs j ON j.id = job_id ORDER BY 1, 2"
        )
        return [Booking(*row) for row in rows]

    def snapshots(self):
        rows = self.sql("SELECT id, snapshots FROM vms WHERE snapshots IS NOT NULL")
        return {vm: _parse(text) for vm, text in rows}

    def health(self):
        return dict(self.sql("SELECT name, health FROM hosts ORDER BY name"))

    def is_recovering(self):
        return bool(self.sql("SELECT recovering FROM cluster").fetchone()[0])

    def guests(self):
        """Each of our guests that is running or paused, with its host."""
        return [
            (host, guest)
            for host in self.hosts.values()
            for vm, guest in host.hypervisor.guests.items()
            if guest.state.name in ("RUNNING", "PAUSED") and vm not in self.foreign
            if guest.vm.job_id  # the guest of a host's self-test has no job
        ]

    def pass_crash_point(self):
        """The control plane's processes can die before a transaction, or any message after it."""
        if self.control_dies_in is not None:
            self.control_dies_in -= 1
            if self.control_dies_in < 0:
                self.control_dies_in = None
                self.log("  the control plane's process dies")
                self.on_control_death()
                raise Killed

    def _control_time(self):
        self.pass_crash_point()
        return self.control_now

    def _add_hosts(self):
        random = self.random
        shared = random.random() < 0.2
        self.has_gpus = random.random() < 0.3
        self.add_image(IMAGE)
        self.log(f"the hosts' CPUs are {self.cpus or 'emulated'}")
        for name in "abc"[: random.choice((2, 2, 3))]:
            size = Size(
                random.choice((2, 4)), random.choice((384, 640)), random.choice((900, 4000))
            )
            self.sizes[name] = size
            gpus = random.choice((1, 2)) if self.has_gpus and name != "b" else 0
            self.log(f"host {name} has {size}, {gpus} GPUs{' and shared storage' * shared}")
            memory, disk = f"{size.memory_mib}M", f"{size.disk_mib}M"
            self.add_host(
                name,
                cpus=size.cpus,
                memory=memory,
                disk=disk,
                shared=shared,
                gpus=gpus,
                cpu=self.cpus.get(name),
            )
        if random.random() < 0.3:
            self._add_foreign_domain(self.hosts["a"])

    def _add_foreign_domain(self, host):
        """It looks like one of vmq's, which is the hardest kind to leave alone."""
        image = self.api_storage.add_image(b"another image")
        vm = make_vm(image, id="f0f0f0f0-0000-4000-8000-000000000000", cpus=1, memory_mib=128)
        paths = Layout(host.settings).paths(vm.id, 0)
        for folder in (paths.home, paths.disks):
            host.files.make_folder(folder)
        host.files.put(paths.overlay, b"not ours")
        host.hypervisor.guests[vm.id] = Guest(vm, HARDWARE, paths, RUNNING)
        self.foreign[vm.id] = host
        self.log(f"host {host.name} runs a foreign domain")
        host.beat()
        self.deliver()

    def _add_users(self):
        random = self.random
        self.terms = {
            "red": {"private_cpus": 1, "private_memory_mib": 256} if random.random() < 0.4 else {},
            "blue": random.choice(({}, {"max_cpus": 2}, {"max_memory_mib": 384})),
        }
        if random.random() < 0.2:
            self.terms["red"]["max_disk_mib"] = 300
        for project, terms in self.terms.items():
            if self.has_gpus:
                terms["devices"] = {"gpu": random.choice((1, 2, 4))}
            self.log(f"project {project} has {terms}")
            self.add_project(project, rights=tuple(Right), isolated=self.is_isolated, **terms)
            self.add_user(OWNERS[project], project)
            for role in Role:
                self.add_user(f"{project}-{role}", project, role=role)


class _CrashingBroker:
    """The broker, as a process sees it that may die between its commit and its messages."""

    def __init__(self, cluster):
        self._cluster = cluster

    def __getattr__(self, name):
        self._cluster.pass_crash_point()
        return getattr(self._cluster.broker, name)


_parse = cache(json.loads)


@cache
def parse_spec(text):
    """With the defaults, which are not stored."""
    return _parse(msgspec.json.encode(JobSpec(image=""))) | _parse(text)
