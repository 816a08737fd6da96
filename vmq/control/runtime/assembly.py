"""Puts a control plane together from its layers."""

import time
from collections.abc import Callable
from random import Random, SystemRandom

from vmq.control.core.broker import Broker
from vmq.control.core.plane import ControlPlane
from vmq.control.operations.dispatch import COMMIT_HOOKS
from vmq.settings.control import ControlSettings
from vmq.store.database import Database


def make_plane(
    settings: ControlSettings,
    database: Database,
    broker: Broker,
    clock: Callable[[], float] = time.time,
    random: Random | None = None,
    announce: Callable[[set[int]], None] = lambda _: None,
) -> ControlPlane:
    random = random or SystemRandom()
    return ControlPlane(settings, database, broker, clock, random, COMMIT_HOOKS, announce)
