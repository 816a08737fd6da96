"""A command to run in a guest, and the streams through which it answers."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from vmq.model.errors import Invalid
from vmq.model.units import DAY_S, MINUTE_S

STDOUT, STDERR = "stdout", "stderr"
RESULTS = "results"
"""A gzipped tar of the paths in `Command.results`."""
STATUS = "status"
"""The line `started` once the guest has taken the command, and `exit N` when that has ended."""
STREAMS = (STDOUT, STDERR, RESULTS, STATUS)

WORK = "work"
"""The command runs in `/work`, and a folder that is sent in is a tar of a folder of this name."""

_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


@dataclass(frozen=True, kw_only=True)
class Command:
    argv: tuple[str, ...]
    env: dict[str, str] = field(default_factory=dict, repr=False)
    folder: str | None = None
    """The id of an uploaded folder, which becomes `/work`."""
    results: tuple[str, ...] = ()
    """Paths within `/work` to send back."""
    boot_timeout_s: float = 5 * MINUTE_S
    """How long the guest may run without taking the command, before the job fails."""
    stdin: bool = False
    """Whether it reads what a client gives to `commands.send_input`."""
    pty: bool = False
    """Whether it runs in a terminal, and so begins only once a client calls `commands.attach`."""

    @property
    def needs_client(self) -> bool:
        return self.stdin or self.pty

    def given(self) -> dict[str, object]:
        """Without the later fields that it does not use, which an older server would refuse."""
        return {name: v for name, v in vars(self).items() if v or name not in ("stdin", "pty")}

    def __post_init__(self) -> None:
        if not self.argv or not self.argv[0]:
            raise Invalid("the command is empty", field="command")
        if any("\0" in text for text in (*self.argv, *self.env.values(), *self.results)):
            raise Invalid("a command's arguments and variables cannot hold a null character")
        for name in self.env:
            if not _VARIABLE.fullmatch(name):
                raise Invalid(f"{name[:80]!r} cannot be the name of a variable", field="env")
        for result in map(PurePosixPath, self.results):
            if result.is_absolute() or ".." in result.parts:
                raise Invalid(
                    f"{result} is outside the command's folder; give a path within it",
                    field="results",
                )
        if not 1 <= self.boot_timeout_s <= DAY_S:
            raise Invalid("the boot timeout must be from a second to a day")
