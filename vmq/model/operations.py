"""The kinds of operation, and how one can end."""

from enum import StrEnum


class OperationKind(StrEnum):
    PREFETCH = "prefetch"
    START = "start"
    RESUME = "resume"
    SUSPEND = "suspend"
    SHUTDOWN = "shutdown"
    DESTROY = "destroy"
    CLEAN_UP = "clean_up"
    """Clean up after a guest that went down or could not start."""
    SWEEP = "sweep"
    """Remove a stale copy from a host that was fenced."""
    REBOOT = "reboot"
    RESET = "reset"
    PAUSE = "pause"
    UNPAUSE = "unpause"
    MIGRATE = "migrate"
    MOVE = "move"
    """Take the files of a VM that is not in memory to another host."""
    SAVE_IMAGE = "save_image"
    MONITOR = "monitor"
    CHANGE_CDROM = "change_cdrom"
    OPEN_DISPLAY = "open_display"
    OPEN_TUNNEL = "open_tunnel"
    SNAPSHOT = "snapshot"
    REMOVE_SNAPSHOT = "remove_snapshot"
    RESTORE = "restore"
    """Go back to a snapshot."""
    REBUILD = "rebuild"


class OperationState(StrEnum):
    PENDING = "pending"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    SUPERSEDED = "superseded"


class Verb(StrEnum):
    """What can be asked of a whole job, without arguments."""

    PAUSE = "pause"
    UNPAUSE = "unpause"
    SUSPEND = "suspend"
    RESUME = "resume"
    REBOOT = "reboot"
    RESET = "reset"
    SHUTDOWN = "shutdown"
    START = "start"
    DESTROY = "destroy"
    HOLD = "hold"
    RELEASE = "release"
    RETRY = "retry"


JobAction = Verb | OperationKind
"""A verb, or a kind of operation that takes no arguments and so needs no verb of its own."""
