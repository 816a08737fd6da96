"""A Slurm from Debian's packages, with one node of any size, in namespaces of its own.

    with slurm_cluster(folder, cpus=64) as slurm:
        slurm.fill()
        seconds = slurm.submit([("--time=60",)] * 1000)
        seconds = slurm.timed("squeue")

Slurm keeps its defaults, with backfilling and munge, and has no accounting database. Its state lies
in `folder`, so on the same disk as vmq's. It takes root, or sudo with no password.
"""

import shlex
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tests.lab.network import Node, network_lab
from tests.lab.waiting import wait_for

_SETTINGS = """\
ClusterName=baseline
SlurmctldHost={name}({address})
SlurmUser=root
StateSaveLocation=/var/lib/slurmctld
SlurmdSpoolDir=/var/lib/slurmd
SlurmctldLogFile=/var/log/slurmctld.log
SlurmdLogFile=/var/log/slurmd.log
SlurmctldDebug=error
SlurmdDebug=error
SlurmdParameters=config_overrides
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1
MaxArraySize=100001
MaxJobCount=500000
NodeName={name} NodeAddr={address} CPUs={cpus} RealMemory={memory_mib}
PartitionName=main Nodes={name} Default=YES MaxTime=INFINITE
"""
_SBATCH = ("sbatch", "--quiet", "--output=/dev/null")


class Slurm:
    def __init__(self, node: Node) -> None:
        self._node = node

    def run(self, *command: object) -> str:
        """The output of a command, such as `squeue`, which must succeed."""
        return str(self._node.run(*command))

    def timed(self, *command: object, stdin: str = "") -> float:
        """The seconds that a command takes, without those of entering the namespaces."""
        script = 'began=$EPOCHREALTIME; "$@" > /dev/null && echo $began $EPOCHREALTIME'
        began, ended = self._node.run("bash", "-c", script, "-", *command, input=stdin).split()
        return float(ended) - float(began)

    def submit(self, jobs: Sequence[Sequence[str]], at_once: int = 4) -> float:
        """Run one `sbatch` of `true` for each job's options. Return the seconds that all took."""
        lines = "".join(shlex.join((*options, "--wrap=true")) + "\n" for options in jobs)
        return self.timed("xargs", "--max-lines=1", f"--max-procs={at_once}", *_SBATCH, stdin=lines)

    def run_array(self, tasks: int) -> float:
        """The seconds from submitting an array of `true` until its last task has left the queue."""
        # `sbatch --wait` would flatter vmq: it polls at intervals that grow to 32 s.
        script = '"$@" && while [ -n "$(squeue --noheader --format=%i)" ]; do sleep 0.1; done'
        array = (f"--array=1-{tasks}", "--wrap=true")
        return self.timed("sh", "-c", script, "-", *_SBATCH, *array)

    def fill(self) -> None:
        """Have one job, called `filler`, take the whole node for a day, so that all others wait."""
        whole = ("--job-name=filler", "--exclusive", "--mem=0", "--time=1-0")
        self.run(*_SBATCH, *whole, "--wrap=sleep 1d")
        wait_for(lambda: self.count("running"), "Slurm's node to be full")

    def count(self, state: str) -> int:
        return len(self.run("squeue", "--noheader", "--format=%i", f"--states={state}").split())


@contextmanager
def slurm_cluster(folder: Path, cpus: int = 64, memory_mib: int = 256 * 1024) -> Iterator[Slurm]:
    """An idle Slurm. All that it runs ends with the block, or with this process."""
    with network_lab(Path(folder), hypervisors=0) as lab:
        node = lab.control
        size = {"cpus": cpus, "memory_mib": memory_mib}
        settings = _SETTINGS.format(name=node.name, address=node.address, **size)
        # The node's /etc, /run and /var are its own.
        node.run("mkdir", "-p", "/etc/slurm", "/var/lib/slurmd")
        node.run("mkdir", "-p", "/run/munge", "/var/lib/munge", "/var/log/munge")
        # It uses no cgroups, but slurmd would fail in trying to detect their version.
        node.run("tee", "/etc/slurm/cgroup.conf", input="CgroupPlugin=cgroup/v1\n")
        node.run("tee", "/etc/slurm/slurm.conf", input=settings)
        node.run("mungekey", "--create", "--keyfile=/run/munge/key")
        node.run("munged", "--force", "--num-threads=10", "--key-file=/run/munge/key")
        with (node.folder / "slurm.log").open("w") as log:
            for daemon in ("slurmctld", "slurmd"):
                node.spawn(daemon, "-D", stdout=log, stderr=subprocess.STDOUT)
        slurm = Slurm(node)
        wait_for(lambda: slurm.run("sinfo", "--noheader", "--format=%t") == "idle\n", "slurmd")
        yield slurm
