"""Applies hosts' signed reports, which are the only way for a host to change the state table."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from vmq.control.core.loading import jobs_by_operation
from vmq.control.core.transaction import Transaction
from vmq.control.hosts.devices import set_aside
from vmq.control.hosts.health import set_health, set_problem
from vmq.control.hosts.heartbeats import apply_heartbeat
from vmq.control.operations.outcomes import apply_observed_state, apply_outcome, apply_progress
from vmq.messaging.envelopes import PROTOCOL, BadMessage, Envelope, read_envelope, read_reports
from vmq.messaging.reports import SERIAL_BITS, Change, Heartbeat, Outcome, Progress, Report
from vmq.model.hosts import HostState
from vmq.store.tables import Host

log = logging.getLogger(__name__)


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
    # While these rows are referenced, applying the outcomes needs no further query.
    answered = {report.operation for _, report in received if isinstance(report, Outcome)}
    _loaded = jobs_by_operation(tx.session, answered)
    for envelope, report in received:
        host = hosts[envelope.host]
        match report:
            case Heartbeat():
                apply_heartbeat(tx, host, report, envelope.version)
            case Outcome():
                _note_problem(tx, host, report)
                apply_outcome(tx, host, report)
            case Progress():
                apply_progress(tx, host, report)
            case Change() if not tx.cluster.recovering:
                # The first heartbeat of a host that has rebooted may have been lost.
                restarted = report.serial >> SERIAL_BITS > host.incarnation
                apply_observed_state(tx, host, report.serial, report.observed, restarted=restarted)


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
