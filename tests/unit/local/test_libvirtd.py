"""A real session daemon, in a folder that is hard to reach."""

import subprocess
from contextlib import closing, contextmanager

import libvirt
import pytest

from tests.lab.waiting import wait_for
from vmq.local.libvirtd import SessionDaemon

DOMAIN = """
<domain type='qemu'>
  <name>a-guest-with-quite-a-long-name</name>
  <memory unit='MiB'>8</memory>
  <os><type arch='x86_64'>hvm</type></os>
</domain>
"""


@pytest.fixture
def daemon(tmp_path):
    tmp_path.chmod(0o700)
    daemon = SessionDaemon(tmp_path / ("a long name, " * 12) / "hosts/host1")
    yield daemon
    for guest in daemon.guests():
        guest.kill()
    daemon.short_path.remove()


@contextmanager
def connected(daemon):
    daemon.prepare()
    with subprocess.Popen(daemon.argv(), env=daemon.environment()) as process:
        try:
            wait_for(daemon.is_listening, "libvirtd")
            with closing(libvirt.open(daemon.uri)) as connection:
                yield connection
        finally:
            process.kill()


def test_a_guest_outlives_its_daemon_and_is_adopted_by_the_next(daemon, tmp_path):
    with connected(daemon) as connection:
        name = connection.createXML(DOMAIN).name()
    [guest] = daemon.guests()
    with connected(daemon) as connection:
        domain = connection.lookupByName(name)
        assert domain.state()[0] == libvirt.VIR_DOMAIN_RUNNING
        domain.suspend()
        assert domain.state()[0] == libvirt.VIR_DOMAIN_PAUSED
    assert daemon.guests() == [guest]
    assert tmp_path.stat().st_mode & 0o777 == 0o700
    assert daemon.state_dir.resolve().is_relative_to(tmp_path)
