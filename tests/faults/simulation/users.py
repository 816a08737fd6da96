"""What users and admins do: mostly what makes sense just then, and now and then anything at all."""

import base64
import gzip
from functools import partial

from tests.faults.simulation.cluster import IMAGE, OWNERS, USER_DATA
from tests.faults.simulation.ownership import Ownership
from tests.faults.simulation.promises import ENDED, require
from vmq.control.core.access import find_host
from vmq.control.hosts import admin
from vmq.control.jobs import vms
from vmq.control.jobs.lookup import find_vm
from vmq.model.errors import Forbidden, NotFound, Refused
from vmq.model.jobs import Quota
from vmq.model.operations import Verb
from vmq.model.roles import Permission

_SENSIBLE = {
    "queued": "hold destroy",
    "held": "release release destroy",
    "scheduled": "destroy extend",
    "running": "suspend suspend suspend suspend migrate migrate migrate migrate migrate shutdown "
    "destroy pause reboot reset extend",
    "paused": "unpause suspend migrate shutdown",
    "suspended": "resume resume resume migrate destroy",
    "migrating": "cancel cancel destroy",
    "stopped": "start start start migrate save destroy",
    "done": "start start retry",
    "failed": "start start retry",
}
_WEIGHTS = {"running": 12, "paused": 12, "suspended": 30, "stopped": 15, "migrating": 10, "held": 9}
_ANYTHING = (*Verb, "migrate", "cancel", "extend", "save")
_MAX_JOBS = 4
_GZIPPED_USER_DATA = {
    "user_data": base64.b64encode(gzip.compress(b"#cloud-config\n", mtime=0)).decode(),
    "user_data_base64": True,
}
_PLATFORMS = ({}, {"tpm": True}, {"secure_boot": True, "tpm": True}, {"install": True})
_WARM_PLATFORMS = ({}, {}, {}, {}, {"secure_boot": True}, {"tpm": True})


class SimulatedUsers:
    def __init__(self, cluster, auditor):
        self.cluster = cluster
        self.auditor = auditor
        self.random = cluster.random
        self.ownership = Ownership(cluster)
        self._submissions = 0

    def do_something(self):
        cluster, random = self.cluster, self.random
        all_vms = cluster.vms()
        live = [vm for vm in all_vms if vm.job_state not in ENDED]
        if self._submissions < _MAX_JOBS and (not live or random.random() < 0.18):
            self.submit()
        elif not all_vms or random.random() < 0.12:
            self._administer_host()
        elif random.random() < 0.06:
            self._ask_without_right(random.choice(all_vms))
        else:
            (vm,) = random.choices(all_vms, [_WEIGHTS.get(vm.state, 1) for vm in all_vms])
            sensible = _SENSIBLE.get(vm.state, "destroy extend extend").split()
            self.ask(vm, random.choice(_ANYTHING if random.random() < 0.1 else sensible))

    def pause(self, pass_time):
        """Before each request."""

    def not_converged(self):
        """Say what these users still expect, once the faults have stopped."""

    def submit(self):
        cluster, random = self.cluster, self.random
        self._submissions += 1
        project = random.choice(list(OWNERS))
        fields = {
            "count": random.choice((1, 1, 1, 1, 2, 2, 3)),
            "memory_mib": random.choice((128, 128, 128, 256)),
            "disk_mib": 100,
            "time_s": random.choice((60, 300, 2000, 20_000)),
            "keep": random.random() < 0.5,
            "requeue": random.random() < 0.4,
            "user_data": USER_DATA,
        }
        kind, more = random.choice(
            [("plain", {})] * 5
            + [
                ("apart", {"apart": True, "count": 2}),
                ("pinned", {"host": "b", "count": 1}),
                ("now", {"now": True}),
                ("at", {"at": cluster.time_in(random.choice((20, 60)))}),
                ("deadline", {"deadline": cluster.time_in(fields["time_s"] + 100)}),
            ]
            + [("private", {"quota": Quota.PRIVATE, "count": 1})]
            * (3 * ("private_cpus" in cluster.terms[project]))
        )
        fields |= more
        if cluster.cpus and self._submissions % 3 == 0:
            fields["host_cpu"] = True
        if cluster.has_gpus and random.random() < 0.7:
            fields["devices"] = {"gpu": 1}
        if self._submissions % (4 if cluster.has_warm_jobs else 2) == 0:
            fields |= _GZIPPED_USER_DATA
        fields["warm"] = cluster.has_warm_jobs
        platforms = _WARM_PLATFORMS if cluster.has_warm_jobs else _PLATFORMS
        fields |= platforms[(self._submissions + fields["count"]) % len(platforms)]
        user = self.ownership.acting_for(project, "submit")
        job = self._request(
            f"submit {kind}",
            f"{user} submits {fields} for {OWNERS[project]}",
            lambda: cluster.submit(by=user, user=OWNERS[project], image=IMAGE, **fields),
        )
        if job:
            self.auditor.acknowledged.add(job.id)
            cluster.log(f"  it is job {job.id}: {' '.join(vm.id[:4] for vm in job.vms)}")

    def ask(self, vm, verb):
        user = self.ownership.acting_for(vm.project, verb)
        was_requested = vm.job in self.auditor.destroy_requested
        if verb == "destroy":  # it may count even if the answer is lost
            self.auditor.destroy_requested.add(vm.job)
        text = f"{user} asks to {verb} job {vm.job} ({vm.id[:4]}, {vm.state})"
        if (
            self._request(verb, text, lambda: self._ask(user, vm, verb)) is None
            and not was_requested
        ):
            self.auditor.destroy_requested.discard(vm.job)

    def fence_dead_hosts(self):
        """An admin confirms only what is true."""
        cluster = self.cluster
        for name, health in cluster.health().items():
            if health == "down" and not cluster.hosts[name].is_on and self.random.random() < 0.8:
                self._request("fence", f"the admin fences {name}", partial(cluster.fence, name))

    def _ask(self, user, vm, verb):
        cluster = self.cluster
        match verb:
            case "migrate":
                cluster.migrate(
                    vm.id, self.random.choice((None, None, None, None, *cluster.hosts)), by=user
                )
            case "cancel":
                cluster.cancel_migration(vm.id, by=user)
            case "extend":
                cluster.extend(vm.job, 100, by=user)
            case "save":
                with cluster.plane.write(user) as tx:
                    found = find_vm(tx, cluster.callers[user], vm.id, Permission.PUBLISH_IMAGE)
                    vms.save_image(tx, found, f"saved{len(cluster.trace)}")
            case _:
                cluster.act(vm.job, verb, by=user)
        return True

    def _ask_without_right(self, vm):
        cluster, verb = self.cluster, self.random.choice(_ANYTHING)
        outsider = self.ownership.without_right(vm.project, verb)
        cluster.log(f"{outsider}, who may not, asks to {verb} job {vm.job}")
        cluster.counts["request without the right"] += 1
        changes, messages = "SELECT total_changes()", len(cluster.broker.messages)
        before = cluster.sql(changes).fetchone()
        try:
            self._ask(outsider, vm, verb)
        except (NotFound, Forbidden):
            is_same = (cluster.sql(changes).fetchone(), len(cluster.broker.messages)) == (
                before,
                messages,
            )
            require(6, is_same, f"{outsider} was refused, but changed something")
        except Refused as refusal:
            require(6, False, f"{outsider} got as far as: {refusal}")
        else:
            require(6, False, f"{outsider} could {verb} job {vm.job}")

    def _administer_host(self):
        cluster, name = self.cluster, self.random.choice(list(self.cluster.hosts))
        what = self.random.choice(("evacuate", "evacuate", "drain", "undrain", "maintain"))

        def administer():
            with cluster.plane.write("admin") as tx:
                host = find_host(tx, name)
                if what == "undrain":
                    admin.undrain(tx, host)
                elif what == "maintain":
                    admin.book_maintenance(tx, host, tx.now + 20, tx.now + 80, "")
                else:
                    admin.drain(tx, host, evacuate=what == "evacuate")
            return True

        self._request(what, f"the admin asks to {what} {name}", administer)

    def _request(self, kind, text, make):
        """Return the answer, or None for a refusal."""
        self.cluster.log(text)
        try:
            answer = make()
        except Refused as refusal:
            self.cluster.log(f"  refused: {refusal}")
            self.cluster.counts["request refused"] += 1
            return None
        self.cluster.counts[f"request: {kind}"] += 1
        return answer
