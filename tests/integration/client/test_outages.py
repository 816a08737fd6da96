"""Commands that wait, while the API is away."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.integration.client.guests import end_command, send_output
from tests.lab.waiting import wait_for
from vmq.cli import options
from vmq.cli.main import run
from vmq.client import Command, retry
from vmq.client.connection import Connection

RUN = "run --image debian --name build --fetch report --into back -- make"
AWAY = re.compile(r".*the cluster at \S+ .*; trying for up to 15m")
BACK = "the cluster answers again"


@pytest.fixture(autouse=True)
def _signals_are_restored():
    """`vmq run` takes them over."""
    before = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


@pytest.fixture
def notes(monkeypatch):
    """What the command has said of outages, which it does at once."""
    notes = []
    monkeypatch.setattr(retry, "_SILENT_S", 0)
    monkeypatch.setattr(options, "print_error", notes.append)
    return notes


@pytest.fixture
def vmq(cluster, monkeypatch):
    """Run a command. After its first answer, stop the API, and have a thread call `then`."""

    def vmq(line, then=lambda: None):
        request, others = Connection.request, []

        def request_and_stop_api(*arguments, **more):
            answer = request(*arguments, **more)
            if not others:
                cluster.stop_api()
                others.append(thread.submit(then))
            return answer

        with ThreadPoolExecutor(1) as thread, monkeypatch.context() as patch:
            patch.setattr(Connection, "request", request_and_stop_api)
            try:
                return run(line.split())
            except SystemExit as ending:
                return ending.code
            finally:
                others[0].result()

    return vmq


def start_command(cluster):
    cluster.run("build", image="debian", command=Command(argv=("make",), results=("report",)))


@pytest.mark.parametrize("is_output_late", [False, True])
@pytest.mark.parametrize("line", [RUN, "wait build --into back"])
def test_a_command_that_ends_meanwhile_gives_its_output_results_and_status(
    cluster, vmq, notes, capsys, tmp_path, line, is_output_late
):
    def meanwhile():
        wait_for(lambda: notes, "the command to notice")
        cluster.advance(1)
        cluster.advance(1)
        if is_output_late:
            cluster.power_off("build")
            cluster.deliver()
            cluster.start_api()
            wait_for(lambda: BACK in notes, "the command to pick up")
            send_output(cluster, "build", 3)
        else:
            end_command(cluster, "build", 3)
            cluster.start_api()

    if line != RUN:
        start_command(cluster)
    assert vmq(line, meanwhile) == 3
    assert capsys.readouterr().out == "build\n"
    assert (tmp_path / "back/report").read_text() == "build"
    assert AWAY.fullmatch(notes[0])
    assert notes[1:] == [BACK]


def test_a_console_is_followed_to_its_end(cluster, vmq, notes, capsys):
    def meanwhile():
        wait_for(lambda: notes, "the command to notice")
        cluster.print_to_console("web", b"last words")
        cluster.power_off("web")
        cluster.deliver()
        cluster.start_api()

    cluster.run("web")
    assert vmq("logs web --follow", meanwhile) == 0
    assert capsys.readouterr().out == "last words"


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("submit --image tick --name new --wait", "(new) is running"),
        ("suspend web --wait", "(web) is suspended"),
        ("cdrom web tick --wait", "holds tick"),
    ],
)
def test_a_request_is_followed_to_its_result(cluster, vmq, notes, capsys, line, result):
    def meanwhile():
        wait_for(lambda: notes, "the command to notice")
        cluster.deliver()
        cluster.start_api()

    cluster.run("web")
    assert vmq(line, meanwhile) == 0
    assert result in capsys.readouterr().out
    assert notes[1:] == [BACK]


@pytest.mark.parametrize(
    ("line", "way_back"),
    [
        (RUN, "`vmq wait 2 --into back`"),
        ("wait web", "`vmq wait 1`"),
        ("logs web --follow", "`vmq wait 1`"),
        ("submit --image tick --wait", "`vmq wait 2`"),
        ("shutdown web --wait", "`vmq wait 1`"),
    ],
)
def test_a_command_that_gives_up_names_the_job_and_leaves_it_alone(
    cluster, vmq, capsys, monkeypatch, line, way_back
):
    monkeypatch.setenv("VMQ_OUTAGE_TIMEOUT", "0.1s")
    cluster.run("web")
    assert vmq(line) == 1
    (error,) = capsys.readouterr().err.splitlines()
    assert "gave up after" in error
    assert way_back in error
    assert "vmq up" not in error
    assert not any("destroyed" in event for event in cluster.events())


def test_a_cluster_that_has_never_answered_is_not_waited_for(cluster, notes, capsys):
    cluster.stop_api()
    assert run(["wait", "1"]) == 1
    assert "start it with `vmq up --detach`" in capsys.readouterr().err
    assert notes == []


def test_a_bad_timeout_is_named(cluster, capsys, monkeypatch):
    monkeypatch.setenv("VMQ_OUTAGE_TIMEOUT", "60")
    assert run(["list"]) == 2
    assert "VMQ_OUTAGE_TIMEOUT: '60' is not a span" in capsys.readouterr().err
