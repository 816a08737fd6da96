"""The periodic tasks that run in the API's process."""

import pytest

from vmq.control.runtime.task_monitor import TaskFailed
from vmq.model.commands import Command


def test_unused_files_are_deleted_and_a_failure_to_do_so_is_shown(cluster):
    def findings():
        return [each for each in cluster.client().monitoring.checkup() if each.check == "tasks"]

    transfers = cluster.plane.settings.data_dir / "transfers"
    transfers.touch()
    with pytest.raises(TaskFailed):
        cluster.tick_api()
    (finding,) = (each for each in findings() if "delete_unused_files" in each.text)
    assert finding.text.startswith("task delete_unused_files has been failing")
    assert str(transfers) in finding.text

    transfers.unlink()
    (transfers / "17").mkdir(parents=True)
    (transfers / "17" / "memory").touch()
    cluster.clock.now += 600
    cluster.tick_api()
    assert list(transfers.iterdir()) == []
    assert [each.level for each in findings()] == ["ok"]


def test_a_command_counts_as_unanswered_only_once_the_api_has_listened_for_a_while(cluster):
    cluster.add_image("debian")
    command = Command(argv=("true",), boot_timeout_s=30)
    cluster.run("silent", image="debian", command=command)
    states = []
    for span_s in (60, 5, 5):
        cluster.advance(span_s, step_s=span_s)
        cluster.tick_api()
        cluster.deliver()
        states.append(cluster.state("silent"))
    assert states == ["running", "running", "failed"]
