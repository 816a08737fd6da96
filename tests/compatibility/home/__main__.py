"""Runs `vmq up`, and keeps what it leaves in its home. Run it once for each release:

    python -m tests.compatibility.home

Disks and saved memory name the machine that made them, so the home is kept without any.
`test_upgrade.py` makes one that has them.
"""

import sys
import tempfile
from pathlib import Path

from tests.compatibility.home.snapshots import HOMES, IMAGE, save
from tests.lab.cluster import Cluster
from vmq import __version__

target = HOMES / __version__
if target.exists():
    sys.exit(f"{target} exists, and a release's home never changes; raise the version first")
with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder, "home")) as cluster:
    cluster.configure(control={"timing": {"history": "3650d"}}, worker={"labels": {"rack": "3"}})
    cluster.up(hosts=2, host_cpus=1, host_memory="256M")
    cluster.client.images.upload("notes", [IMAGE])
    cluster.vmq("host", "drain", "host2")
    cluster.vmq("submit", "--image", "tick", "--name", "ended", "--wait")
    cluster.wait_for_more_counts("ended")
    cluster.submit("queued", image="notes", memory_mib=64)
    cluster.vmq("down", "--destroy")
    save(cluster.home, target)
