"""The one door through which hosts change anything: a sealed list of reports."""

import logging

from vmq.control.hosts.health import set_health
from vmq.control.hosts.heartbeats import apply_heartbeat
from vmq.control.operations.outcomes import apply_outcome, apply_progress, apply_sighting
from vmq.control.transaction import Transaction
from vmq.messaging.envelopes import PROTOCOL, BadMessage, Envelope, read_envelope, read_reports
from vmq.messaging.reports import SERIAL_BITS, Change, Heartbeat, Outcome, Progress
from vmq.model.hosts import HostState
from vmq.store.tables import Host

log = logging.getLogger(__name__)


def apply_reports(tx: Transaction, message: str) -> None:
    try:
        envelope = read_envelope(message)
        host = _sender(tx, envelope)
        if envelope.protocol != PROTOCOL:
            reason = f"its worker is vmq {envelope.version}; install the control plane's version"
            host.version = envelope.version
            set_health(tx, host, HostState.INCOMPATIBLE, reason)
            return
        reports = read_reports(envelope)
    except BadMessage as error:
        log.warning("dropped a report: %s", error)
        return
    for report in reports:
        match report:
            case Heartbeat():
                apply_heartbeat(tx, host, report, envelope.version)
            case Outcome():
                apply_outcome(tx, host, report)
            case Progress():
                apply_progress(tx, host, report)
            case Change() if not tx.cluster.recovering:
                # The first heartbeat of a host that has rebooted may have been lost.
                restarted = report.serial >> SERIAL_BITS > host.incarnation
                apply_sighting(tx, host, report.serial, report.sighting, restarted=restarted)


def _sender(tx: Transaction, envelope: Envelope) -> Host:
    host = tx.session.get(Host, envelope.host)
    if host is None or not envelope.is_signed_with(host.signing_key):
        raise BadMessage(f"it is not signed with the key of a host {envelope.host[:50]!r}")
    return host
