"""Makes Maui notice that a running job has lost its last VMs.

Maui compares a job's task list with the one that it holds only up to the new list's end. So it
misses a list that is merely cut short, and keeps the room of the VMs that have ended.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from vmq.wiki.names import JobLabel
from vmq.wiki.records import JobRecord, JobState

_ACTIVE = (JobState.STARTING, JobState.RUNNING)


class TaskLists:
    """The list that Maui holds for each active job, as far as this run of the bridge knows."""

    def __init__(self) -> None:
        self._held: dict[JobLabel, tuple[str, ...]] = {}

    def note_start(self, job: JobLabel, hosts: tuple[str, ...]) -> None:
        self._held[job] = hosts

    def poll(self, records: Iterable[JobRecord]) -> Iterator[JobRecord]:
        """Pass on the records of one of Maui's polls, with a change wherever it would miss one."""
        held, self._held = self._held, {}
        for record in records:
            if record.state not in _ACTIVE:
                yield record
                continue
            sent = _reordered(record) if _may_be_missed(record, held.get(record.label)) else record
            self._held[record.label] = sent.hosts
            yield sent


def _may_be_missed(record: JobRecord, held: tuple[str, ...] | None) -> bool:
    if held is None:
        return bool(record.freed_hosts)
    return record.hosts != held and record.hosts == held[: len(record.hosts)]


def _reordered(record: JobRecord) -> JobRecord:
    """Begin the list with another host, so that Maui rebuilds it now and again at the next poll.

    If the remaining VMs share a host, that takes the task of an ended one. If all did, nothing can.
    """
    hosts = record.hosts
    for index, host in enumerate(hosts):
        if host != hosts[0]:
            return replace(record, hosts=hosts[index:] + hosts[:index])
    for host in record.freed_hosts:
        if host not in hosts:
            return replace(record, hosts=(host, *hosts), vms=record.vms + 1)
    return record
