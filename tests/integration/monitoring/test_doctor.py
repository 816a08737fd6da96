"""Each kind of finding, from a cluster or a machine in which that thing is wrong."""

import shutil
from types import SimpleNamespace

import pytest
import tomli_w

from tests.lab.ports import free_port
from vmq.doctor import machine
from vmq.model.units import HOUR_S, MIB
from vmq.store.tables import Host


@pytest.fixture
def cluster(cluster, monkeypatch):
    monkeypatch.setenv("VMQ_URL", cluster.url)
    monkeypatch.setenv("VMQ_TOKEN", cluster.tokens["admin"])
    return cluster


def settings_file(folder, table, mode=0o600):
    path = folder / "settings.toml"
    path.write_text(tomli_w.dumps(table))
    path.chmod(mode)
    return path


def test_a_healthy_cluster_has_nothing_to_fix(cluster, doctor):
    cluster.run("web")
    assert doctor() == {}


def test_a_broker_that_is_down(cluster, doctor):
    cluster.broker.is_up = False
    assert "start Redis" in doctor()["broker"]


def test_a_database_that_has_yet_to_be_migrated(cluster, doctor):
    with cluster.plane.database.locked() as connection:
        connection.exec_driver_sql("DROP TABLE task_failures")
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '0003'")
    assert "its schema is another version's" in doctor()["database"]


def test_a_missing_beat_is_distinguished_from_a_missing_control_worker(cluster, doctor):
    cluster.deliver()
    cluster.clock.now += 20
    assert "no tick for 20s, and none is on its way; start `vmq beat`" in doctor()["scheduler"]
    cluster.submit()
    assert "restart `vmq control`, and read its log" in doctor()["scheduler"]


def test_hosts_that_are_down_fenced_or_never_seen(cluster, doctor):
    cluster.client().hosts.add("c")
    cluster.hosts["a"].cut_off()
    cluster.hosts["b"].cut_off()
    cluster.advance(90, step_s=15)
    cluster.fence("b")
    down, new, fenced, none = doctor()["hosts"].splitlines()
    assert down.startswith("problem: down: a (it has sent no heartbeat")
    assert new.startswith("warning: new: c;")
    assert fenced.startswith("warning: fenced: b")
    assert none.startswith("problem: no host takes jobs")


def test_many_hosts_that_are_down_make_one_short_finding(cluster, doctor):
    cluster.add_idle_hosts(f"node{number}" for number in range(30))
    cluster.advance(90, step_s=15)
    (line,) = doctor()["hosts"].splitlines()
    assert "and 25 more" in line


def test_wrong_clocks(cluster, doctor):
    cluster.hosts["b"].clock.skew_s = -120
    cluster.advance(HOUR_S, step_s=HOUR_S)
    own, hosts = doctor()["clocks"].splitlines()
    assert "this machine's is" in own
    assert "b (2m behind)" in hosts


def test_other_versions(cluster, doctor, monkeypatch):
    monkeypatch.setattr("vmq.doctor.cluster.__version__", "0.0.2")
    with cluster.plane.write() as tx:
        tx.session.get(Host, "a").version = "0.0.1"
    own, hosts = doctor()["versions"].splitlines()
    assert "this is vmq 0.0.2" in own
    assert "a (0.0.1)" in hosts


def test_a_host_whose_disk_is_booked_up(cluster, doctor):
    cluster.run("vast", host="b", disk_mib=10_000)
    assert "is booked: b;" in doctor()["host disks"]


@pytest.mark.parametrize(("free_mib", "level"), [(1000, "warning"), (10, "problem")])
def test_a_disk_that_is_filling(cluster, doctor, monkeypatch, free_mib, level):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free_mib * MIB))
    assert doctor()["image store"].startswith(f"{level}: only {free_mib} MiB is free")


def test_a_stray_vm(cluster, doctor):
    vm = cluster.run("web", host="a").vms[0].id
    cluster.hosts["a"].fail("files.remove", error=OSError(30, "Read-only file system"), times=99)
    cluster.act("web", "destroy")
    cluster.advance(900, step_s=15)
    assert f"{vm} on a" in doctor()["strays"]


def test_an_operation_that_takes_too_long(cluster, doctor):
    cluster.submit("web", host="a")
    cluster.tick()
    assert "operations" not in doctor()
    cluster.clock.now += HOUR_S
    assert "the start of web on a has taken 1h so far" in doctor()["operations"]


def test_an_operation_that_keeps_failing(cluster, doctor):
    cluster.run("web", host="a")
    cluster.hosts["a"].fail("hypervisor.destroy", times=99)
    cluster.act("web", "destroy")
    cluster.advance(20, step_s=2)
    assert "the destroy of web on a has failed" in doctor()["operations"]


def test_a_user_who_is_no_admin_gets_only_a_summary(cluster, doctor, monkeypatch):
    monkeypatch.setenv("VMQ_TOKEN", cluster.add_user("ada", "default"))
    cluster.broker.is_up = False
    assert doctor() == {"broker": "problem: it does not work; ask an admin to run `vmq doctor`\n"}


def test_a_bad_token_and_then_an_api_that_is_down(cluster, doctor, monkeypatch):
    monkeypatch.setenv("VMQ_TOKEN", "wrong")
    assert "vmq login" in doctor()["token"]
    cluster.stop_api()
    assert "cannot reach the cluster" in doctor()["api"]


def test_no_cluster_is_only_a_warning_and_nothing_is_made(doctor, tmp_path):
    assert doctor()["cluster"].startswith("warning: there is none")
    assert list(tmp_path.iterdir()) == []


def test_missing_programs_are_named_with_their_packages(doctor, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(machine, "find_spec", lambda _: None)
    found = doctor()
    assert "apt install redis-server qemu-utils" in found["programs"]
    assert "vmq[worker]" in found["libvirt"]


@pytest.mark.parametrize(
    ("accel", "level"), [("tcg", "ok"), ("auto", "warning"), ("kvm", "problem")]
)
def test_missing_kvm_matters_as_much_as_it_was_asked_for(tmp_path, accel, level):
    assert machine.check_kvm(accel, tmp_path / "kvm").level == level


def test_kvm_that_the_daemon_may_not_open_is_reported_even_to_root(tmp_path):
    device = tmp_path / "kvm"
    device.touch(0o400)
    assert "may not open" in machine.check_kvm("auto", device).text
    device.chmod(0o666)
    assert machine.check_kvm("auto", device).level == "ok"


def test_a_restore_that_waits_for_hosts(cluster, doctor):
    with cluster.plane.write() as tx:
        tx.cluster.recovering = True
    assert "since the backup was restored" in doctor()["scheduler"]


def test_settings_that_are_missing_or_wrong(doctor, tmp_path):
    assert "cannot read the settings" in doctor("--config", tmp_path / "none.toml")["settings"]
    path = settings_file(tmp_path, {"database_url": "sqlite://", "brokr_url": ""})
    assert "did you mean broker_url?" in doctor("--config", path)["settings"]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ('name =\N{NO-BREAK SPACE}"a"', "no-break space"),
        ("name = “a”", "left double quotation mark"),
    ],
)
def test_settings_that_were_copied_from_a_web_page(doctor, tmp_path, line, named):
    (path := tmp_path / "settings.toml").write_text(f"# Ours\r\n{line}\r\n", encoding="utf-8")
    assert f"there is a {named} there" in doctor("--config", path)["settings"]


def test_a_worker_that_can_reach_nothing(cluster, doctor, tmp_path):
    (tmp_path / "file").touch()
    table = {
        "name": "a",
        "host_token": "old-secret",
        "broker_url": f"redis://:old-secret@127.0.0.1:{free_port()}/0",
        "api_url": cluster.url,
        "state_dir": str(tmp_path / "file/state"),
        "libvirt": {"uri": f"qemu+unix:///session?socket={tmp_path}/none"},
    }
    found = doctor("--config", path := settings_file(tmp_path, table, 0o644))
    assert f"chmod 600 {path}" in found["secrets"]
    assert "cannot reach libvirt" in found["libvirt"]
    assert "cannot write to" in found["state_dir"]
    assert "cannot reach the broker" in found["broker"]
    assert "vmq host renew a" in found["api"]
    assert "old-secret" not in str(found)


def test_a_control_node_on_which_nothing_runs(doctor, tmp_path):
    table = {
        "database_url": f"sqlite:///{tmp_path}/vmq.db",
        "broker_url": f"redis://127.0.0.1:{free_port()}/0",
        "data_dir": str(tmp_path / "data"),
        "api": {"port": free_port()},
    }
    found = doctor("--config", path := settings_file(tmp_path, table))
    assert "start `vmq api`" in found["api"]
    assert "vmq init" in found["database"]
    assert "cannot reach the broker" in found["broker"]
    assert list(tmp_path.iterdir()) == [path]

    table["database_url"] = f"postgresql://vmq:a-secret@127.0.0.1:{free_port()}/vmq"
    table["api"]["cert_file"] = str(path)
    found = doctor("--config", settings_file(tmp_path, table))
    assert "cannot use the database" in found["database"]
    assert "cannot use api.cert_file" in found["api"]
    assert "a-secret" not in str(found)
