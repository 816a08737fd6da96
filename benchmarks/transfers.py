"""A worker's peak memory when it moves files of 2 GiB, against the same with files of 8 MiB.

Each of the two is a fresh worker process on libvirt's test driver. It fetches an image, imports a
disk and a memory file, and exports them again, through a server that keeps nothing.
"""

import hashlib
import re
import tempfile
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import msgspec

from tests.fakes.orders import make_vm
from tests.integration.workers.lab import Broker, Host
from vmq.messaging.orders import Action, SentFile
from vmq.model.units import HOUR_S, MIB, format_size
from vmq.model.vms import ImageFormat, ImageRef

SMALL_MIB, LARGE_MIB = 8, 2048
MAX_RATIO = 1.1
_BLOCK = bytes(range(256)) * (MIB // 256)


def describe(name: str, size_mib: int) -> SentFile:
    digest = hashlib.sha256()
    for _ in range(size_mib):
        digest.update(_BLOCK)
    return SentFile(name, size_mib * MIB, digest.hexdigest())


class Handler(BaseHTTPRequestHandler):
    sizes_bytes: dict[str, int]
    """By the last part of a path."""

    def do_GET(self) -> None:
        size_bytes = self.sizes_bytes[self.path.rpartition("/")[2].partition("?")[0]]
        self._begin(size_bytes)
        self.wfile.writelines(_BLOCK for _ in range(size_bytes // MIB))

    def do_POST(self) -> None:
        """No upload goes straight to a store."""
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_error(404)

    def do_PUT(self) -> None:
        size_bytes, digest = int(self.headers["Content-Length"]), hashlib.sha256()
        for offset in range(0, size_bytes, MIB):
            digest.update(self.rfile.read(min(MIB, size_bytes - offset)))
        received = SentFile(self.path.rpartition("/")[2], size_bytes, digest.hexdigest())
        answer = msgspec.json.encode(received)
        self._begin(len(answer))
        self.wfile.write(answer)

    def log_message(self, *_: object) -> None:
        pass

    def _begin(self, size_bytes: int) -> None:
        self.send_response(200)
        self.send_header("Content-Length", str(size_bytes))
        self.end_headers()


def measure(folder: Path, broker: Broker, api_url: str, size_mib: int) -> float:
    """Return the worker's peak resident memory in MiB."""
    disk, memory = describe("disk0.qcow2", 1), describe("memory", size_mib)
    Handler.sizes_bytes = {
        disk.name: disk.size_bytes,
        memory.name: memory.size_bytes,
        memory.sha256: memory.size_bytes,
    }
    vm = make_vm(ImageRef(memory.sha256, ImageFormat.RAW, memory.size_bytes))
    name, driver = f"host{size_mib}", {"uri": "test:///default"}
    host = Host(folder, broker, api_url, name=name, state_dir=str(folder / name), libvirt=driver)
    try:
        host.await_registration()
        began = time.perf_counter()
        for action in (Action.IMPORT, Action.EXPORT):
            order = host.send(action, vm, files=(disk, memory))
            outcome = host.await_outcome(order, timeout_s=HOUR_S)
            if outcome.error:
                raise SystemExit(outcome.error)
        if outcome.result.files != (disk, memory):
            raise SystemExit("the files did not come back as they went")
        elapsed_s = time.perf_counter() - began
        status = Path(f"/proc/{host.popen.pid}/status").read_text()
    finally:
        host.kill()
    peak_mib = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024
    print(
        f"{format_size(size_mib)} twice down and once up: "
        f"{elapsed_s:.1f} s, peak memory {peak_mib:.1f} MiB"
    )
    return peak_mib


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Broker(Path(folder))) as broker,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        small, large = (measure(Path(folder), broker, url, size) for size in (SMALL_MIB, LARGE_MIB))
        server.shutdown()
    verdict = "met" if large / small <= MAX_RATIO else "MISSED"
    print(f"peak memory, large against small: {large / small:.2f} (at most {MAX_RATIO}: {verdict})")


if __name__ == "__main__":
    main()
