"""What users and admins do: mostly what makes sense just then, and now and then anything at all."""

from functools import partial

from tests.faults.simulation.promises import ENDED, require
from tests.faults.simulation.world import IMAGE, OWNERS
from vmq.control.core.access import find_host, find_vm
from vmq.control.hosts import admin
from vmq.control.jobs import vms
from vmq.model.errors import Forbidden, NotFound, Refused
from vmq.model.jobs import Quota
from vmq.model.operations import Verb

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
    "done": "start",
    "failed": "start",
}
_APPEAL = {"running": 12, "paused": 12, "suspended": 30, "stopped": 15, "migrating": 10, "held": 9}
_ANYTHING = (*Verb, "migrate", "cancel", "extend", "save")
_MAX_JOBS = 4


class People:
    def __init__(self, world, auditor):
        self.world = world
        self.auditor = auditor
        self.random = world.random
        self._submissions = 0

    def do_something(self):
        world, random = self.world, self.random
        all_vms = world.vms()
        live = [vm for vm in all_vms if vm.job_state not in ENDED]
        if self._submissions < _MAX_JOBS and (not live or random.random() < 0.18):
            self.submit()
        elif not all_vms or random.random() < 0.12:
            self._tend_host()
        elif random.random() < 0.06:
            self._trespass(random.choice(all_vms))
        else:
            (vm,) = random.choices(all_vms, [_APPEAL.get(vm.state, 1) for vm in all_vms])
            sensible = _SENSIBLE.get(vm.state, "destroy extend extend").split()
            self.ask(vm, random.choice(_ANYTHING if random.random() < 0.1 else sensible))

    def submit(self):
        world, random = self.world, self.random
        self._submissions += 1
        project = random.choice(list(OWNERS))
        fields = {
            "count": random.choice((1, 1, 1, 1, 2, 2, 3)),
            "memory_mib": random.choice((128, 128, 128, 256)),
            "disk_mib": 100,
            "time_s": random.choice((60, 300, 2000, 20_000)),
            "keep": random.random() < 0.5,
            "requeue": random.random() < 0.4,
        }
        kind, more = random.choice(
            [("plain", {})] * 5
            + [
                ("apart", {"apart": True, "count": 2}),
                ("pinned", {"host": "b", "count": 1}),
                ("now", {"now": True}),
                ("at", {"at": world.time_in(random.choice((20, 60)))}),
                ("deadline", {"deadline": world.time_in(fields["time_s"] + 100)}),
            ]
            + [("private", {"quota": Quota.PRIVATE, "count": 1})]
            * (3 * ("private_cpus" in world.terms[project]))
        )
        fields |= more
        job = self._request(
            f"submit {kind}",
            f"{OWNERS[project]} submits {fields}",
            lambda: world.submit(by=OWNERS[project], image=IMAGE, **fields),
        )
        if job:
            self.auditor.acknowledged.add(job.id)
            world.tell(f"  it is job {job.id}: {' '.join(vm.id[:4] for vm in job.vms)}")

    def ask(self, vm, verb):
        owner = OWNERS[vm.project]
        was_doomed = vm.job in self.auditor.doomed
        if verb == "destroy":  # it may count even if the answer is lost
            self.auditor.doomed.add(vm.job)
        text = f"{owner} asks to {verb} job {vm.job} ({vm.id[:4]}, {vm.state})"
        if self._request(verb, text, lambda: self._ask(owner, vm, verb)) is None and not was_doomed:
            self.auditor.doomed.discard(vm.job)

    def fence_the_dead(self):
        """An admin confirms only what is true."""
        world = self.world
        for name, health in world.health().items():
            if health == "down" and not world.hosts[name].is_on and self.random.random() < 0.8:
                self._request("fence", f"the admin fences {name}", partial(world.fence, name))

    def _ask(self, user, vm, verb):
        world = self.world
        match verb:
            case "migrate":
                world.migrate(
                    vm.id, self.random.choice((None, None, None, None, *world.hosts)), by=user
                )
            case "cancel":
                world.cancel_migration(vm.id, by=user)
            case "extend":
                world.extend(vm.job, 100, by=user)
            case "save":
                with world.plane.write(user) as tx:
                    found = find_vm(tx, world.callers[user], vm.id)
                    vms.save_image(tx, found, f"saved{len(world.story)}")
            case _:
                world.act(vm.job, verb, by=user)
        return True

    def _trespass(self, vm):
        world, verb = self.world, self.random.choice(_ANYTHING)
        (outsider,) = (user for project, user in OWNERS.items() if project != vm.project)
        world.tell(f"{outsider}, of another project, asks to {verb} job {vm.job}")
        world.tally["trespass"] += 1
        changes, messages = "SELECT total_changes()", len(world.broker.messages)
        before = world.sql(changes).fetchone()
        try:
            self._ask(outsider, vm, verb)
        except (NotFound, Forbidden):
            is_same = (world.sql(changes).fetchone(), len(world.broker.messages)) == (
                before,
                messages,
            )
            require(6, is_same, f"{outsider} was turned away, but changed something")
        except Refused as refusal:
            require(6, False, f"{outsider} got as far as: {refusal}")
        else:
            require(6, False, f"{outsider} could {verb} job {vm.job}")

    def _tend_host(self):
        world, name = self.world, self.random.choice(list(self.world.hosts))
        what = self.random.choice(("evacuate", "evacuate", "drain", "undrain", "maintain"))

        def tend():
            with world.plane.write("admin") as tx:
                host = find_host(tx, name)
                if what == "undrain":
                    admin.undrain(tx, host)
                elif what == "maintain":
                    admin.book_maintenance(tx, host, tx.now + 20, tx.now + 80, "")
                else:
                    admin.drain(tx, host, evacuate=what == "evacuate")
            return True

        self._request(what, f"the admin asks to {what} {name}", tend)

    def _request(self, kind, text, make):
        """Return the answer, or None for a refusal."""
        self.world.tell(text)
        try:
            answer = make()
        except Refused as refusal:
            self.world.tell(f"  refused: {refusal}")
            self.world.tally["request refused"] += 1
            return None
        self.world.tally[f"request: {kind}"] += 1
        return answer
