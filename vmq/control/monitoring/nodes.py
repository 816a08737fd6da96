"""Which processes of the control plane are alive, and which one of each service leads.

The writers' lock settles who leads, so there is no election. A leader that has only been slow may
still be in a task when another takes over; every exclusive task must be safe then.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import delete, select

from vmq.control.core.transaction import Transaction
from vmq.messaging.processes import SILENT_AFTER_S, Process
from vmq.model.errors import NotFound, Refused
from vmq.model.units import DAY_S, format_span, to_datetime
from vmq.model.views.health import Finding, ok, warning
from vmq.model.views.nodes import NodeProcessView
from vmq.store.tables import NodeProcess

_ALL = select(NodeProcess).order_by(NodeProcess.node, NodeProcess.service, NodeProcess.pid)
_KEEP_SILENT_S = DAY_S
_MAX_SKEW_S = 2.0


@dataclass(frozen=True)
class Standing:
    """A process's place among those of its service."""

    leads: bool = True
    alive: int = 1
    """How many there are, itself included."""


def note_alive(tx: Transaction, process: Process, *, may_lead: bool = False) -> Standing:
    _ = tx.cluster  # which refuses a process that is too old
    own, others = None, []
    for row in tx.session.scalars(_ALL):
        if (row.node, row.service, row.pid) == (process.node, process.service, process.pid):
            own = row
        elif _is_obsolete(tx, row, process):
            tx.session.delete(row)
        else:
            others.append(row)
    if own is None:
        own = NodeProcess(node=process.node, service=process.service, pid=process.pid)
        tx.session.add(own)
    own.version, own.schema, own.started_at = process.version, process.schema, process.started_at
    own.seen_at = tx.now
    # Their rows were written before this transaction took the lock, so none should be later.
    own.clock_behind_s = max([0.0, *(row.seen_at - tx.now for row in others)])

    peers = [row for row in others if row.service == process.service]
    alive = [row for row in peers if not _is_silent(tx, row)]
    own.leads = may_lead and not any(row.leads for row in alive)
    for row in peers if own.leads else ():
        row.leads = False
    return Standing(own.leads, 1 + len(alive))


def note_stopped(tx: Transaction, process: Process) -> None:
    key = {"node": process.node, "service": process.service, "pid": process.pid}
    tx.session.execute(delete(NodeProcess).filter_by(**key))


def forget(tx: Transaction, node: str) -> None:
    """Drop the silent processes of a machine that is gone for good."""
    rows = tx.session.scalars(_ALL.filter_by(node=node)).all()
    if not rows:
        raise NotFound(f"there is no control node {node[:80]!r}; see `vmq node list`")
    if not (silent := [row for row in rows if _is_silent(tx, row)]):
        raise Refused(f"no process on {node} is silent; one that is stopped leaves by itself")
    for row in silent:
        tx.session.delete(row)


def list_processes(tx: Transaction) -> list[NodeProcessView]:
    return [
        NodeProcessView(
            node=row.node,
            service=row.service,
            pid=row.pid,
            version=row.version,
            schema_revision=row.schema,
            is_silent=_is_silent(tx, row),
            leads=row.leads and not _is_silent(tx, row),
            started_at=to_datetime(row.started_at),
            seen_at=to_datetime(row.seen_at),
        )
        for row in tx.session.scalars(_ALL)
    ]


def check_nodes(tx: Transaction) -> Iterator[Finding]:
    rows = tx.session.scalars(_ALL).all()
    alive = [row for row in rows if not _is_silent(tx, row)]
    warnings = [*_check_silence(tx, rows), *_check_versions(alive), *_check_clocks(alive)]
    yield from warnings
    if alive and not warnings:
        nodes = ", ".join(sorted({row.node for row in alive}))
        yield ok("nodes", f"vmq {alive[0].version} runs on {nodes}")


def _check_silence(tx: Transaction, rows: Sequence[NodeProcess]) -> Iterator[Finding]:
    if silent := [
        f"{row.service} on {row.node} (for {format_span(abs(tx.now - row.seen_at))})"
        for row in rows
        if _is_silent(tx, row)
    ]:
        remedy = "start each again; if its machine is gone for good, `vmq node forget` it"
        yield warning("nodes", f"silent: {', '.join(silent)}", remedy)


def _check_versions(alive: Sequence[NodeProcess]) -> Iterator[Finding]:
    schemas = {row.schema for row in alive if row.schema}
    if len({row.version for row in alive}) > 1 or len(schemas) > 1:
        remedy = "finish the upgrade; `vmq node list` shows what each runs"
        yield warning("nodes", "they run different versions of vmq", remedy)


def _check_clocks(alive: Sequence[NodeProcess]) -> Iterator[Finding]:
    """Beat's row is written by a control worker, and so says nothing of its own clock."""
    behind = {
        row.node: f"{row.node} (by at least {format_span(row.clock_behind_s)})"
        for row in alive
        if row.schema and row.clock_behind_s > _MAX_SKEW_S
    }
    if behind:
        text = f"clocks that are behind another node's: {', '.join(behind.values())}"
        yield warning("nodes", text, "run an NTP client on each: timedatectl set-ntp true")


def _is_silent(tx: Transaction, row: NodeProcess) -> bool:
    """With `abs`, a dead process whose clock was far ahead does not go on leading."""
    return abs(tx.now - row.seen_at) > SILENT_AFTER_S


def _is_obsolete(tx: Transaction, row: NodeProcess, process: Process) -> bool:
    """Whether the row is of a process that died long ago, or that `process` has replaced."""
    if abs(tx.now - row.seen_at) > _KEEP_SILENT_S:
        return True
    # With SQLite there is one machine, though it may have been given another name.
    is_same_node = row.node == process.node or tx.session.get_bind().dialect.name == "sqlite"
    is_successor = row.service == process.service and not process.started_at < row.seen_at < tx.now
    return is_same_node and is_successor and _is_silent(tx, row)
