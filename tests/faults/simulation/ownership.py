"""Promise 6: the people in each project beside its owner, and what each of them may do.

They draw from a generator of their own, so a seed's jobs and faults do not depend on them.
"""

from random import Random

from tests.faults.simulation.cluster import OWNERS
from tests.faults.simulation.promises import require
from vmq.control.catalog import caches
from vmq.control.jobs import activity, listing
from vmq.model.selectors import Selector

_ACTORS = (
    "SELECT DISTINCT project, jobs.user, events.user FROM events JOIN jobs ON job_id = jobs.id"
)
_CACHES = "SELECT project, owner FROM caches"


class Ownership:
    def __init__(self, cluster):
        self.cluster, self.random = cluster, Random(f"ownership {cluster.seed}")

    def acting_for(self, project, verb):
        """Someone who may do this to the owner's jobs."""
        is_isolated, owner, manager = (
            self.cluster.is_isolated,
            OWNERS[project],
            f"{project}-manager",
        )
        if is_isolated and verb == "save":
            return manager
        is_shared = not is_isolated and verb != "submit"
        user = self.random.choice(
            (owner, owner, manager, f"{project}-member" if is_shared else owner)
        )
        self.cluster.counts["request for another"] += user != owner
        return user

    def without_right(self, project, verb):
        """Someone who may not."""
        (other,) = OWNERS.keys() - {project}
        users = [OWNERS[other], f"{other}-manager", f"{project}-viewer"]
        if self.cluster.is_isolated:
            users += [f"{project}-member"] * 3 + [OWNERS[project]] * (verb == "save")
        return self.random.choice(users)

    def check(self):
        """Every job is its owner's, and only those who may have acted on it or can see it."""
        cluster = self.cluster
        for project, owner, actor in cluster.sql(_ACTORS).fetchall():
            allowed = {None, "admin", OWNERS[project], f"{project}-manager"}
            if not cluster.is_isolated:
                allowed.add(f"{project}-member")
            require(6, owner == OWNERS[project], f"a job of {project} belongs to {owner}")
            require(6, actor in allowed, f"{actor} has acted on a job of {owner}")
        for project, owner in cluster.sql(_CACHES).fetchall():
            expected = OWNERS[project] if cluster.is_isolated else ""
            require(6, owner == expected, f"a cache of {project} belongs to {owner!r}")
        for project in OWNERS if cluster.is_isolated else ():
            seen = self._seen_by(f"{project}-member")
            require(6, not seen, f"a member of {project} sees {len(seen)} things of another's")

    def _seen_by(self, user):
        caller = self.cluster.callers[user]
        with self.cluster.plane.read() as tx:
            return [
                *listing.list_jobs(tx, caller, Selector(), listing.Scope(ended=True, flat=True)),
                *activity.list_events(tx, caller, None, None, 1),
                *caches.list_caches(tx, caller),
            ]
