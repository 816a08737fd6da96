"""The names of queues and tasks."""

CONTROL_QUEUE = "control"
REPORTS_QUEUE = "reports"

TICK_TASK = "vmq.tick"
PLACE_TASK = "vmq.place"
REPORTS_TASK = "vmq.apply_reports"
"""Takes one argument: a sealed list of reports."""
ALIVE_TASK = "vmq.note_alive"
"""From beat, which has no database. Takes one argument: its `Process` as JSON."""
STOPPED_TASK = "vmq.note_stopped"
"""The same, when it ends."""
RESYNC_TASK = "vmq.roll_call"
"""For a host. Takes one argument: a sealed `Resync`."""
DISCARD_TASK = "vmq.discard_templates"
"""For a host. Takes one argument: a sealed `Discard`."""
_STEP_PREFIX = "vmq.step."


def host_queue(host: str) -> str:
    return f"host.{host}"


def step_task(step: str) -> str:
    """A step's task takes one argument: the sealed order."""
    return _STEP_PREFIX + step


def step_of(task: str) -> str:
    return task.removeprefix(_STEP_PREFIX)
