"""The database does no work for the jobs that merely run. The planner's side of this is in
`tests/unit/scheduling/test_carried_views.py`.
"""

from tests.lab import memory_database
from vmq.model.jobs import JobSpec

MORE = 30


def sqlite_steps(cluster, work):
    """How many instructions SQLite runs. A row that it passes over takes at least one."""
    steps, connection = [], memory_database.raw(cluster.plane.database)
    connection.set_progress_handler(lambda: steps.append(None), 1)
    work()
    connection.set_progress_handler(None, 1)
    return len(steps)


def test_a_start_and_a_tick_read_no_rows_of_the_running_jobs(make_cluster):
    cluster = make_cluster(1, cpus=2 * MORE, memory="16G")

    def start_and_tick():
        cluster.run()
        cluster.clock.now += 1
        cluster.tick()

    def cost():
        start_and_tick()  # the next pass reads what has changed before it
        return sqlite_steps(cluster, start_and_tick)

    start_and_tick()
    with_few = cost()
    cluster.submit_together(*[JobSpec(image="tick")] * MORE)
    cluster.deliver()

    assert cost() < with_few + MORE
