"""A site's own code, named in the settings and called when something happens."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import entry_points
from typing import Self

from pydantic import Field, JsonValue, model_validator

from vmq.model.errors import VmqError
from vmq.model.units import format_span
from vmq.settings.loading import Interval, Section

_GROUP = "vmq.hooks"
_MAX_MESSAGE_LENGTH = 500


class HookFailed(VmqError):
    """A hook could not run, ran too long or reported a failure."""


class HookUnavailable(HookFailed):
    """The hook did not judge the request: it could not run, ran too long or asked to try later."""


class Hook(Section):
    """A command, or an entry point in the group `vmq.hooks`.

    A command reads the facts as JSON on its standard input, and finds the plain ones in variables
    such as `VMQ_HOOK_VM`. An entry point is called with them as a dictionary, in a process of its
    own so that the timeout can end it.
    """

    command: tuple[str, ...] = ()
    entry_point: str | None = None
    options: dict[str, JsonValue] = Field(default_factory=dict)
    timeout_s: Interval = Field(default=30.0, alias="timeout")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.command) == bool(self.entry_point):
            raise ValueError("a hook needs either a command or an entry_point")
        if self.entry_point and not entry_points(group=_GROUP, name=self.entry_point):
            raise ValueError(f"no installed package has {self.entry_point!r} in {_GROUP}")
        return self

    def run(self, facts: Mapping[str, object]) -> None:
        name = self.entry_point or self.command[0]
        variables = {
            f"VMQ_HOOK_{key.upper()}": str(value)
            for key, value in facts.items()
            if isinstance(value, str | int)
        }
        try:
            process = subprocess.Popen(
                self.command or (sys.executable, "-m", __name__, name),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=os.environ | variables,
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise HookUnavailable(f"hook {name} cannot run: {error.strerror}") from None
        with process:
            try:
                request = json.dumps({**facts, "options": self.options})
                output, _ = process.communicate(request, self.timeout_s)
            except subprocess.TimeoutExpired:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                limit = format_span(self.timeout_s)
                raise HookUnavailable(f"hook {name} took over {limit}") from None
        if process.returncode:
            last_line = output.strip().rpartition("\n")[2][:_MAX_MESSAGE_LENGTH]
            kind = HookUnavailable if process.returncode == os.EX_TEMPFAIL else HookFailed
            raise kind(f"hook {name} failed: {last_line or f'status {process.returncode}'}")


if __name__ == "__main__":
    entry_points(group=_GROUP)[sys.argv[1]].load()(json.load(sys.stdin))
