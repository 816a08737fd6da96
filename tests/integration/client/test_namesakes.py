"""In a course every job has the same name, so what lists them must say whose each is."""

import pytest

from vmq.cli.main import run


@pytest.fixture
def printed(cluster, capsys, monkeypatch):
    cluster.add_project("course", isolated=True)
    cluster.add_user("mae", "course", role="manager")
    for user in ("ann", "bo"):
        cluster.add_user(user, "course")
    for user in ("ann", "bo", "mae", "admin"):
        cluster.submit("lab", by=user)
    cluster.advance(30, step_s=15)

    def printed(user, line):
        monkeypatch.setenv("VMQ_TOKEN", cluster.tokens[user])
        assert run(line.split()) == 0
        return capsys.readouterr().out

    return printed


def test_events_stats_and_closing_name_jobs_as_the_reader_would(printed):
    def names(user, line, column):
        return {row.split()[column] for row in printed(user, line).splitlines()[1:]} - {"-"}

    for line, column in (("events", 2), ("stats", 0)):
        assert names("ann", line, column) == {"lab"}
        assert names("mae", line, column) == {"ann~lab", "bo~lab", "lab"}
        assert names("admin", line, column) == {"ann~lab", "bo~lab", "mae~lab", "lab"}
    assert "ann~lab, bo~lab, mae~lab" in printed("admin", "project close course --dry-run")
