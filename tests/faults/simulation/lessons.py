"""Seeds with a standing reservation: who books and uses it, and the check of its promise."""

import json
from collections import Counter

from tests.faults.simulation.cluster import IMAGE, OWNERS, USER_DATA
from tests.faults.simulation.promises import require
from tests.faults.simulation.users import SimulatedUsers
from tests.lab import lessons
from vmq.model.errors import NotFound

PROMISE = 12
_LESSON_S, _LEAD_S = 150, 5
_NEEDS_SEAT = """
    SELECT id, wait_reason FROM jobs WHERE reservation IS NOT NULL
    AND (state = 'queued' OR state = 'suspended' AND desired_state = 'running') ORDER BY 1
"""
_PAUSED_OR_STOPPING = """
    SELECT v.id FROM vms v JOIN jobs j ON j.id = job_id
    WHERE pause_reason > '' OR v.state = 'stopping'
"""


class LessonUsers(SimulatedUsers):
    """Half of the jobs are members, and the rest are of every other kind."""

    def __init__(self, cluster, auditor):
        super().__init__(cluster, auditor)
        self._project = self.random.choice(list(OWNERS))
        self._reserve()

    def do_something(self):
        chance = self.random.random()
        if chance < 0.2:
            self._submit_member()
        elif chance < 0.3:
            self.random.choice((self._skip, self._skip, self._remove, self._reserve))()
        else:
            super().do_something()

    def submit(self):
        super().submit()
        self._submit_member()

    def _submit_member(self):
        cluster, random = self.cluster, self.random
        fields = {
            "count": random.choice((1, 1, 1, 2)),
            "time_s": random.choice((None, None, 200)),
            "requeue": random.random() < 0.3,
        }
        same = {"image": IMAGE, "disk_mib": 100, "user_data": USER_DATA, "reservation": "lab"}
        owner = OWNERS[self._project]
        if job := self._request(
            "submit member",
            f"{owner} submits a member {fields}",
            lambda: cluster.submit(by=owner, **fields, **same),
        ):
            self.auditor.acknowledged.add(job.id)
            cluster.log(f"  it is job {job.id}: {' '.join(vm.id[:4] for vm in job.vms)}")

    def _reserve(self):
        random = self.random
        fields = {
            "at": random.choice((0, 0, 20, 60)),
            "every_s": random.choice((200, 500)),
            "times": random.choice((1, 100, 100, 100)),
            "count": random.choice((1, 2, 2, 3)),
            "project": self._project,
        }
        self._request(
            "reserve",
            f"the admin reserves {fields}",
            lambda: lessons.reserve(self.cluster, time_s=_LESSON_S, **fields),
        )

    def _skip(self):
        for view in lessons.reservations(self.cluster):
            when = view.starts[0]
            self._change("skip", lambda when=when: lessons.skip(self.cluster, when))

    def _remove(self):
        self._change("remove", lambda: lessons.remove(self.cluster))

    def _change(self, what, change):
        try:
            self._request(
                f"{what} a reservation", f"the admin asks to {what}", lambda: change() or 1
            )
        except NotFound:
            self.cluster.log("  there is no reservation")


class LessonAuditor:
    def __init__(self, cluster):
        self.cluster = cluster
        self._seated = set()
        self._was_recovering = False

    def check(self):
        """After every step: a member gets room only during an occurrence, and only a free seat."""
        cluster = self.cluster
        seated, is_recovering = self._members_with_room(), cluster.is_recovering()
        if (new := seated - self._seated) and not (is_recovering or self._was_recovering):
            seats, start = self._next_occurrence()
            is_open = start is not None and start - _LEAD_S <= self._now()
            require(PROMISE, is_open, f"{sorted(new)} got room outside an occurrence")
            require(PROMISE, len(seated) <= seats, f"{len(seated)} members have {seats} seats")
            cluster.counts["member seated"] += len(new)
        self._seated, self._was_recovering = seated, is_recovering

    def hold_lesson(self, pass_time):
        """Once the faults have stopped: the next occurrence is kept, and ends."""
        seats, start = self._next_occurrence(after=self._now() + _LESSON_S)
        if start is not None:
            self.cluster.log("A LESSON IS HELD")
            while self._now() < start + _LESSON_S / 2:
                pass_time(min(start + _LESSON_S / 2 - self._now() + 0.01, 50))
            self._check_seats_are_used(seats)
            for _ in range(2):
                pass_time(_LESSON_S / 4 + 5)
            self.cluster.counts["lesson held"] += 1
        else:
            pass_time(1)
        _, start = self._next_occurrence()
        if start is None or self._now() < start - _LEAD_S:
            excused = {vm for (vm,) in self.cluster.sql(_PAUSED_OR_STOPPING)}
            left = sorted(self._members_with_room() - excused)
            require(PROMISE, not left, f"{left} run outside an occurrence")

    def _check_seats_are_used(self, seats):
        """Seats include no disk and lift no user's cap, and a victim may be paused or lack disk."""
        cluster = self.cluster
        free = seats - len(self._members_with_room())
        sizes = Counter(vm.job for vm in cluster.vms() if vm.state in ("queued", "suspended"))
        reasons = dict(cluster.sql(_NEEDS_SEAT))
        given = {job: sizes[job] for job, reason in reasons.items() if "cleared" in reason}
        for job, reason in reasons.items():
            left = free - sum(count for other, count in given.items() if other != job)
            is_blocked = "cleared" in reason and self._is_short_of_disk()
            is_excused = is_blocked or "disk" in reason or "user " in reason or "paused" in reason
            is_served = sizes[job] > left or is_excused
            require(PROMISE, is_served, f"job {job} waits beside {left} free seats: {reason}")

    def _is_short_of_disk(self):
        specs, used = {vm.id: vm.spec for vm in self.cluster.vms()}, Counter()
        for booking in self.cluster.bookings():
            spec = specs[booking.vm]
            used[booking.host] += spec["disk_mib"] + (booking.saved_mib or spec["memory_mib"])
        return any(mib + 228 > self.cluster.sizes[host].disk_mib for host, mib in used.items())

    def _now(self):
        return self.cluster.control_now

    def _next_occurrence(self, after=None):
        for starts, hosts in self.cluster.sql("SELECT starts, hosts FROM reservations"):
            ahead = (s for s in json.loads(starts) if s + _LESSON_S > (after or self._now()))
            return len(json.loads(hosts)), next(ahead, None)
        return 0, None

    def _members_with_room(self):
        rows = self.cluster.sql(
            "SELECT v.id FROM bookings b JOIN vms v ON v.id = b.vm_id"
            " JOIN jobs j ON j.id = v.job_id WHERE b.active AND j.reservation IS NOT NULL"
        )
        return {vm for (vm,) in rows}
