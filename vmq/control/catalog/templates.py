"""Lists and removes templates, and keeps their rows in step with the hosts."""

from collections.abc import Collection

from sqlalchemy import Select, select

from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import templates
from vmq.control.operations import template_builds
from vmq.control.planner_input.demand import template_key
from vmq.messaging.orders import Discard
from vmq.model.errors import NotFound, Refused
from vmq.model.roles import Permission
from vmq.model.units import DAY_S, MIB, optional_time, to_datetime
from vmq.model.views.templates import TemplateView
from vmq.store.tables import Host, Template

_FAILURES_KEPT_S = DAY_S


def list_templates(tx: Transaction, caller: Caller) -> list[TemplateView]:
    order = (Template.project, Template.image, Template.key, Template.host)
    return [_view(each) for each in tx.session.scalars(_visible(caller).order_by(*order))]


def remove(tx: Transaction, caller: Caller, ref: str) -> None:
    """Its clones go on. The next job that needs it builds it again."""
    template = tx.session.scalar(_visible(caller).where(Template.id == ref))
    if template is None:
        raise NotFound(f"there is no template {ref[:80]!r}; see `vmq template list`")
    caller.must(Permission.REMOVE_TEMPLATE, template.project, template.owner or None)
    if not template.is_ready:
        raise Refused(f"template {ref} is being built; destroy the jobs that wait for it")
    discard(tx, template)
    tx.record("catalog", f"template {ref} was removed")


def discard(tx: Transaction, template: Template) -> None:
    templates.remove(tx, template)
    _ask_to_discard(tx, tx.host(template.host), [template.id])


def note_listing(tx: Transaction, host: Host, listed: Collection[str], serial: int) -> None:
    """Forget the templates that the host has evicted, and have it discard those without a row."""
    if set(listed) == set(host.templates or ()):
        return
    rows = tx.session.scalars(select(Template).filter_by(host=host.name, error=None)).all()
    for template in rows:
        if template.is_ready and template.serial < serial and template.id not in listed:
            templates.remove(tx, template)
    _ask_to_discard(tx, host, set(listed) - {template.id for template in rows})


def settle_builds(tx: Transaction) -> None:
    """Forget builds that no job carries on, and free the jobs that waited for a silent host's."""
    unready = tx.session.scalars(select(Template).filter_by(size_mib=None)).all()
    if not unready:
        return
    wanted = {operation.details.template for operation in template_builds.pending(tx)}
    for template in unready:
        is_old = template.error and (template.ended_at or 0) < tx.now - _FAILURES_KEPT_S
        if is_old or not (template.error or template.id in wanted):
            templates.remove(tx, template)
    for job in templates.first_waiting(tx):
        if (key := template_key(job)) and not templates.wait_reason(tx, job):
            templates.wake_waiting(tx, key)


def _ask_to_discard(tx: Transaction, host: Host, ids: Collection[str]) -> None:
    if ids:
        tx.effects.discards.append((host.name, Discard(tuple(sorted(ids))), host.signing_key))


def _visible(caller: Caller) -> Select[Template]:
    is_seen = caller.sees_owned(Template.project, Template.owner)
    return select(Template).filter_by(error=None).where(is_seen)


def _view(template: Template) -> TemplateView:
    return TemplateView(
        id=template.id,
        project=template.project,
        user=template.owner or None,
        image=template.image,
        cpus=template.cpus,
        memory_mib=template.memory_mib,
        host=template.host,
        job=template.job_id,
        size_bytes=None if template.size_mib is None else template.size_mib * MIB,
        built_at=optional_time(template.ended_at),
        used_at=to_datetime(template.used_at),
    )
