"""Adding, changing, removing and showing zones."""

from dataclasses import replace

from sqlalchemy import select

from vmq.control.core.plane import ControlPlane
from vmq.control.core.transaction import Transaction
from vmq.federation import mirror
from vmq.federation.link import Link
from vmq.model.errors import Invalid, NotFound, Refused
from vmq.model.jobs import ANY_ZONE
from vmq.model.names import check_name
from vmq.model.states import State
from vmq.model.units import optional_time, to_datetime
from vmq.model.views.zones import Summary, ZoneChange, ZoneState, ZoneView
from vmq.store.tables import Zone


def find(tx: Transaction, name: str) -> Zone:
    zone = tx.session.scalar(select(Zone).filter_by(name=name))
    if zone is None:
        raise NotFound(f"there is no zone {name!r}; see `vmq zone list`")
    return zone


def list_zones(tx: Transaction) -> list[ZoneView]:
    return [_view(tx, zone) for zone in tx.session.scalars(select(Zone).order_by(Zone.name))]


def add(plane: ControlPlane, actor: str, name: str, given: ZoneChange) -> ZoneView:
    """The zone must answer, since only it can say which cluster it is."""
    if check_name("zone", name) == ANY_ZONE:
        raise Invalid(f"`--zone {ANY_ZONE}` means the best zone; pick another name")
    if given.url is None or given.token is None:
        raise Invalid(f"zone {name} needs a URL and a token")
    link = Link(
        name=name,
        cluster_id="",
        url=given.url,
        token=given.token,
        ca_file=given.ca_file,
        timeout_s=plane.settings.zones.timeout_s,
    )
    summary = _probe(plane, link)
    with plane.write(actor) as tx:
        same_zone = (Zone.name == name) | (Zone.cluster_id == summary.cluster_id)
        if other := tx.session.scalar(select(Zone).where(same_zone)):
            raise Refused(
                f"there is a zone {other.name} at {other.url} already; see `vmq zone set`"
            )
        zone = Zone(cluster_id=summary.cluster_id, name=name, weight_offset=0.0, weight_scale=1.0)
        zone.online, zone.poll_at = True, tx.now
        _apply(zone, given)
        note_success(tx, zone, summary)
        tx.session.add(zone)
        tx.record("zone", f"zone {name} was added")
        return _view(tx, zone)


def change(plane: ControlPlane, actor: str, name: str, given: ZoneChange) -> ZoneView:
    with plane.read() as tx:
        link = Link.to(tx, find(tx, name))
    changed = replace(
        link,
        url=given.url or link.url,
        token=given.token or link.token,
        ca_file=given.ca_file or link.ca_file,
    )
    summary = None if changed == link else _probe(plane, changed)
    with plane.write(actor) as tx:
        zone = find(tx, name)
        if summary is not None:
            _check_is_same(tx, zone, summary)
            note_success(tx, zone, summary)
        _apply(zone, given)
        tx.record("zone", f"zone {name} was changed")
        return _view(tx, zone)


def remove(tx: Transaction, zone: Zone, *, force: bool) -> None:
    delegations = mirror.open_delegations(tx, zone.cluster_id)
    if delegations and not force:
        raise Refused(
            f"zone {zone.name} has {len(delegations)} of this cluster's jobs; destroy them, "
            "or give them up with --force"
        )
    for delegation in delegations:
        reason = f"zone {zone.name} was removed, and the job may still run there"
        mirror.close(tx, delegation, State.FAILED, reason)
    tx.session.delete(zone)
    tx.record("zone", f"zone {zone.name} was removed")


def note_success(tx: Transaction, zone: Zone, summary: Summary) -> None:
    zone.failures, zone.seen_at, zone.summary = 0, tx.now, summary
    if not zone.online:
        zone.online = True
        tx.record("zone", f"zone {zone.name} is online")


def note_failure(tx: Transaction, zone: Zone, error: str) -> None:
    zone.failures, zone.last_error, zone.last_error_at = zone.failures + 1, error, tx.now
    if zone.online and zone.failures >= tx.settings.zones.offline_after:
        zone.online = False
        tx.record("zone", f"zone {zone.name} is offline: {error}")
        for delegation in mirror.open_delegations(tx, zone.cluster_id):
            mirror.mark_unknown(tx, delegation)


def _probe(plane: ControlPlane, link: Link) -> Summary:
    with plane.read() as tx:
        own_id = tx.cluster.id
    with link.client() as client:
        summary = client.zones.summary(via=(own_id,))
    if own_id == summary.cluster_id or own_id in summary.below:
        how = "is this cluster" if own_id == summary.cluster_id else "has this cluster as a zone"
        raise Refused(f"zone {link.name} would make a loop: {link.url} {how}")
    return summary


def _check_is_same(tx: Transaction, zone: Zone, summary: Summary) -> None:
    if summary.cluster_id != zone.cluster_id:
        raise Refused(f"that is another cluster than zone {zone.name}; add it as a new zone")
    # Idempotency keys belong to a user, so under another a job could be handed over twice.
    if summary.user != zone.summary.user and mirror.open_delegations(tx, zone.cluster_id):
        raise Refused(
            f"zone {zone.name} has jobs of its user {zone.summary.user}; give a token of that "
            "user, or wait for them to end"
        )


def _apply(zone: Zone, given: ZoneChange) -> None:
    for name, value in vars(given).items():
        if value is not None:
            setattr(zone, name, value)


def _view(tx: Transaction, zone: Zone) -> ZoneView:
    return ZoneView(
        name=zone.name,
        url=zone.url,
        cluster_id=zone.cluster_id,
        state=ZoneState.ONLINE if zone.online else ZoneState.OFFLINE,
        weight_offset=zone.weight_offset,
        weight_scale=zone.weight_scale,
        failures=zone.failures,
        last_error=zone.last_error,
        last_error_at=optional_time(zone.last_error_at),
        seen_at=to_datetime(zone.seen_at),
        jobs=len(mirror.open_delegations(tx, zone.cluster_id)),
        summary=zone.summary if zone.online else None,
    )
