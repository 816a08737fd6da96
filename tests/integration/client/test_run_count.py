"""`vmq run --count`, over the real API, with the test in the place of the guests."""

import pytest

from tests.integration.client.guests import end_command
from vmq.cli.main import run


def test_each_vm_gives_output_and_results_and_the_first_failure_is_the_status(
    cluster, tmp_path, capsys
):
    statuses = {"build-0": 0, "build-1": 3, "build-2": 5}
    options = ("--image=debian", "--name=build", "--count=3", "--fetch=report", "--detach")
    assert run(["run", *options, "--", "make"]) == 0
    cluster.deliver()
    cluster.advance(1)
    for vm in reversed(statuses):
        end_command(cluster, vm, statuses[vm])
    capsys.readouterr()

    with pytest.raises(SystemExit) as ending:
        run(["wait", "build", "--into", str(tmp_path / "back")])

    assert (ending.value.code, cluster.state("build")) == (3, "done")
    assert capsys.readouterr().out.split() == list(statuses)
    reports = {path.parent.name: path.read_text() for path in tmp_path.glob("back/*/report")}
    assert reports == {vm: vm for vm in statuses}
