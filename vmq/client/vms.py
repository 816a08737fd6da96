"""Requests about one VM, which is given by its id, its name, or its job if that has one VM."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING

from vmq.client import waking
from vmq.client.connection import Routes, path
from vmq.client.retry import LONG_POLL_S
from vmq.model.views.jobs import Display, OperationView, VmOfJob, Waking
from vmq.model.views.output import Chunk
from vmq.model.vms import GuestPort

if TYPE_CHECKING:
    from vmq.client.sessions import Captured, Session
    from vmq.client.tunnels import Tunnel

_FOLLOW_S = 0.2
"""The least time between polls, since a zone or an older server answers them at once."""
_BOOT_TIMEOUT_S = 300.0


class Vms(Routes):
    def read(self, vm: str | int, *, stream: str = "console", offset: int = 0) -> Chunk:
        return self._read(vm, stream=stream, offset=offset)

    def _read(self, vm: str | int, **query: object) -> Chunk:
        response = self._api.request("GET", path("vms", vm, "logs"), query=query)
        return Chunk(
            vm=response.headers["Vmq-Vm"],
            data=response.content,
            length=int(response.headers["Vmq-Length"]),
            is_final=response.headers["Vmq-Final"] == "true",
        )

    def get(self, vm: str | int) -> VmOfJob:
        return self._api.get(VmOfJob, path("vms", vm))

    def logs(
        self, vm: str | int, *, follow: bool = False, stream: str = "console", offset: int = 0
    ) -> Iterator[bytes]:
        """Yield the output from the first boot. With `follow`, go on until the guest is down."""
        retrier = self._api.retrier
        wait = {"timeout_s": LONG_POLL_S, "max_timeout_s": self._api.max_wait_s} if follow else {}
        while True:
            next_poll = time.monotonic() + _FOLLOW_S
            chunk = retrier.read(partial(self._read, vm, stream=stream, offset=offset, **wait))
            vm = chunk.vm  # a name may pass to another job; the id stays with this VM
            if chunk.data:
                retrier.note_output()
                yield chunk.data
                offset += len(chunk.data)
            if offset >= chunk.length:
                if not follow or (chunk.is_final and not retrier.is_catching_up()):
                    return
                time.sleep(max(next_poll - time.monotonic(), 0))

    def migrate(self, vm: str | int, *, to: str | None = None) -> OperationView:
        """Move a guest live, or the files of one that is stopped or suspended."""
        return self._api.post(OperationView, path("vms", vm, "migrate"), {"to": to})

    def cancel_migration(self, vm: str | int) -> OperationView:
        return self._api.post(OperationView, path("vms", vm, "cancel-migration"))

    def monitor(self, vm: str | int, command: str) -> OperationView:
        """The answer is the operation's `result`."""
        return self._api.post(OperationView, path("vms", vm, "monitor"), {"command": command})

    def change_cdrom(self, vm: str | int, image: str | None) -> OperationView:
        """Put an image into the drive, or with None eject it."""
        return self._api.post(OperationView, path("vms", vm, "cdrom"), {"image": image})

    def open_display(self, vm: str | int) -> Display:
        """Set a new VNC password. The address is the operation's `result`."""
        return self._api.post(Display, path("vms", vm, "display"))

    def save_image(self, vm: str | int, name: str, *, clean: bool = True) -> OperationView:
        """The operation's `result` has a line for each thing that the image was not cleaned of."""
        body = {"name": name, "clean": clean}
        return self._api.post(OperationView, path("vms", vm, "save-image"), body)

    def wake(self, vm: str | int) -> Waking:
        """Queue a VM that was suspended for being idle. For one that runs, this counts as use."""
        return waking.wake(self._api, vm)

    def await_awake(
        self, vm: str | int, *, on_wake: Callable[[str], None] = lambda _: None
    ) -> VmOfJob:
        """Wake a VM with `suspend_idle_s` and wait for it. `on_wake` is told how long that takes.

        Any other VM is returned as it is, and so is one that a person suspended.
        """
        return waking.await_awake(self._api, vm, on_wake)

    def kept_awake(self, vm: str | int) -> AbstractContextManager[None]:
        """For a connection that does not pass through the cluster, and so is not seen by it."""
        return waking.kept_awake(self._api, self.get(vm))

    def tunnel(self, vm: str | int, door: GuestPort) -> AbstractContextManager["Tunnel"]:
        """Open the serial console, or port 22 of a guest on a user-mode network."""
        from vmq.client.tunnels import open_tunnel  # WebSockets would slow every command's start

        return open_tunnel(self._api, path("vms", vm, "tunnel", door))

    def session(
        self,
        vm: str | int,
        *,
        timeout_s: float = _BOOT_TIMEOUT_S,
        on_wait: Callable[[str], None] = lambda _: None,
        on_wake: Callable[[str], None] | None = None,
    ) -> AbstractContextManager["Session"]:
        """Connect to a guest as root, to run commands and to copy files.

        Wait for as long as it is in the queue or on the move, and then for `timeout_s`. One
        that was suspended for being idle is woken, which `on_wake` is told, or else `on_wait`.
        """
        from vmq.client.connecting import Connector  # SSH would slow every command's start

        connector = Connector(self._api, vm, timeout_s=timeout_s, on_wait=on_wait, on_wake=on_wake)
        return connector.session()

    def exec(self, vm: str | int, argv: Sequence[str], *, stdin: bytes = b"") -> "Captured":
        """Run one command in a session of its own, and gather its output."""
        with self.session(vm) as session:
            return session.capture(argv, stdin=[stdin])
