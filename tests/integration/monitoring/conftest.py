import json

import pytest

from tests.lab.served_cluster import ServedCluster
from vmq.cli.main import run


@pytest.fixture
def cluster(tmp_path):
    with ServedCluster(tmp_path, 2) as made:
        yield made


@pytest.fixture
def doctor(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("VMQ_HOME", str(tmp_path / "home"))

    def doctor(*arguments):
        """The warnings and problems, as a line of text for each check."""
        code = run(["doctor", "--json", *map(str, arguments)])
        not_ok = [each for each in json.loads(capsys.readouterr().out) if each["level"] != "ok"]
        assert code == any(each["level"] == "problem" for each in not_ok)
        assert all(each["remedy"] for each in not_ok)
        lines = {}
        for each in not_ok:
            line = "{level}: {text}; {remedy}\n".format(**each)
            lines[each["check"]] = lines.get(each["check"], "") + line
        return lines

    return doctor
