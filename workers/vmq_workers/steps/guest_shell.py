"""Talks to the shell of a template or a clone."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from vmq.model.errors import VmqError
from vmq.model.units import format_span
from vmq_workers.guest.warm import Request
from vmq_workers.steps.context import StepContext, Superseded
from vmq_workers.virt.hypervisor import GuestLines

_POLL_S = 0.2


class NoAnswer(VmqError):
    """The text follows "the guest"."""


class TimedOut(NoAnswer):
    """The guest still runs."""


class GuestShell:
    def __init__(self, ctx: StepContext, lines: GuestLines) -> None:
        self._ctx = ctx
        self._lines = lines

    def ask(self, request: Request, timeout_s: float) -> str:
        self._lines.send(str(request).encode())
        return self.await_answer(request.name, timeout_s)

    def await_answer(self, name: str, timeout_s: float) -> str:
        ctx, clock, prefix = self._ctx, self._ctx.host.ports.clock, f"vmq: {name}"
        deadline = clock.monotonic() + timeout_s
        while not (line := self._read_line()).startswith(prefix):
            ctx.check()
            if ctx.host.is_of_old_epoch(ctx.order):  # or a build would hold up the recovery
                raise Superseded
            if clock.monotonic() > deadline:
                raise TimedOut(f"did not answer within {format_span(timeout_s)}")
        return line.removeprefix(prefix).strip()

    def _read_line(self) -> str:
        try:
            return self._lines.read_line(_POLL_S).decode(errors="replace")
        except EOFError:
            raise NoAnswer("powered off or crashed") from None


@contextmanager
def connected(ctx: StepContext) -> Iterator[GuestShell]:
    with closing(ctx.hypervisor.open_shell(ctx.vm.id)) as lines:
        yield GuestShell(ctx, lines)
