"""The settings that `vmq up` generates, and the user's own over them."""

import socket

import psutil
import pytest

from vmq.local.addresses import LOOPBACK
from vmq.local.configuration import configure
from vmq.local.home import Home, save
from vmq.local.plan import Options, choose_ports
from vmq.local.up import remembered_options
from vmq.model.units import MIB
from vmq.settings.control import ControlSettings
from vmq.settings.loading import BadSettings
from vmq.settings.worker import WorkerSettings


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "home")
    home.create()
    yield home
    home.short_path.remove()


def worker(home, host):
    return WorkerSettings.load(home.generated(f"{host}.toml"))


def test_given_sizes_are_exactly_what_can_be_booked(home):
    configure(home, Options(host_cpus=2, host_memory_mib=256), None)
    offer = worker(home, "host1").capacity
    assert (offer.cpus * offer.cpu_overcommit, offer.memory_mib * offer.memory_overcommit) == (
        2,
        256,
    )


def test_the_machine_is_divided_among_the_hosts(home):
    configure(home, Options(hosts=3), None)
    workers = [worker(home, host) for host in ("host1", "host2", "host3")]
    total_mib = psutil.virtual_memory().total // MIB
    assert total_mib - 1030 < sum(each.capacity.memory_mib for each in workers) < total_mib
    assert len({each.migration.migrate_uri for each in workers}) == 3


def test_own_settings_are_merged_over_the_generated_ones(home):
    home.own_settings("control").write_text('[Timing]\nshutdown-grace = "5s"\n[api]\nport = 1234')
    home.own_settings("worker").write_text("[capacity]\nresources = { Matlab = 2 }")
    plan = configure(home, Options(host_cpus=2), None)
    timing = ControlSettings.load(home.generated("control.toml")).timing
    assert (timing.shutdown_grace_s, timing.host_timeout_s) == (5, 15)
    assert plan.url == worker(home, "host1").api_url == "http://127.0.0.1:1234"
    offer = worker(home, "host1").capacity
    assert (offer.cpus, offer.resources) == (2, {"Matlab": 2})


def test_a_misspelt_setting_is_blamed_on_the_users_file(home):
    home.own_settings("worker").write_text('hartbeat = "1s"')
    with pytest.raises(BadSettings, match=r"home/worker\.toml: .* did you mean heartbeat"):
        configure(home, Options(), None)


def test_options_are_remembered_until_they_are_changed_or_forgotten(home):
    save(home.plan_file, configure(home, Options(hosts=2, host_cpus=4), None))
    changes = {"hosts": None, "host_cpus": 8}
    assert remembered_options(home, changes, forget=False) == Options(hosts=2, host_cpus=8)
    assert remembered_options(home, changes, forget=True) == Options(host_cpus=8)


def test_only_a_port_that_was_taken_changes():
    first = choose_ports({})
    with socket.create_server((LOOPBACK, first["api"])):
        second = choose_ports(first)
    assert second["api"] not in first.values()
    assert second == first | {"api": second["api"]}
