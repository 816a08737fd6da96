"""All that the control worker does on each beat, the zones' part included."""

from vmq.control.runtime import tasks
from vmq.federation import handover, polling

ON_EACH_BEAT: tasks.Chores = (*tasks.ON_EACH_BEAT, polling.poll_due, handover.run_due)
