"""Plays one seed: a storm of requests and faults, then calm, then the end of every job."""

import gc
import logging
import traceback
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from tests.fakes.faults import Killed
from tests.faults.simulation.mishaps import Mishaps
from tests.faults.simulation.people import People
from tests.faults.simulation.promises import ENDED, Auditor, Broken, require
from tests.faults.simulation.world import World
from tests.lab.memory_broker import Reports
from vmq.settings.garbage_collection import tune_garbage_collector

_REQUESTS = 9
_MAX_CALM_ROUNDS = 40
_MAX_MESSAGES = 2000
_HOUR_S = 3600
_GROUP_RATE = 0.3
"""How often a report is applied together with all the others that wait."""


@dataclass(frozen=True)
class Result:
    seed: int
    failure: str | None
    promise: int | None
    """The one that was broken, unless the failure is an exception."""
    story: str
    tally: Counter


def prepare_process():
    logging.disable()
    tune_garbage_collector()
    gc.freeze()


def play(seed):
    failure = promise = None
    with World(seed) as world:
        try:
            _Play(world).run()
        except Broken as broken:
            failure, promise = str(broken), broken.promise
        except Exception:  # noqa: BLE001 - it is the result
            failure = traceback.format_exc()
        ended = "SELECT 'operation: ' || kind || ' ' || state, count(*) FROM operations GROUP BY 1"
        world.tally.update(dict(world.sql(ended)))
    story = "\n".join(f"{at:8.2f}  {text}" for at, text in world.story)
    return Result(seed, failure, promise, story, world.tally)


class _Play:
    def __init__(self, world):
        self.world = world
        self.random = random = world.random
        self.auditor = Auditor(world)
        self.people = People(world, self.auditor)
        self.mishaps = Mishaps(world, self.auditor)
        # A few kinds of fault at a time go deeper than all of them thinly spread.
        self._faults = [*random.sample(Mishaps.ALL, 4), *random.sample(Mishaps.OFTEN, 2)]
        self._fault_rate = random.choice((0.03, 0.06, 0.12))
        self._mail_fault_rate = random.choice((0.0, 0.1, 0.3))
        self._is_nested = False
        self._last_event = 0
        self._backup = None

    def run(self):
        for host in self.world.hosts.values():
            host.clock.on_sleep = partial(self._meanwhile, host)
        self._storm()
        self.world.tell("THE FAULTS STOP")
        for host in self.world.hosts.values():
            host.clock.on_sleep = lambda: None
        self._mail_fault_rate = 0.0
        self.mishaps.mend(everything=True)
        self._calm()
        self._end()

    def _storm(self):
        random = self.random
        self._step(self.people.submit)
        backs_up_at = random.randrange(_REQUESTS - 3) if random.random() < 0.15 else _REQUESTS
        restores_at = backs_up_at + random.randint(1, 3)
        for turn in range(_REQUESTS):
            if turn == backs_up_at:
                self._back_up()
            # Most operations run their course, and the rest are met halfway by the next request.
            for _ in range(random.choice((2, 5, 10, 40, 40, 40))):
                if random.random() < self._fault_rate:
                    self._step(self.mishaps.strike, random.choice(self._faults))
                if not self._carry_one():
                    break
            if random.random() < 4 * self._fault_rate:
                self._step(self.mishaps.strike, random.choice(self._faults))
            if turn == restores_at:
                self._step(self._restore)
            if random.random() < 0.4 or not all(host.is_on for host in self.world.hosts.values()):
                self._pass_time(random.choice((3, 12, 35, 55)))
                self._step(self.people.fence_the_dead)
            self._step(self.people.do_something)

    def _back_up(self):
        self.world.tell("A BACKUP IS TAKEN")
        self._backup = self.world.backup(), set(self.auditor.acknowledged), self._last_event

    def _restore(self):
        """What was acknowledged since the backup is lost with the database, by the admin's act."""
        world = self.world
        world.tell("THE BACKUP IS RESTORED")
        world.tally["restore"] += 1
        backup, self.auditor.acknowledged, self._last_event = self._backup
        world.control_dies_in, self.auditor.has_restored = None, True
        world.restore(backup)

    def _calm(self):
        world = self.world
        for (name,) in world.sql("SELECT name FROM hosts WHERE draining ORDER BY 1").fetchall():
            world.undrain(name)
        self._settle(self.auditor.unsettled)
        if self.random.random() < 0.3:
            self._an_hour_later()
            self._settle(self.auditor.unsettled)

    def _end(self):
        world = self.world
        world.tell("EVERY JOB IS DESTROYED")
        booked = {booking.vm for booking in world.bookings()}
        left = {vm.job: vm for vm in world.vms() if vm.state not in ENDED or vm.id in booked}
        for vm in left.values():
            self._step(self.people.ask, vm, "destroy")
        self._drain()
        if world.late:
            self._an_hour_later()
        self._settle(lambda: self.auditor.unsettled() or self.auditor.leftovers())

    def _an_hour_later(self):
        self._pass_time(_HOUR_S)
        self._drain()

    def _settle(self, find_unrest):
        self._drain()
        for _ in range(_MAX_CALM_ROUNDS):
            if not find_unrest():
                return
            self._pass_time(55)
            self._drain()
        require(4, not find_unrest(), find_unrest())

    def _drain(self):
        for _ in range(_MAX_MESSAGES):
            if not self._carry_one():
                return
        require(4, False, "the messages never come to an end")

    def _pass_time(self, span_s):
        world = self.world
        world.clock.now += span_s
        world.tell("time passes")
        self._step(self.mishaps.mend)
        world.broker.messages += [message for due, message in world.late if due <= world.clock.now]
        world.late = [(due, message) for due, message in world.late if due > world.clock.now]
        for host in world.hosts.values():
            self._step(host.beat)
        for _ in range(self.random.choice((0, 3, 6, 6))):
            self._carry_one()
        self._step(world.tick)

    def _carry_one(self):
        """Return whether there was any message to carry."""
        world, random = self.world, self.random
        for host in world.hosts.values():
            host.flush()
        ready = [message for message in world.broker.messages if world.can_carry(message)]
        if not ready:
            return False
        message, fate = ready[0], None
        if random.random() < self._mail_fault_rate:
            fate = random.choice(
                ("lost", "doubled", "doubled", "delayed", "reordered", "reordered")
            )
            message = random.choice(ready) if fate == "reordered" else message
            world.tally[f"message {fate}"] += 1
        world.broker.messages.remove(message)
        world.tell(f"{message}" + (f" [{fate}]" if fate else ""))
        if fate in ("doubled", "delayed"):
            world.late.append((world.clock.now + random.choice((0, 10, 60, _HOUR_S)), message))
        if fate in ("lost", "delayed"):
            return True
        if isinstance(message, Reports) and random.random() < _GROUP_RATE:
            self._apply_in_a_group(message)
        else:
            self._step(world.carry, message)
        return True

    def _apply_in_a_group(self, first):
        others = self.world.take_waiting_reports()
        for message in others:
            self.world.tell(f"{message} [in the same group]")
            self.world.tally["reports grouped"] += 1
        self._step(self.world.apply_reports, first, *others)

    def _meanwhile(self, host):
        """While one of a worker's threads waits, the rest of the world goes on."""
        if self._is_nested or self.random.random() < 0.6:
            return
        worker, self._is_nested = host.worker, True
        try:
            self.world.tell(f"while a step waits on {host.name}:")
            if self.random.random() < 0.4:
                self._step(self.people.do_something)
            elif self.random.random() < 0.4:
                self._step(self.mishaps.strike, self.random.choice(self._faults))
            for _ in range(self.random.randrange(4)):
                self._carry_one()
        except Exception as failure:
            raise _Escape from failure
        finally:
            self._is_nested = False
        if host.worker is not worker or not host.is_on:
            raise Killed

    def _step(self, act, *arguments):
        world = self.world
        try:
            with suppress(Killed):
                act(*arguments)
        except _Escape as escape:
            raise escape.__cause__ from None
        world.tally["steps"] += 1
        events = world.sql("SELECT id, message FROM events WHERE id > ?", (self._last_event,))
        for self._last_event, message in events.fetchall():
            world.tell(f"    > {message}")
        self.auditor.check()


class _Escape(BaseException):
    """Carries a failure out through a waiting step, which would take it for its own."""
