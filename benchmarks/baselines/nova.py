"""Nova's placement rate, measured in an environment of its own."""

import json
import os
import subprocess
import venv
from pathlib import Path

from benchmarks._workloads import cloud_trace

RELEASE = "nova==34.0.0"
HOST_SIZE = (56, 160 * 1024)
_VMS = 20
_HERE = Path(__file__).parent


def nova_placements_per_s(hosts: int = 1000) -> float:
    """NOVA_PYTHON may name a Python that has Nova. If not, one is made under `build/`."""
    sizes = [(r.job.size.cpus, r.job.size.memory_mib) for r in cloud_trace(_VMS).requests]
    setup = json.dumps({"hosts": hosts, "host_size": HOST_SIZE, "vm_sizes": sizes})
    python = os.environ.get("NOVA_PYTHON") or _installed()
    command = (python, "-I", "-W", "ignore", _HERE / "nova_loop.py", setup)
    environment = os.environ | {"OS_NOVA_DISABLE_EVENTLET_PATCHING": "1"}
    return float(subprocess.check_output(command, env=environment).split()[-1])


def _installed() -> Path:
    folder = _HERE.parents[1] / "build" / "nova"
    python = folder / "bin" / "python"
    if not (folder / "bin" / "nova-manage").exists():
        print(f"installing {RELEASE} in {folder}", flush=True)
        venv.create(folder, with_pip=True)
        subprocess.run((python, "-m", "pip", "install", "--quiet", RELEASE), check=True)
    return python
