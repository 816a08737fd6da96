"""Users who run commands as arrays and with dependencies, and the guests that finish them."""

from contextlib import suppress

from tests.fakes.guest_shell import is_unready
from tests.faults.simulation.cluster import IMAGE, OWNERS, USER_DATA
from tests.faults.simulation.data import DATASET, FETCHED
from tests.faults.simulation.users import SimulatedUsers
from vmq.model.commands import Command
from vmq.model.errors import Refused

_MAX_JOBS = 3
_PROJECT = "red"


class BatchUsers(SimulatedUsers):
    def __init__(self, cluster, auditor, batches):
        super().__init__(cluster, auditor)
        self.batches = batches
        self._late_statuses = []

    def do_something(self):
        random, submitted = self.random, self.batches.submitted
        if self._submissions < _MAX_JOBS and random.random() < 0.4:
            self.submit()
        elif submitted and random.random() < 0.45:
            job = random.choice(list(submitted))
            target = random.choice([job, job, random.choice(self.batches.ids_of(job))])
            self.ask_of(target, random.choice(("retry",) * 4 + ("hold", "release", "destroy")))
        elif self._submissions >= _MAX_JOBS:
            super().do_something()
        self.let_commands_end()

    def submit(self):
        cluster, random, earlier = self.cluster, self.random, self.batches.submitted
        self._submissions += 1
        fields = {
            "time_s": random.choice((60, 300, 2000)),
            "retries": random.choice((0, 0, 1, 2)),
            "requeue": random.random() < 0.3,
        }
        is_array = random.random() < 0.6
        if is_array:
            fields |= {"array": "1,3-4", "throttle": random.choice((None, 1, 2))}
        if earlier and random.random() < 0.8:
            awaited = random.choice(list(earlier))
            options = ["after", "after", "after_any", "after_failure"]
            options += ["after_each"] * 4 * (is_array and "tasks" in earlier[awaited])
            option = random.choice(options)
            if option != "after_each" and random.random() < 0.3:
                awaited = random.choice(self.batches.ids_of(awaited))
            fields[option] = (str(awaited),)
            if random.random() < 0.6:
                fields["inputs"] = fields[option]
        if random.random() < 0.4:
            with suppress(Refused):  # by the storage quota
                if self.batches.data.add_dataset(OWNERS[_PROJECT]):
                    fields["datasets"] = (DATASET,)
        if random.random() < 0.5:
            fields["caches"] = ("deps:/deps",)
        same = {"image": IMAGE, "disk_mib": 100, "user_data": USER_DATA}
        same["warm"] = cluster.has_warm_jobs
        command = Command(argv=("work",), results=(FETCHED,), boot_timeout_s=86_400)
        job = self._request(
            "submit array" if is_array else "submit command",
            f"{OWNERS[_PROJECT]} submits {fields}",
            lambda: cluster.submit(by=OWNERS[_PROJECT], command=command, **same, **fields),
        )
        if job:
            earlier[job.id] = fields | ({"tasks": 3} if is_array else {})
            cluster.log(f"  it is job {job.id}")
        if random.random() < 0.3:
            self.batches.data.remove_dataset(OWNERS[_PROJECT])

    def ask(self, vm, verb):
        self._note(vm.job, verb)
        super().ask(vm, verb)

    def ask_of(self, job, verb):
        cluster, owner = self.cluster, OWNERS[_PROJECT]
        self._note(job, verb)
        if verb == "destroy":
            tasks = cluster.sql("SELECT count(*) FROM arrays WHERE job_id = ?", (job,)).fetchone()[
                0
            ]
            self.auditor.destroy_requested.update(range(job, job + 1 + 3 * tasks))
        text = f"{owner} asks to {verb} job {job}"
        self._request(verb, text, lambda: cluster.act(job, verb, by=owner) or True)

    def let_commands_end(self):
        """A status comes before its guest's end, or after it, or never."""
        cluster, random = self.cluster, self.random
        while self._late_statuses and random.random() < 0.7:
            cluster.report_status(*self._late_statuses.pop(0))
        for host, guest in cluster.guests():
            vm = guest.vm
            is_running = (
                guest.state.name == "RUNNING" and vm.command and not is_unready(host, guest)
            )
            if not is_running or random.random() < 0.3:
                continue
            status = random.choice((0, 0, 3))
            cluster.log(f"the command of job {vm.job_id} ({vm.id[:4]}) exits with {status}")
            cluster.counts["command ended"] += 1
            self.batches.statuses[vm.job_id].append(status)
            self.batches.data.ended[vm.id] = vm.job_id, status
            arrives = random.choice(("first",) * 6 + ("late", "never"))
            if arrives == "first":
                cluster.report_status(vm.id, status)
            elif arrives == "late":
                self._late_statuses.append((vm.id, status))
            cluster.end_guest(host.name, vm.id)

    def _note(self, job, verb):
        for each in self.batches.submitted:
            is_own = job == each or job in self.batches.ids_of(each)
            self.batches.retried[each] += is_own and verb == "retry"
