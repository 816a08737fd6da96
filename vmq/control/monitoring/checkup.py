"""The part of `vmq doctor` that needs the database: what is wrong, and how to fix it."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, select

from vmq import __version__
from vmq.control.core.broker import Broker
from vmq.control.core.loading import NOT_ENDED
from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.control.monitoring.failing_tasks import failing_tasks
from vmq.control.monitoring.nodes import check_nodes
from vmq.control.monitoring.store_checkup import check_store
from vmq.control.operations.guest_loss import CRASH
from vmq.control.planner_input import load
from vmq.control.planner_input.supply import bookable
from vmq.control.sso.checks import check_groups, check_provider
from vmq.messaging.orders import Action
from vmq.messaging.sentinel_checks import check_sentinels
from vmq.model.errors import Unreachable
from vmq.model.hosts import HostState
from vmq.model.operations import OperationKind, OperationState
from vmq.model.units import HOUR_S, MINUTE_S, format_span
from vmq.model.views.health import Finding, ok, problem, warning
from vmq.store import migrations, squashfs
from vmq.store.database import Database, DatabaseFull
from vmq.store.disk_images.programs import check_programs
from vmq.store.disk_space import check_disk
from vmq.store.durability import check_durability
from vmq.store.tables import Event, Host, Job, Operation

_MAX_SKEW_S = 30.0
"""A heartbeat that waited in the broker looks like a slow clock, so this is generous."""
_FULL_FRACTION = 0.95
_STUCK_S = 30 * MINUTE_S
_STUCK_FAILURES = 3
_RECENT_S = HOUR_S
_MAX_LISTED = 5
_MAKE_ROOM = "delete other files from that disk, or enlarge it; vmq then goes on by itself"


def checkup(plane: ControlPlane) -> list[Finding]:
    backlog, broker = check_broker(plane.broker)
    image_store = check_disk("image store", plane.settings.data_dir)
    try:
        plane.database.check_room()
    except DatabaseFull as error:
        # Nothing else is being recorded, so the other checks would blame the wrong parts.
        return [full_database(error), broker, image_store]
    # These may be slow, so no transaction waits for them.
    provider, durability = list(check_provider(plane)), check_durability(plane.database)
    broker_url = plane.settings.broker_url.get_secret_value()
    sentinels = check_sentinels(broker_url, confines_hosts=plane.settings.confine_hosts)
    with plane.read() as tx:
        if mismatch := _check_schema(tx.session.connection()):
            return [mismatch, broker]
    store = check_store(plane)
    with plane.read() as tx:
        hosts = tx.session.scalars(select(Host).order_by(Host.name)).all()
        up = [host for host in hosts if host.health is HostState.UP]
        return [
            _database(plane.database),
            *durability,
            broker,
            *sentinels,
            *_scheduler(tx, backlog),
            *check_nodes(tx),
            *_tasks(tx),
            *_hosts(hosts, len(up)),
            *([_clocks(up), _versions(up), _host_disks(tx, up), _strays(hosts)] if up else []),
            *_devices(up),
            *store,
            image_store,
            check_programs(),
            squashfs.check_program(),
            *_guests(tx),
            *_operations(tx),
            *provider,
            *check_groups(tx),
        ]


def check_broker(broker: Broker) -> tuple[int | None, Finding]:
    """Return the broker's backlog too, or None if the broker does not answer."""
    try:
        return broker.backlog(), ok("broker", "Redis answers")
    except Unreachable as error:
        return None, problem("broker", str(error), "start Redis, or correct broker_url")


def full_database(error: DatabaseFull) -> Finding:
    return problem("database", str(error), _MAKE_ROOM)


def _check_schema(connection: Connection) -> Finding | None:
    try:
        if migrations.is_usable(connection):
            return None
    except migrations.CodeTooOld:
        return problem("database", "it is from a newer vmq", "upgrade vmq on this node")
    remedy = "run this version of `vmq api` or `vmq control`, which migrates it"
    return problem("database", "its schema is another version's", remedy)


def _database(database: Database) -> Finding:
    if database.folder:
        return check_disk("database", database.folder, _MAKE_ROOM)
    return ok("database", f"{database.engine.name} answers")


def _scheduler(tx: Transaction, backlog: int | None) -> Iterator[Finding]:
    if tx.is_ticking:
        yield ok("scheduler", "beat and the control worker are ticking")
    else:
        ticked_at = tx.cluster.ticked_at
        since = f"for {format_span(tx.now - ticked_at)}" if ticked_at else "yet"
        silence = f"there has been no tick {since}"
        if backlog is None:
            yield problem("scheduler", silence, "fix the broker, which carries the ticks")
        elif backlog:
            text = f"{silence}, and messages for the control worker pile up"
            yield problem("scheduler", text, "start or restart `vmq control`, and read its log")
        else:
            text = f"{silence}, and none is on its way"
            yield problem("scheduler", text, "start `vmq beat`; if it runs, restart `vmq control`")
    if tx.cluster.recovering:
        text = "no job starts until every host has reported since the backup was restored"
        yield problem(
            "scheduler", text, "start each host's worker, or `vmq host fence` the dead hosts"
        )


def _tasks(tx: Transaction) -> Iterator[Finding]:
    failures = failing_tasks(tx)
    for failure in failures:
        age = format_span(tx.now - failure.first_failed_at)
        text = f"task {failure.task} has been failing for {age}: {failure.error}"
        yield problem("tasks", text, f"see the log of `vmq {failure.service}`")
    if not failures:
        yield ok("tasks", "no background task is failing")


def _hosts(hosts: Sequence[Host], up: int) -> Iterator[Finding]:
    if not hosts:
        yield problem("hosts", "the cluster has no hosts", "add one with `vmq host add NAME`")
    elif up == len(hosts):
        yield ok("hosts", f"{up} of {len(hosts)} are up")
    for health, make_finding, remedy in (
        (HostState.DOWN, problem, "restart `vmq worker` there; if it is dead, `vmq host fence` it"),
        (HostState.INCOMPATIBLE, problem, f"install vmq {__version__} there"),
        (HostState.NEW, warning, "start `vmq worker` there, or `vmq host remove` it"),
        (HostState.FENCED, warning, "power it on and start its worker, or `vmq host remove` it"),
    ):
        if affected := [_name_with(host, host.reason) for host in hosts if host.health is health]:
            yield make_finding("hosts", f"{health}: {_list_first(affected)}", remedy)
    reporting = (host for host in hosts if host.health is HostState.UP)
    if broken := [_name_with(host, host.problem) for host in reporting if host.problem]:
        remedy = "mend that on the host, which then takes jobs again by itself"
        yield problem("hosts", f"cannot start guests: {_list_first(broken)}", remedy)
    elif hosts and not any(host.state is HostState.UP for host in hosts):
        yield problem("hosts", "no host takes jobs", "bring one up, or `vmq host undrain` one")


def _clocks(hosts: Sequence[Host]) -> Finding:
    wrong = [
        _name_with(host, f"{format_span(abs(offset_s))} {'ahead' if offset_s > 0 else 'behind'}")
        for host in hosts
        if abs(offset_s := host.heartbeat.clock_offset_s) > _MAX_SKEW_S
    ]
    if wrong:
        remedy = "run an NTP client on each machine: timedatectl set-ntp true"
        return warning("clocks", f"not the control plane's time: {_list_first(wrong)}", remedy)
    return ok("clocks", f"the hosts' clocks are within {format_span(_MAX_SKEW_S)}")


def _versions(hosts: Sequence[Host]) -> Finding:
    if other := [_name_with(host, host.version) for host in hosts if host.version != __version__]:
        remedy = f"install vmq {__version__} there, and restart the worker; guests keep running"
        return warning("versions", f"not vmq {__version__}: {_list_first(other)}", remedy)
    return ok("versions", f"the hosts run vmq {__version__}")


def _host_disks(tx: Transaction, hosts: Sequence[Host]) -> Finding:
    loads = load.by_host(tx)
    full = [
        h.name
        for h in hosts
        if loads[h.name].size.disk_mib >= _FULL_FRACTION * bookable(h).disk_mib
    ]
    if full:
        remedy = "`vmq destroy` the stopped and ended jobs that keep disks there, or add disk"
        return warning(
            "host disks", f"{_FULL_FRACTION:.0%} or more is booked: {_list_first(full)}", remedy
        )
    return ok("host disks", "each has room to book")


def _strays(hosts: Sequence[Host]) -> Finding:
    if strays := [f"{vm} on {host.name}" for host in hosts for vm in host.strays]:
        text = f"VMs that vmq made but does not expect, and leaves alone: {_list_first(strays)}"
        remedy = "save what you need, then remove each one's domain and its folder in state_dir"
        return warning("strays", text, remedy)
    return ok("strays", "there are none")


def _devices(hosts: Sequence[Host]) -> Iterator[Finding]:
    devices = [(host, device) for host in hosts for device in host.capabilities.devices]
    if bad := [
        f"{each.kind} {each.address} of {host.name}" for host, each in devices if each.problem
    ]:
        yield warning("devices", f"set aside: {_list_first(bad)}", "see `vmq host show` for why")
    elif devices:
        yield ok("devices", f"all {len(devices)} can be passed through")


def _guests(tx: Transaction) -> Iterator[Finding]:
    paused = select(Job).where(NOT_ENDED, Job.pause_reason.is_not(None)).order_by(Job.id)
    frozen = [f"job {job.name} ({job.pause_reason})" for job in tx.session.scalars(paused)]
    if frozen:
        yield problem("guests", _list_first(frozen), "remove the cause on the host")
    recent = select(Event.message).where(Event.at > tx.now - _RECENT_S, Event.kind == CRASH)
    crashes = tx.session.scalars(recent.order_by(Event.at.desc(), Event.id.desc())).all()
    if crashes:
        text = f"in the last {format_span(_RECENT_S)}: {_list_first(crashes)}"
        yield warning("guests", text, "see `vmq logs JOB --console`, and libvirt's log on the host")
    if not (frozen or crashes):
        yield ok("guests", "no host has paused one, and none has crashed lately")


def _operations(tx: Transaction) -> Iterator[Finding]:
    """A sweep is left out, since it waits for a fenced host for as long as that takes."""
    # A guest that is slow to shut down is asked again, which is not a failure.
    fails = (Operation.failures >= _STUCK_FAILURES) & (Operation.action != Action.SHUTDOWN)
    query = select(Operation).where(
        Operation.state == OperationState.PENDING,
        Operation.kind != OperationKind.SWEEP,
        (Operation.created_at < tx.now - _STUCK_S) | fails,
    )
    stuck = tx.session.scalars(query.order_by(Operation.id).limit(_MAX_LISTED + 1)).all()
    for operation in stuck[:_MAX_LISTED]:
        vm, host, failures = operation.vm, operation.host, operation.failures
        what = f"the {operation.kind.replace('_', ' ')} of {vm.name} on {host}"
        age = format_span(tx.now - operation.created_at)
        how = f"has failed {failures} times in {age}" if failures else f"has taken {age} so far"
        remedy = f"see `vmq events {vm.job_id}`, and operation {operation.id} in the log of {host}"
        yield problem("operations", f"{what} {how}", remedy)
    if len(stuck) > _MAX_LISTED:
        yield problem("operations", "more are stuck", "fix those above, and look again")
    elif not stuck:
        yield ok("operations", "none is stuck")


def _name_with(host: Host, detail: str | None) -> str:
    return f"{host.name} ({detail})" if detail else host.name


def _list_first(things: Sequence[str]) -> str:
    more = len(things) - _MAX_LISTED
    return ", ".join(things[:_MAX_LISTED]) + (f" and {more} more" if more > 0 else "")
