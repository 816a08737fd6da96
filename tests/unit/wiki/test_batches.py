"""Arrays, retries and dependencies, when Maui decides the starts."""

from tests.lab.maui import label
from vmq.model.commands import Command

WORK = {"image": "linux", "command": Command(argv=("work",)), "time_s": 600}


def test_maui_runs_an_array_with_a_retry_and_then_what_awaits_it(cluster, maui):
    def start(name):
        assert maui.start(cluster.job(name), "a") == "SC=0 RESPONSE=ok"
        cluster.deliver()

    cluster.add_image("linux")
    cluster.submit("sweep", array="0-1", throttle=1, retries=1, **WORK)
    last = cluster.submit("last", after=("sweep",))
    cluster.deliver()
    shown = {name: record["STATE"] for name, record in maui.jobs().items()}
    assert shown == {label(cluster.job("sweep.0")): "Idle", label(last): "Hold"}
    assert not maui.start(last, "a").startswith("SC=0")

    for task, status in (("sweep.0", 3), ("sweep.0", 0), ("sweep.1", 0)):
        assert maui.state(cluster.job(task)) == "Idle"
        start(task)
        cluster.finish(task, status)
    start("last")
    assert (cluster.job("sweep").result, cluster.state("last")) == ("succeeded", "running")


def test_a_limit_that_maui_enforces_is_a_time_out(cluster, maui, run):
    maui.cancel(run("web", "a"), "WALLCLOCK")
    cluster.deliver()
    assert cluster.job("web").result == "timed_out"
