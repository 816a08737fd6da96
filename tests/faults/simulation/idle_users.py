"""Users of jobs with `--suspend-idle`, and the check that none is suspended while it is in use."""

from collections import namedtuple
from functools import partial
from itertools import takewhile

from tests.faults.simulation.cluster import IMAGE, OWNERS, USER_DATA
from tests.faults.simulation.promises import require
from tests.faults.simulation.users import SimulatedUsers
from vmq.control.jobs import vms, waking
from vmq.control.jobs.lookup import find_vm
from vmq.model.vms import GuestPort

IDLE_PROMISE = 11
_SPAN_S = 20
_BURST_CPU_S = 1000
_STARTS = ("started", "resumed")

_Session = namedtuple("_Session", "vm worker stream")


class IdleUsers(SimulatedUsers):
    def __init__(self, cluster, auditor):
        super().__init__(cluster, auditor)
        self._asked_for = {}
        """The VM of each tunnel's operation."""
        self._sessions = []
        self._unread_bursts = {}
        """A host cannot know of a guest's work until it has read the counters."""
        self._used_at = {}
        self._breaches = []
        for host in cluster.hosts.values():
            self._watch(host)

    def pause(self, pass_time):
        self._check()
        for _ in range(self.random.choice((0, 1, 3, 5))):
            pass_time(12)

    def do_something(self):
        random = self.random
        up = [vm for vm in self.cluster.vms() if vm.state in ("running", "suspending", "suspended")]
        if self._sessions and random.random() < 0.3:
            self._close_session()
        if not up or random.random() < 0.3:
            super().do_something()
        elif (vm := random.choice(up)).state == "running":
            self.ask(vm, random.choice(("connect", "connect", "work", "wake")))
        else:
            self.ask(vm, "wake")

    def submit(self):
        cluster, random = self.cluster, self.random
        self._submissions += 1
        owner = random.choice(list(OWNERS.values()))
        fields = {
            "count": random.choice((1, 1, 2)),
            "disk_mib": 100,
            "keep": random.random() < 0.5,
            "user_data": USER_DATA,
            "suspend_idle_s": _SPAN_S,
        }
        submit = partial(cluster.submit, by=owner, image=IMAGE, **fields)
        if job := self._request("submit idle", f"{owner} submits {fields}", submit):
            self.auditor.acknowledged.add(job.id)

    def not_converged(self):
        """Once everyone has left, a job runs on only if it cannot be saved."""
        self._check()
        while self._sessions:
            self._close_session()
        running = self.cluster.sql(
            "SELECT id FROM jobs WHERE state = 'running'"
            " AND id NOT IN (SELECT job_id FROM vms WHERE state IN ('paused', 'suspended'))"
            " AND NOT EXISTS (SELECT 1 FROM events WHERE job_id = jobs.id AND message LIKE ?)",
            ("%too little disk%",),
        ).fetchall()
        return f"jobs {running} are idle, and still run" if running else None

    def _ask(self, user, vm, verb):
        cluster, caller = self.cluster, self.cluster.callers[user]
        if verb == "work":
            for host, guest in cluster.guests():
                if guest.vm.id == vm.id:
                    host.hypervisor.use(vm.id, cpu_s=_BURST_CPU_S)
                    self._unread_bursts[host.name, vm.id] = cluster.clock.now
        elif verb == "wake":
            self._wake(caller, vm)
        elif verb == "connect":
            with cluster.plane.write(user) as tx:
                found = find_vm(tx, caller, vm.id)
                if operation := vms.open_tunnel(tx, caller, found, GuestPort.CONSOLE):
                    self._asked_for[operation.id] = vm.id
        else:
            return super()._ask(user, vm, verb)
        return True

    def _wake(self, caller, vm):
        sql = partial(self.cluster.sql, "SELECT desired_state, reason FROM jobs WHERE id = ?")
        desired, reason = sql((vm.job,)).fetchone()
        with self.cluster.plane.write(caller.name) as tx:
            waking.wake(tx, caller, find_vm(tx, caller, vm.id))
        now_desired, _ = sql((vm.job,)).fetchone()
        if (reason or "").startswith("it was suspended by"):
            require(IDLE_PROMISE, now_desired == desired, f"job {vm.job} was woken by surprise")
        elif (reason or "").startswith("it was idle") and vm.state != "running":
            require(IDLE_PROMISE, now_desired == "running", f"job {vm.job} was not woken")

    def _close_session(self):
        session = self._sessions.pop(0)
        self.cluster.log(f"the session in {session.vm[:4]} is closed")
        session.stream.close()
        if any(host.worker is session.worker for host in self.cluster.hosts.values()):
            self._used_at[session.worker, session.vm] = self.cluster.clock.now

    def _watch(self, host):
        hypervisor, api = host.hypervisor, host.ports.api
        read_counters, relay, save = hypervisor.counters, api.relay, hypervisor.save

        def counters():
            found = read_counters()
            for vm in found:
                if at := self._unread_bursts.pop((host.name, vm), None):
                    key = host.worker, vm
                    self._used_at[key] = max(at, self._used_at.get(key, at))
            return found

        def relay_session(operation, stream):
            relay(operation, stream)
            if vm := self._asked_for.get(operation):
                self._sessions.append(_Session(vm, host.worker, stream))

        def checked_save(vm, path):
            self._note_save(host, vm)
            save(vm, path)

        hypervisor.counters, api.relay, hypervisor.save = counters, relay_session, checked_save

    def _note_save(self, host, vm):
        """The worker would take an error raised here for its own, so it is raised later."""
        cluster = self.cluster
        job, is_for_idleness = cluster.sql(
            "SELECT j.id, idle_suspended FROM jobs j JOIN vms v ON v.job_id = j.id WHERE v.id = ?",
            (vm,),
        ).fetchone() or (None, False)
        if not is_for_idleness or self.auditor.has_restored:
            return
        cluster.counts["saved for idleness"] += 1
        if any((each.vm, each.worker) == (vm, host.worker) for each in self._sessions):
            self._breaches.append(f"{vm} was saved with a session open")
        if cluster.clock.now - self._used_at.get((host.worker, vm), 0) < _SPAN_S:
            self._breaches.append(f"{vm} was saved too soon after it was used")
        told = "SELECT notice FROM events WHERE job_id = ? AND notice IS NOT NULL ORDER BY id"
        notifications = [each for (each,) in cluster.sql(told, (job,))]
        since_start = takewhile(lambda each: each not in _STARTS, reversed(notifications))
        if "idle" not in since_start:
            self._breaches.append(f"{vm} was saved without a warning")

    def _check(self):
        require(IDLE_PROMISE, not self._breaches, ", and ".join(self._breaches))
