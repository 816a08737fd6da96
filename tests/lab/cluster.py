"""The installed `vmq` command, and a real cluster that it starts in a folder of the test's.

@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("home"), hosts=2, host_memory="256M") as cluster:
        yield cluster

def test_pause(cluster):
    cluster.vmq("submit", "--image", "tick", "--name", "web", "--wait")
    cluster.vmq("pause", "web")
    cluster.wait_for_state("web", "paused")
"""

import json
import os
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import libvirt
import psutil
import tomli_w

from tests.lab import memory_database
from tests.lab.counts import assert_unbroken, counts_in, wait_for_more
from tests.lab.linux_guest import linux_image
from tests.lab.memory_broker import MemoryBroker
from tests.lab.waiting import wait_for
from vmq.client import Client, JobSpec, State, Verb
from vmq.client.discovery import Endpoint
from vmq.control.runtime import bootstrap
from vmq.control.runtime.assembly import make_plane
from vmq.local.down import Guests, shut_down
from vmq.local.home import Home, save
from vmq.local.status import read_status
from vmq.model.errors import Refused
from vmq.model.states import ENDED
from vmq.settings.control import ControlSettings

VMQ = Path(sys.executable).with_name("vmq")
_COMMAND_TIMEOUT_S = 180
_TAIL_LINES = 25


class Cluster:
    """A `$VMQ_HOME`, whether or not anything is up in it. Leaving a `with` block ends it all."""

    def __init__(self, home, *, program=VMQ, environment=None):
        self.home = Path(home)
        self.program = program
        outside = {name: value for name, value in os.environ.items() if name[:4] != "VMQ_"}
        self.environment = outside | {"VMQ_HOME": str(home)} | (environment or {})
        self._client = None

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        if error is not None:
            error.add_note(self.log_tails())
        self._forget_client()
        home = Home(self.home)
        shut_down(home, Guests.LEAVE_RUNNING, print)
        guests = [guest for daemon in home.daemons() for guest in daemon.guests()]
        for guest in guests:
            with suppress(psutil.NoSuchProcess):
                guest.kill()
        home.short_path.remove()

    # The command line

    def run(self, *arguments, token=None, **options):
        """Run `vmq`, as the admin or with a user's token, whether or not it succeeds."""
        with self.start(*arguments, token=token, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=_COMMAND_TIMEOUT_S)
            finally:
                process.kill()
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def start(self, *arguments, token=None, **options):
        """Start `vmq` without waiting for it."""
        return subprocess.Popen(
            [self.program, *map(str, arguments)],
            env=self.environment | ({"VMQ_TOKEN": token} if token else {}),
            text=True,
            errors="replace",
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            | options,
        )

    def vmq(self, *arguments, **options):
        """Return what a command printed. It must succeed."""
        result = self.run(*arguments, **options)
        assert result.returncode == 0, f"vmq {arguments} failed: {result.stderr}"
        return result.stdout

    def json(self, *arguments, **options):
        return json.loads(self.vmq(*arguments, "--json", **options))

    def refused(self, *arguments, code=1, **options):
        """Return a command's error message. It must fail with that exit code, in one line."""
        result = self.run(*arguments, **options)
        assert result.returncode == code, result
        assert len(result.stderr.splitlines()) == 1, result.stderr
        return result.stderr.strip()

    # The cluster

    def configure(self, *, control=None, worker=None):
        """Add settings, as tables like those of the TOML files, for the next `up`."""
        self.home.mkdir(parents=True, exist_ok=True)
        for service, table in (("control", control), ("worker", worker)):
            if table is not None:
                Home(self.home).own_settings(service).write_text(tomli_w.dumps(table))

    def initialize(self):
        """Make the database and the admin's token here, so that `up` need not run `vmq init`."""
        home = Home(self.home)
        home.create()
        url = f"sqlite:///{home.data_dir}/vmq.db"
        settings = ControlSettings(database_url=url, broker_url="redis://")
        plane = make_plane(settings, memory_database.new(url), MemoryBroker())
        with closing(plane.database), plane.write() as tx:
            bootstrap.populate(tx)
            token = bootstrap.admin_token(tx)
        save(home.endpoint_file, Endpoint("http://127.0.0.1", token))  # `up` corrects the URL

    def up(self, **options):
        """`host_memory="256M"` stands for `--host-memory 256M`, and `flower=True` for a flag."""
        flags = [
            f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
            for name, value in options.items()
        ]
        self._forget_client()
        return self.json("up", "--detach", "--accel=tcg", *flags)

    def add_linux_image(self, name="linux"):
        self.vmq("image", "add", name, linux_image(), "--memory", "128M")

    @property
    def client(self):
        """The admin's Python client, which is quicker than the command line."""
        if self._client is None:
            endpoint = json.loads(Home(self.home).endpoint_file.read_text())
            self._client = Client(**endpoint)
        return self._client

    def pids(self, role=None, host=None):
        """Those of the supervisor's children that are alive."""
        processes = read_status(Home(self.home)).processes
        return [p.pid for p in processes if role in (None, p.role) and host in (None, p.host)]

    def libvirt(self, host):
        """A connection to a host's daemon, for a `with` block."""
        return closing(libvirt.open(Home(self.home).daemon(host).uri))

    def domains(self, host):
        """The names of the domains that a host's daemon knows."""
        with self.libvirt(host) as connection:
            return sorted(domain.name() for domain in connection.listAllDomains())

    def processes(self):
        """Every live process that was started for this home, found without vmq's own records."""
        short_path = f"{Home(self.home).short_path.path}/"
        return [
            process
            for process in psutil.process_iter(["cmdline", "cwd"])
            if process.info["cwd"] == str(self.home)
            or short_path in " ".join(process.info["cmdline"] or ())
        ]

    def guest_pids(self):
        return sorted(guest.pid for each in Home(self.home).daemons() for guest in each.guests())

    def state_dir(self, host):
        return Home(self.home).daemon(host).state_dir

    def log_tails(self):
        logs = sorted(self.home.glob("logs/*.log"))
        tails = {log: log.read_text(errors="replace").splitlines()[-_TAIL_LINES:] for log in logs}
        return "\n".join("\n".join((f"--- {log}", *lines)) for log, lines in tails.items())

    # Jobs

    def submit(self, name=None, *, image="tick", **fields):
        """Submit through the client. The fields are those of `JobSpec`."""
        return self.client.jobs.submit(JobSpec(image=image, name=name, **fields))

    def wait_for_state(self, job, *states, timeout_s=90):
        """Return the job once it is in one of the states."""
        seen = []

        def arrived():
            seen[:] = [self.client.jobs.get(job)]
            return seen[0].state in states

        try:
            wait_for(arrived, f"job {job} to be {' or '.join(states)}", timeout_s)
        except AssertionError as error:
            error.add_note(f"it is {seen[0].state}: {seen[0].reason}")
            raise
        return seen[0]

    def output(self, vm, stream="console"):
        return b"".join(self.client.vms.logs(vm, stream=stream)).decode(errors="replace")

    def counts(self, vm):
        return counts_in(self.output(vm))

    def wait_for_more_counts(self, vm):
        return wait_for_more(self.counts, vm)

    def assert_count_goes_on(self, vm):
        assert_unbroken(self.wait_for_more_counts(vm))

    def clear(self):
        """Destroy every job, so that the next test finds the cluster idle."""

        def is_idle():
            jobs = [job for job in self.client.jobs.list() if job.state not in ENDED]
            # The waiting ones first, or they would start in the room that is freed.
            for job in sorted(jobs, key=lambda job: not job.in_queue):
                if job.state is not State.STOPPING:
                    with suppress(Refused):
                        self.client.jobs.act(job.id, Verb.DESTROY)
            return not jobs

        wait_for(is_idle, "every job to end")

    def _forget_client(self):
        if self._client is not None:
            self._client.close()
            self._client = None


@contextmanager
def local_cluster(home, *, control=None, worker=None, environment=None, **options):
    """A new cluster, up. `control` and `worker` are settings, and the rest options of `up`."""
    with Cluster(home, environment=environment) as cluster:
        cluster.configure(control=control, worker=worker)
        if "database_url" not in (control or {}):
            cluster.initialize()
        cluster.up(**options)
        yield cluster


@contextmanager
def linux_cluster(home, **options):
    """A `local_cluster` that has the small Linux guest as its image `linux`, of 128 MiB."""
    with local_cluster(home, **options) as cluster:
        cluster.add_linux_image()
        yield cluster
