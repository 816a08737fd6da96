"""All that the control worker does on each beat, with the zones' part in tasks of their own."""

from vmq.control import tasks
from vmq.federation import handover, polling

ON_EACH_BEAT: tasks.Chores = {
    **tasks.ON_EACH_BEAT,
    "vmq.poll_zones": polling.poll_due,
    "vmq.hand_over_jobs": handover.run_due,
}
