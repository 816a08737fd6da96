"""Real guests with `--suspend-idle`, over spans that are short enough for a test."""

from tests.lab.waiting import wait_for

SPAN_S = 4
WORKER = {"idle": {"window": "2s"}}


def assert_runs_on(cluster, name):
    """For longer than an idle job would, by its own clock."""
    until_s = cluster.client.jobs.get(name).time_used_s + 2.5 * SPAN_S

    def has_outlasted():
        job = cluster.client.jobs.get(name)
        assert job.state == "running", job.reason
        return job.time_used_s > until_s

    wait_for(has_outlasted, "the span to pass")
