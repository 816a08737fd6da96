"""Projects and their terms."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec
from sqlalchemy import delete, exists, or_, select

from vmq.control.accounts import users
from vmq.control.core.access import Caller
from vmq.control.core.loading import NOT_ENDED
from vmq.control.core.transaction import Transaction
from vmq.control.lifecycle import templates
from vmq.control.placement import admission
from vmq.control.planner_input import load, snapshots
from vmq.model.errors import Invalid, Refused
from vmq.model.limits import ISOLATED_RESERVED_CPU_HOURS
from vmq.model.names import check_name
from vmq.model.projects import Terms
from vmq.model.roles import Permission
from vmq.model.views.accounts import ProjectView
from vmq.scheduling import checks
from vmq.store.tables import (
    Cache,
    CacheSave,
    Dataset,
    Folder,
    Host,
    Image,
    Job,
    Network,
    Project,
    Reservation,
    Template,
    Upload,
    Usage,
    User,
)


def list_projects(tx: Transaction, caller: Caller) -> list[ProjectView]:
    visible = select(Project).where(caller.sees_rows(Project.name)).order_by(Project.name)
    return [_as_seen_by(caller, view) for view in views(tx, list(tx.session.scalars(visible)))]


def _as_seen_by(caller: Caller, view: ProjectView) -> ProjectView:
    seen = tuple(user for user in view.users if caller.may(Permission.SEE, view.name, user))
    return replace(view, users=seen)


def views(tx: Transaction, projects: list[Project]) -> list[ProjectView]:
    loads = load.by_project(tx)
    members = tx.session.execute(select(User.name, User.projects).order_by(User.name)).all()
    return [
        ProjectView(
            **vars(project.terms),
            name=project.name,
            users=tuple(user for user, theirs in members if project.name in theirs),
            booked=load.amounts(loads[project.name].size),
        )
        for project in projects
    ]


def add(tx: Transaction, name: str, terms: Terms) -> Project:
    if tx.session.get(Project, check_name("project", name)):
        raise Refused(f"there is a project {name} already; change it with `vmq project set`")
    tx.session.add(project := Project(name=name, terms=Terms()))
    _set_terms(tx, project, _with_reserved_time_limited(terms) if terms.isolated else terms)
    tx.record("account", f"project {name} was added")
    return project


def change(tx: Transaction, project: Project, changes: Mapping[str, object]) -> None:
    """Lowering a quota below its use stops nothing: it only holds back new starts."""
    if unknown := changes.keys() - vars(project.terms).keys():
        raise Invalid(f"a project has no term {min(unknown)!r}")
    try:
        terms = msgspec.convert({**vars(project.terms), **changes}, Terms)
    except msgspec.ValidationError as error:
        raise Invalid(str(error)) from None
    becomes_isolated = terms.isolated and not project.terms.isolated
    if becomes_isolated and "user_max_reserved_cpu_hours" not in changes:
        terms = _with_reserved_time_limited(terms)
    _set_terms(tx, project, _with_withdrawn_devices(tx, project, terms))
    tx.record("account", f"project {project.name} was changed")


def _with_reserved_time_limited(terms: Terms) -> Terms:
    """Members get the rights that managers need, and could otherwise book the whole cluster."""
    if terms.user_max_reserved_cpu_hours is not None:
        return terms
    return replace(terms, user_max_reserved_cpu_hours=ISOLATED_RESERVED_CPU_HOURS)


def _with_withdrawn_devices(tx: Transaction, project: Project, terms: Terms) -> Terms:
    """A kind that is not named has no cap, so it stays at 0 if jobs have been accepted for it."""
    if not (withdrawn := project.terms.devices.keys() - terms.devices.keys()):
        return terms
    sizes = tx.session.scalars(select(Job.size).where(Job.project == project.name, NOT_ENDED))
    wanted = {kind for size in sizes for kind in size.devices}
    return replace(terms, devices=terms.devices | dict.fromkeys(sorted(withdrawn & wanted), 0))


def remove(tx: Transaction, project: Project) -> None:
    name = project.name
    is_open = or_(NOT_ENDED, Job.disk_expires_at.is_not(None))
    if tx.session.scalar(select(exists().where(Job.project == name, is_open))):
        raise Refused(f"project {name} has jobs or their disks; destroy them first, or close it")
    if image := tx.session.scalar(select(Image.name).where(Image.project == name, ~Image.shared)):
        raise Refused(f"project {name} has the private image {image}; share or remove it first")
    if dataset := tx.session.scalar(select(Dataset.name).where(Dataset.project == name)):
        raise Refused(f"project {name} has the dataset {dataset}; remove it first")
    for host in tx.session.scalars(select(Host)):
        if name in host.projects:
            raise Refused(f"host {host.name} is set aside for {name}; see `vmq host set`")
    _drop_references(tx, name)
    tx.session.delete(project)
    tx.record("account", f"project {name} was removed")
    tx.wake_placement()


def _drop_references(tx: Transaction, name: str) -> None:
    for user in tx.session.scalars(select(User)).all():
        if name in user.projects:
            users.leave(tx, user, name)
    for network in tx.session.scalars(select(Network)):
        if network.projects and name in network.projects:
            network.projects = tuple(other for other in network.projects if other != name)
    for shared in tx.session.scalars(select(Image).where(Image.project == name)):
        shared.project = None
    for template in tx.session.scalars(select(Template).filter_by(project=name)).all():
        templates.remove(tx, template)
    for table in (Usage, Cache, CacheSave, Folder, Reservation, Upload):
        tx.session.execute(delete(table).where(table.project == name))


def _set_terms(tx: Transaction, project: Project, terms: Terms) -> None:
    before, project.terms = project.terms, terms
    guarantees_more = (
        terms.private_cpus > before.private_cpus
        or terms.private_memory_mib > before.private_memory_mib
    )
    if guarantees_more and (
        refusal := checks.check_private_quotas(snapshots.build_empty_snapshot(tx))
    ):
        raise admission.refused(f"project {project.name} cannot have that", refusal)
    tx.wake_placement()
