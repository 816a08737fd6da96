"""A SeaweedFS of the test's own, which speaks S3 on loopback.

with closing(SeaweedFs(tmp_path)) as store:
    with local_cluster(home, control={"s3": store.settings()}) as cluster: ...
"""

import json
import os
import secrets
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.lab.ports import free_port
from tests.lab.process import Process

BUCKET = "vmq"
_INSTALLED = Path(__file__).parents[2] / ".cache/seaweedfs/bin"
_SERVERS = ("master", "volume", "filer", "s3")


class SeaweedFs(Process):
    """It keeps its ports and its objects through a restart.

    In a network namespace, give the `address` of the S3 port, and as `launcher` the start of a
    command that enters the namespace. The other ports are always on loopback.
    """

    def __init__(self, folder: Path, address="127.0.0.1", launcher=()):
        program = shutil.which("weed", path=f"{_INSTALLED}:{os.environ['PATH']}")
        assert program, "SeaweedFS is missing; run scripts/install-seaweedfs.sh"
        folder = folder / "seaweedfs"
        folder.mkdir(parents=True)
        self._key, self._prefixes = ("vmq", secrets.token_hex(20)), count()
        credentials = [{"accessKey": self._key[0], "secretKey": self._key[1]}]
        identity = {"name": "vmq", "credentials": credentials, "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        ports = set()
        while len(ports) < 2 * len(_SERVERS):
            ports.add(free_port())
        options = {f"{name}.port{end}": ports.pop() for name in _SERVERS for end in ("", ".grpc")}
        self.port = options["s3.port"]
        self.url = f"http://{address}:{self.port}"
        options |= {
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 100,
            "volume.minFreeSpace": "64MiB",
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.ip.bind": address,
            "s3.config": folder / "s3.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        self.client = boto3.session.Session(*self._key, region_name="us-east-1").client(
            "s3",
            endpoint_url=self.url,
            config=Config(
                retries={"total_max_attempts": 1},
                read_timeout=5,
                proxies={},
                defaults_mode="legacy",
            ),
        )
        flags = (f"-{name}={value}" for name, value in options.items())
        command = (*launcher, "env", "-C", folder, program, "server", *flags)
        environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}
        environment["WEED_MASTER_VOLUME_GROWTH_COPY_1"] = "1"  # volumes at a time, and not seven
        super().__init__(command, folder / "seaweedfs.log", env=environment)

    def start(self):
        super().start()
        self.wait_until(self._takes_objects, "SeaweedFS")

    def close(self):
        self.client.close()
        self.kill()

    def settings(self, **more):
        """The table `[s3]` for a cluster. Each call gives a new prefix, and so an empty store."""
        return {
            "endpoint_url": self.url,
            "bucket": BUCKET,
            "prefix": f"cluster{next(self._prefixes)}",
            "access_key_id": self._key[0],
            "secret_access_key": self._key[1],
        } | more

    def keys(self, settings):
        """Those of all objects of the cluster with these `settings()`, without its prefix."""
        prefix = f"{settings['prefix']}/"
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix=prefix)
        found = (each["Key"] for page in pages for each in page.get("Contents", ()))
        return sorted(key.removeprefix(prefix) for key in found)

    def _takes_objects(self):
        assert self.popen.poll() is None, self.log.read_text()
        with suppress(BotoCoreError, ClientError):
            with suppress(ClientError):  # it exists already
                self.client.create_bucket(Bucket=BUCKET)
            return self.client.put_object(Bucket=BUCKET, Key="ready", Body=b"yes")
