"""The real control plane and real workers in one thread, on a virtual clock.

Nothing happens by itself: a request only commits, `deliver` carries messages until there are none,
and `advance` lets time pass. Submissions, reports, passes and periodic tasks go through the same
objects as in the services; a failure that a service would only record is raised here.

def test_suspend():
    with MemoryCluster(hosts=2) as cluster:
        cluster.run("web", keep=True)
        cluster.hosts["a"].fail("hypervisor.save")
        cluster.act("web", "suspend")
        cluster.deliver()
        assert cluster.state("web") == "running"
"""

from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from random import Random
from string import ascii_lowercase

from tests.fakes.clock import FakeClock
from tests.fakes.cpus import fit_cpu
from tests.fakes.files import Volume
from tests.fakes.host import host_settings
from tests.fakes.migration_network import MigrationNetwork
from tests.fakes.network import ApiStorage
from tests.fakes.pci import GPU
from tests.lab import memory_database
from tests.lab.memory_broker import (
    DiscardRequest,
    ForHost,
    MemoryBroker,
    Reports,
    ResyncRequest,
    Step,
)
from tests.lab.memory_host import MemoryHost
from vmq.control.accounts import projects, users
from vmq.control.catalog import images
from vmq.control.core.access import Caller, authenticate, find_host
from vmq.control.hosts import admin, fencing
from vmq.control.hosts import views as host_views
from vmq.control.jobs import commands, timers, verbs, views, vms
from vmq.control.jobs.lookup import find_job, find_vm
from vmq.control.recovery import rounds
from vmq.control.runtime import bootstrap, periodic_tasks
from vmq.control.runtime.assembly import make_plane
from vmq.control.runtime.control_worker import ControlWorker
from vmq.control.runtime.submissions import Submission, Submitter
from vmq.control.runtime.task_monitor import TaskFailed
from vmq.model.errors import Unreachable
from vmq.model.jobs import JobSpec
from vmq.model.operations import Verb
from vmq.model.projects import Terms
from vmq.model.roles import Permission, Role
from vmq.model.tick import tick_image
from vmq.model.views.accounts import UserView
from vmq.model.views.cluster import ImageOptions
from vmq.settings.control import ControlSettings
from vmq.store.database import Database
from vmq.store.tables import Event, Operation, Vm
from vmq_workers.virt.hypervisor import DomainState

ADMIN = "admin"
_MAX_MESSAGES = 100_000


def run_now(work):
    """Stands in for starting a thread."""
    work()


@contextmanager
def _riding_out_outages():
    """Tests take the broker away on purpose. Any other failure of a task fails the test."""
    try:
        yield
    except TaskFailed as failure:
        if type(failure.__cause__) is not Unreachable:  # the database's outage is a subclass
            raise


class MemoryCluster:
    """Hosts are named a, b, c… `settings` are the control plane's, as in its TOML file."""

    def __init__(self, hosts=1, *, settings=None, database_url=None, seed=0, **offer):
        """`offer` is what each host has, as for `add_host`."""
        self.clock = FakeClock()
        self.broker = MemoryBroker()
        self.migration_network = MigrationNetwork(self.clock)
        self.api_storage = ApiStorage()
        self.api_storage.add_image(tick_image())
        self.shared_volume = Volume()
        self.hosts = {}
        database_url = database_url or "sqlite://"
        is_new = memory_database.is_new(database_url)
        self.plane = make_plane(
            ControlSettings(database_url=database_url, broker_url="redis://", **settings or {}),
            memory_database.new(database_url) if is_new else Database(database_url),
            self.broker,
            self.clock.time,
            Random(seed),
        )
        if not is_new:
            bootstrap.prepare(self.plane)
        with self.plane.write() as tx:
            if is_new:
                bootstrap.populate(tx)
            self.tokens = {ADMIN: bootstrap.admin_token(tx)}
        self.callers = {ADMIN: Caller(ADMIN, True, (bootstrap.DEFAULT_PROJECT,))}
        for name in ascii_lowercase[:hosts]:
            self.add_host(name, **offer)

    @property
    def plane(self):
        return self._plane

    @plane.setter
    def plane(self, plane):
        """Start the services anew, on this control plane."""
        self._plane = plane
        tasks = periodic_tasks.PERIODIC_TASKS
        self.control = ControlWorker(plane, tasks, spawn=run_now)
        self.submitter = Submitter(plane)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        for host in self.hosts.values():
            host.close()
        self.plane.database.close()

    # Setting up

    def add_host(
        self, name, *, cpus=4, memory="1G", disk="10G", shared=False, gpus=0, cpu=None, **worker
    ):
        """The sizes are bookable as they stand. `worker` are further settings of its worker."""
        issued = admin.add(self.plane, ADMIN, name)
        worker |= {"host_token": issued.host_token, "broker_url": issued.broker_url}
        offer = {"cpus": cpus, "memory": memory, "disk": disk, "cpu_overcommit": 1}
        worker["capacity"] = offer | worker.get("capacity", {})
        if shared:
            worker["shared_storage"] = {"name": "nas", "dir": "/shared"}
        if gpus:
            worker["devices"] = {"gpu": GPU}
        settings = host_settings(name, **worker)
        host = self.hosts[name] = MemoryHost(self, settings, self.shared_volume if shared else None)
        host.pci_bus.add_gpus(gpus)
        if cpu:
            fit_cpu(host, cpu)
        host.beat()
        self.deliver()
        return host

    def add_project(self, name, **terms):
        with self.plane.write(ADMIN) as tx:
            projects.add(tx, name, Terms(**terms))

    def add_user(self, name, *projects, admin=False, role="member"):
        """Return their token. From now on they can be named as `by`."""
        wanted = UserView(name=name, admin=admin, roles=dict.fromkeys(projects, Role(role)))
        with self.plane.write(ADMIN) as tx:
            (issued,) = users.add(tx, [wanted], None)
            self.callers[name], self.tokens[name] = authenticate(tx, issued.token), issued.token
        return issued.token

    def add_image(self, name, content=b"an image", **options):
        file = images.ImageFile(self.api_storage.add_image(content), 1)
        with self.plane.write(ADMIN) as tx:
            images.add(tx, self.callers[ADMIN], name, file, ImageOptions(memory_mib=128, **options))

    # Requests. A job or a VM is given as on the command line, or by a job's number.

    def submit(self, name=None, *, by=ADMIN, image="tick", **fields):
        """The fields are those of `JobSpec`. A VM of `tick` has 1 CPU and 128 MiB."""
        spec = JobSpec(image=image, name=name, **fields)
        return self.submit_together(spec, by=by)[0].result()

    def submit_together(self, *specs, by=ADMIN):
        """Submit in one group commit. Return a finished future for each job."""
        committer = self.submitter.committer
        jobs = [committer.put(Submission(self.callers[by], spec, None)) for spec in specs]
        committer.commit_waiting()
        return jobs

    def run(self, name=None, **fields):
        """Submit a job, and deliver messages until it is running."""
        number = self.submit(name, **fields).id
        self.deliver()
        job = self.job(number)
        assert job.state == "running", f"job {job.name} is {job.state}: {job.reason}"
        return job

    def act(self, job, verb, *, by=ADMIN):
        """Return the numbers of the operations that were started."""
        with self.plane.write(by) as tx:
            caller = self.callers[by]
            started = verbs.act(tx, caller, find_job(tx, caller, str(job)), Verb(verb))
            return [operation.id for operation in started]

    def extend(self, job, span_s, *, by=ADMIN):
        with self.plane.write(by) as tx:
            caller = self.callers[by]
            verbs.extend(tx, caller, find_job(tx, caller, str(job), Permission.CONTROL), span_s)

    def migrate(self, vm, to=None, *, by=ADMIN):
        with self.plane.write(by) as tx:
            return vms.relocate(
                tx, find_vm(tx, self.callers[by], str(vm), Permission.CONTROL), to
            ).id

    def cancel_migration(self, vm, *, by=ADMIN):
        with self.plane.write(by) as tx:
            vms.cancel_migration(tx, find_vm(tx, self.callers[by], str(vm), Permission.CONTROL))

    def drain(self, host, *, evacuate=False):
        with self.plane.write(ADMIN) as tx:
            admin.drain(tx, find_host(tx, host), evacuate=evacuate)

    def undrain(self, host):
        with self.plane.write(ADMIN) as tx:
            admin.undrain(tx, find_host(tx, host))

    def fence(self, host):
        """Confirm that the host is off."""
        with self.plane.write(ADMIN) as tx:
            fencing.confirm_off(tx, find_host(tx, host))

    def backup(self):
        return memory_database.raw(self.plane.database).serialize()

    def restore(self, backup):
        memory_database.load(self.plane.database, backup)
        self.plane = replace(self.plane, cache={})  # the services start anew
        with self.plane.write() as tx:
            rounds.begin(tx)

    # Guests

    def finish(self, vm, status=0):
        """Let a guest's command exit, and deliver what follows."""
        self.report_status(self.vm_id(vm), status)
        self.power_off(vm)
        self.deliver()

    def report_status(self, vm_id, status):
        """What the API does when the host has sent it."""
        with self.plane.write() as tx:
            if vm := tx.session.get(Vm, vm_id):
                commands.apply_status(tx, vm, b"started\nexit %d\n" % status)

    def give_up_on_statuses(self):
        """The API's periodic task."""
        with self.plane.write() as tx:
            timers.give_up_on_statuses(tx)

    def end_guest(self, host, vm_id, how=DomainState.POWERED_OFF):
        self.hosts[host].hypervisor.end_guest(vm_id, how)

    def power_off(self, vm):
        self._end_guest(vm, DomainState.POWERED_OFF)

    def crash(self, vm):
        self._end_guest(vm, DomainState.CRASHED)

    def _end_guest(self, vm, how):
        (host,) = self.running_on(vm)
        self.end_guest(host, self.vm_id(vm), how)

    # Messages and time

    def deliver(self, until=None):
        """Carry messages until none is left, or `until(message)` holds of the next to go.

        Reports that wait together are applied in one group, or with `until` one at a time.
        """
        for _ in range(_MAX_MESSAGES):
            for host in self.hosts.values():
                host.flush()
            message = next(filter(self.can_carry, self.broker.messages), None)
            if message is None or (until and until(message)):
                return message
            self.broker.messages.remove(message)
            if isinstance(message, Reports) and until is None:
                self.apply_reports(message, *self.take_waiting_reports())
            else:
                self.carry(message)
        raise AssertionError("the messages never come to an end")

    def can_carry(self, message):
        if isinstance(message, ForHost):
            return self.broker.is_up and self.hosts[message.host].listens
        return self.broker.is_up

    def carry(self, message):
        """Hand one message to its recipient."""
        match message:
            case Step():
                self.hosts[message.host].take(message)
            case ResyncRequest():
                self.hosts[message.host].resync(message)
            case DiscardRequest():
                self.hosts[message.host].discard_templates(message)
            case Reports():
                self.apply_reports(message)
            case _:
                self.control.place()

    def take_waiting_reports(self):
        messages = self.broker.messages
        reports = [each for each in messages if isinstance(each, Reports) and self.can_carry(each)]
        for each in reports:
            messages.remove(each)
        return reports

    def apply_reports(self, *messages):
        inbox = self.control.inbox
        for applied in [inbox.put(message.sealed) for message in messages]:
            if not applied.done():
                inbox.apply_next_group()
            applied.result()

    def tick(self):
        """What beat asks of the control worker: its periodic tasks, and a pass."""
        with _riding_out_outages():
            self.control.tick()
        with _riding_out_outages():
            self.control.tick_exclusive()
        self.control.place()

    def advance(self, span_s, step_s=None):
        """Let time pass in steps, each with heartbeats, a tick and all that follows from them.

        By default there are at most 20 steps. A silent host is noticed only in steps of up to 30 s.
        """
        end, step_s = self.clock.now + span_s, step_s or max(span_s / 20, 1)
        while self.clock.now < end:
            self.clock.now = min(self.clock.now + step_s, end)
            for host in self.hosts.values():
                host.beat()
            self.deliver()
            self.tick()
            self.deliver()

    def time_in(self, span_s):
        """For `at` and `deadline`."""
        return datetime.fromtimestamp(self.clock.now + span_s, UTC)

    # What vmq reports

    def job(self, job, *, by=ADMIN):
        with self.plane.read() as tx:
            return views.job_view(tx, find_job(tx, self.callers[by], str(job)))

    def state(self, job):
        return self.job(job).state

    def host(self, name):
        with self.plane.read() as tx:
            return host_views.host_view(tx, self.callers[ADMIN], find_host(tx, name))

    def operation(self, number):
        with self.plane.read() as tx:
            return views.operation_view(tx.session.get_one(Operation, number), self.callers[ADMIN])

    def events(self, job=None):
        """The messages, oldest first."""
        which = {} if job is None else {"job_id": self.job(job).id}
        with self.plane.read() as tx:
            events = tx.session.query(Event).filter_by(**which).order_by(Event.id)
            return [event.message for event in events]

    def vm_id(self, vm):
        with self.plane.read() as tx:
            return find_vm(tx, self.callers[ADMIN], str(vm)).id

    # The hosts' real state

    def running_on(self, vm):
        """The hosts that have the VM's guest in memory."""
        vm_id = self.vm_id(vm)
        return [name for name, host in self.hosts.items() if vm_id in host.in_memory()]

    def disks_on(self, vm):
        vm_id = self.vm_id(vm)
        return [name for name, host in self.hosts.items() if host.disk_of(vm_id) is not None]

    def assert_empty(self):
        """No host has a domain, a VM's file or a booking."""
        for name, host in self.hosts.items():
            booked = self.host(name).booked
            assert host.leftovers() == []
            assert (booked.cpus, booked.memory_mib, booked.disk_mib) == (0, 0, 0)
