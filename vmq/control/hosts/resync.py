"""Learns what the hosts really have, after a restore.

Orders of the lost database may still be in a queue or under way. In the first round each host
refuses those that have not begun, and lets the rest end. Only then does nothing move between hosts
any more, so only the answers to the second round are consistent with each other.
"""

from msgspec.structs import replace

from vmq.control.core.transaction import Transaction
from vmq.messaging.orders import Resync
from vmq.messaging.reports import Heartbeat
from vmq.model.hosts import HostState
from vmq.store.tables import Host

ROUNDS = 2


def request(tx: Transaction, host: Host) -> None:
    tx.effects.resyncs.append((host.name, _current(tx), host.signing_key))


def note_heartbeat(tx: Transaction, host: Host, beat: Heartbeat) -> None:
    if beat.answers == _current(tx):
        host.heartbeat.answered_round = tx.cluster.resync_round
    if host.heartbeat.answered_round:
        host.heartbeat.answer = _with_known_hardware(beat, host.heartbeat.answer)
    if is_awaited(tx, host):
        request(tx, host)


def is_awaited(tx: Transaction, host: Host) -> bool:
    has_answered = host.heartbeat.answered_round == tx.cluster.resync_round
    return not has_answered and host.health is not HostState.FENCED


def _with_known_hardware(beat: Heartbeat, earlier: Heartbeat | None) -> Heartbeat:
    """A worker that has restarted since it answered leaves out its VMs' hardware again."""
    known = {each.vm: each.hardware for each in earlier.vms} if earlier else {}
    vms = (replace(each, hardware=each.hardware or known.get(each.vm)) for each in beat.vms)
    return replace(beat, vms=tuple(vms))


def _current(tx: Transaction) -> Resync:
    return Resync(tx.cluster.epoch, tx.cluster.resync_round)
