"""The periodic tasks that zones add to the control plane's list."""

from vmq.control.runtime.periodic_runner import PeriodicTask
from vmq.control.runtime.periodic_tasks import if_there_are_zones
from vmq.federation import handover, polling

ZONE_TASKS = (
    PeriodicTask(
        "poll_zones", if_there_are_zones(polling.poll_due), thread="zone polls", exclusive=True
    ),
    PeriodicTask(
        "send_zone_requests",
        if_there_are_zones(handover.run_due),
        thread="zone requests",
        exclusive=True,
    ),
)
