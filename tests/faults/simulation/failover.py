"""A failover of the database, as the services meet it: they live on, with their caches."""

from contextlib import contextmanager

from vmq.control.runtime.task_monitor import TaskFailed
from vmq.store.database import DatabaseAway


class DatabaseFailover:
    """The primary dies during a commit, and no write works until a standby is promoted.

    The standby may have that commit or not. Either way its writer gets an error, and sends nothing.
    """

    def __init__(self, cluster):
        self._cluster = cluster
        self._commits_left = None
        self._is_away = False
        database = cluster.plane.database
        self._real_writing, database.writing = database.writing, self._writing

    def begin(self):
        self._commits_left = self._cluster.random.randrange(4)

    def promote(self):
        self._commits_left, self._is_away = None, False

    @contextmanager
    def _writing(self):
        self._fail_if_away()
        with self._real_writing() as session:
            yield session
            if self._is_last_commit():
                self._is_away = True
                outcome = self._cluster.random.choice(("kept", "lost"))
                self._cluster.log(f"  the primary dies in a commit, which is {outcome}")
                self._cluster.counts[f"injected: commit in doubt {outcome}"] += 1
                if outcome == "lost":
                    self._fail_if_away()
        self._fail_if_away()

    def _is_last_commit(self):
        left = self._commits_left
        self._commits_left = left - 1 if left else None
        return left == 0

    def _fail_if_away(self):
        if self._is_away:
            raise DatabaseAway("no server takes writes")


@contextmanager
def riding_out_failovers():
    """A request or a task may fail for want of the database."""
    try:
        yield
    except DatabaseAway:
        pass
    except TaskFailed as failure:
        if not isinstance(failure.__cause__, DatabaseAway):
            raise
