"""The periodic tasks that zones add to the control plane's list."""

from vmq.control.runtime.periodic_runner import PeriodicTask
from vmq.federation import handover, polling

ZONE_TASKS = (
    PeriodicTask("poll_zones", polling.poll_due, thread="zone polls"),
    PeriodicTask("send_zone_requests", handover.run_due, thread="zone requests"),
)
