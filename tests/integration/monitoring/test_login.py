"""`vmq login` and `vmq logout`."""

import io
import json

import pytest

from vmq.cli.main import run
from vmq.client import Client
from vmq.client.discovery import Endpoint, endpoint_file, find_endpoint, login_file
from vmq.local.home import save
from vmq.local.login import is_unencrypted
from vmq.model.errors import Unreachable

LOCAL = Endpoint("http://127.0.0.1:1", "local-token")


@pytest.fixture
def login(monkeypatch, tmp_path):
    monkeypatch.setenv("VMQ_HOME", str(tmp_path / "home"))

    def login(url, typed, *options):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        return run(["login", url, *options])

    return login


def test_later_commands_use_the_login_until_logout(cluster, login, capsys):
    assert login(f"{cluster.url}/", cluster.add_user("ada", "default") + "\n") == 0
    assert capsys.readouterr().out == f"logged in to {cluster.url} as ada\n"
    assert login_file().stat().st_mode & 0o777 == 0o600
    with Client() as client:
        assert client.about().user == "ada"
    assert run(["logout"]) == 0
    assert run(["list"]) == 1
    assert "vmq login URL" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("url", "typed", "code", "cause"),
    [
        (None, "wrong", 1, "unknown or revoked"),
        (None, "", 2, "not a token"),
        (None, "two wörds", 2, "not a token"),
        ("127.0.0.1:1", "token", 2, "is written like"),
        ("http://ada:pw@127.0.0.1:1", "token", 2, "is written like"),
    ],
)
def test_a_failed_login_keeps_the_last(cluster, login, capsys, url, typed, code, cause):
    login(cluster.url, cluster.tokens["admin"])
    assert login(url or cluster.url, typed) == code
    assert cause in capsys.readouterr().err
    assert find_endpoint(None, None, None).token == cluster.tokens["admin"]


def test_a_login_comes_after_the_environment_and_before_a_local_cluster(
    cluster, login, capsys, monkeypatch
):
    endpoint_file().parent.mkdir()
    save(endpoint_file(), LOCAL)
    login(cluster.url, cluster.tokens["admin"])
    assert "not to the local cluster, until `vmq logout`" in capsys.readouterr().err
    assert find_endpoint(None, None, None).url == cluster.url

    monkeypatch.setenv("VMQ_URL", LOCAL.url)
    assert find_endpoint(None, None, None) == LOCAL
    monkeypatch.setenv("VMQ_URL", "http://127.0.0.1:2")
    with pytest.raises(Unreachable, match="there is no token for"):
        find_endpoint(None, None, None)


def test_the_ca_file_is_found_again_from_any_folder(cluster, login, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ca.pem").touch()
    assert login(cluster.url, cluster.tokens["admin"], "--ca-file", "ca.pem") == 0
    assert json.loads(login_file().read_text())["ca_file"] == str(tmp_path / "ca.pem")


def test_logout_clears_a_damaged_login(login):
    login_file().parent.mkdir()
    login_file().write_text("{")
    assert run(["logout"]) == 0
    assert not login_file().exists()


def test_only_plain_http_beyond_loopback_is_warned_of():
    safe = ["https://vmq.example.org", "http://localhost:1", "http://[::1]:1", "http://127.0.0.1"]
    assert not any(map(is_unencrypted, safe))
    assert all(map(is_unencrypted, ["http://vmq.example.org", "http://192.0.2.1:8642"]))
