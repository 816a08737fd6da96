"""Applies hosts' signed reports, which are the only way for a host to change the state table."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from vmq.control.core.loading import jobs_by_operation
from vmq.control.core.transaction import Transaction
from vmq.control.hosts import expected
from vmq.control.hosts.devices import set_aside
from vmq.control.hosts.health import set_health, set_problem
from vmq.control.hosts.heartbeats import apply_heartbeat
from vmq.control.operations.outcomes import apply_observed_state, apply_outcome, apply_progress
from vmq.messaging.envelopes import PROTOCOL, BadMessage, Envelope, read_envelope, read_reports
from vmq.messaging.reports import SERIAL_BITS, Change, Heartbeat, Outcome, Progress, Report
from vmq.model.hosts import HostState
from vmq.store.tables import Host

log = logging.getLogger(__name__)

_Received = list[tuple[Envelope, Report]]


def apply_reports(tx: Transaction, *messages: str) -> None:
    envelopes = []
    for message in messages:
        with _dropping_bad():
            envelopes.append(read_envelope(message))
    hosts, received = tx.hosts(envelope.host for envelope in envelopes), []
    for envelope in envelopes:
        with _dropping_bad():
            reports = _open(tx, hosts.get(envelope.host), envelope)
            received += [(envelope, report) for report in reports]
    received = _without_stale_heartbeats(hosts, received)
    # While these rows are referenced, applying the outcomes needs no further query.
    answered = {report.operation for _, report in received if isinstance(report, Outcome)}
    _loaded = jobs_by_operation(tx.session, answered)
    tx.load_jobs_of({report.observed.vm for _, report in received if isinstance(report, Change)})
    compared = expected.compare_ahead(tx, _lone_heartbeats(received))
    for envelope, report in received:
        host = hosts[envelope.host]
        match report:
            case Heartbeat():
                apply_heartbeat(tx, host, report, envelope.version, compared.get(host.name))
            case Outcome():
                _note_problem(tx, host, report)
                apply_outcome(tx, host, report)
            case Progress():
                apply_progress(tx, host, report)
            case Change() if not tx.cluster.recovering:
                # The first heartbeat of a host that has rebooted may have been lost.
                restarted = report.serial >> SERIAL_BITS > host.incarnation
                apply_observed_state(tx, host, report.serial, report.observed, restarted=restarted)


def _without_stale_heartbeats(hosts: Mapping[str, Host], received: _Received) -> _Received:
    """A heartbeat says all that an earlier one did, so of a backlog only the last counts."""
    newest: dict[str, Heartbeat] = {}
    for envelope, report in received:
        last = newest.get(envelope.host) or hosts[envelope.host].heartbeat
        if isinstance(report, Heartbeat) and report.serial > last.serial:
            newest[envelope.host] = report
    return [
        (envelope, report)
        for envelope, report in received
        if not isinstance(report, Heartbeat) or report is newest.get(envelope.host)
    ]


def _lone_heartbeats(received: _Received) -> dict[str, Heartbeat]:
    """Those that can be compared ahead, since their hosts have no other report in the group."""
    counts = Counter(envelope.host for envelope, _ in received)
    return {
        envelope.host: report
        for envelope, report in received
        if isinstance(report, Heartbeat) and counts[envelope.host] == 1
    }


def _note_problem(tx: Transaction, host: Host, outcome: Outcome) -> None:
    """Ahead of the heartbeat, or the next pass would send the same job to the same host."""
    problem, failed = outcome.host_problem, outcome.result.set_aside
    if (problem or failed) and outcome.serial > host.heartbeat.serial:
        host.heartbeat.serial = outcome.serial  # an older heartbeat would deny the problem
        set_problem(tx, host, problem or host.problem)
        set_aside(tx, host, failed)


def _open(tx: Transaction, host: Host | None, envelope: Envelope) -> list[Report]:
    if host is None or not envelope.is_signed_with(host.signing_key):
        raise BadMessage(f"it is not signed with the key of a host {envelope.host[:50]!r}")
    if envelope.protocol == PROTOCOL:
        return read_reports(envelope)
    host.version = envelope.version
    reason = f"its worker is vmq {envelope.version}; install the control plane's version"
    set_health(tx, host, HostState.INCOMPATIBLE, reason)
    return []


@contextmanager
def _dropping_bad() -> Iterator[None]:
    try:
        yield
    except BadMessage as error:
        log.warning("dropped a report: %s", error)
