"""Takes a request for VMs: fills in its defaults, checks it, and puts it in the queue."""

from dataclasses import dataclass, replace

from sqlalchemy import Select, bindparam, func, select

from vmq.control.catalog import images, networks
from vmq.control.core import detached
from vmq.control.core.access import Caller, find_host, find_project
from vmq.control.core.transaction import Transaction
from vmq.control.jobs import attachments, batches, commands, identity, seeds, warm
from vmq.control.lifecycle import arrays, dependencies, jobs
from vmq.control.lifecycle.vms import new_vms
from vmq.control.placement import admission, explanations
from vmq.control.planner_input import queued, snapshots
from vmq.control.planner_input.supply import network_needs, option_needs
from vmq.model.errors import Refused, TooLarge
from vmq.model.jobs import JobSpec, Quota, without_entries
from vmq.model.platforms import CHANNELS, PLAIN, DiskBus, Platform
from vmq.model.resources import Resources, extras_of
from vmq.model.states import WAITING
from vmq.model.tick import tick_sha256
from vmq.model.units import format_size, format_span
from vmq.model.views.jobs import Explanation
from vmq.model.vms import ImageFormat, Interface
from vmq.scheduling.decisions import Accepted
from vmq.scheduling.selection import where
from vmq.store.tables import Image, Job, Project

_MIN_UEFI_MEMORY_MIB = 128
_QUEUED = select(func.count()).where(
    Job.user == bindparam("user"),
    Job.state.in_(sorted(WAITING)),
    Job.in_queue | (Job.gate == "array"),
)
_QUEUED_BUT_FOR_TASKS = _QUEUED.where(Job.array_id.is_(None))


@dataclass(frozen=True)
class InZone:
    """Where a job is to be handed."""

    name: str
    image: Image
    """The zone's, in a row that is never stored."""


def submit(
    tx: Transaction,
    caller: Caller,
    spec: JobSpec,
    key: str | None = None,
    zone: InZone | None = None,
) -> Job:
    """The job that is returned is only for reading, unless it is for a zone."""
    if earlier := identity.find_repeated(tx, caller, spec, key):
        return earlier
    job, accepted = build_job(tx, caller, spec, zone)
    awaited = batches.find_dependencies(tx, caller, job)
    job.idempotency_key = identity.stored_key(caller, spec, key)
    tx.cluster.last_job = job.id
    tx.cluster.last_mac += spec.count * len(spec.networks)
    admission.reserve(tx, job, accepted)
    if spec.is_array:
        job = arrays.add(tx, job, spec.entries)
    elif awaited or zone:
        job = jobs.add_tracked(tx, job)
    else:
        jobs.add(tx, job)
    dependencies.add(tx, job, awaited)
    return job


def dry_run(tx: Transaction, caller: Caller, spec: JobSpec) -> Explanation:
    """Plan as if the job had been submitted, and store nothing."""
    job, accepted = build_job(tx, caller, spec)
    if reason := dependencies.wait_reason(batches.find_dependencies(tx, caller, job)):
        return replace(explanations.outside_queue(job, reason), job=None)
    job.slot = accepted.slot
    snapshot = snapshots.build_snapshot(tx)
    waiting = [
        *(replace(w, slot=accepted.moved.get(w.job.id, w.slot)) for w in snapshot.waiting),
        queued.as_waiting(job, job.vms),
    ]
    return replace(explanations.why(tx, caller, job, replace(snapshot, waiting=waiting)), job=None)


def check_time(project: Project, spec: JobSpec) -> None:
    if (
        spec.quota is Quota.SHARED
        and not spec.reservation
        and (spec.time_s or 0) > project.terms.ttl_s
    ):
        raise Refused(
            f"a shared job of project {project.name} may run for at most "
            f"{format_span(project.terms.ttl_s)}, not {format_span(spec.time_s or 0)}",
            field="time_s",
        )


def check_memory(spec: JobSpec, platform: Platform) -> None:
    if platform.is_uefi and (spec.memory_mib or 0) < _MIN_UEFI_MEMORY_MIB:
        size = format_size(_MIN_UEFI_MEMORY_MIB)
        raise Refused(
            f"a VM with UEFI needs at least {size} of memory; raise --memory", field="memory_mib"
        )


def build_job(
    tx: Transaction, caller: Caller, asked: JobSpec, zone: InZone | None = None
) -> tuple[Job, Accepted]:
    """Make the rows for a job that may be admitted, without adding them.

    A job for a zone needs no network or host of this cluster.
    """
    if asked.count > (max_vms := tx.settings.limits.vms_per_job):
        raise TooLarge(f"a job may have at most {max_vms} VMs, not {asked.count}", field="count")
    seeds.check(asked, tx.settings.limits.user_data_kib)
    project = tx.once(find_project, caller, asked.project)
    owner = identity.find_owner(tx, caller, project.name, asked)
    check_queue_has_room(tx, owner)
    batches.check(asked, project, caller, owner)
    image = zone.image if zone else tx.once(images.find_for, project.name, asked.image)
    wanted = () if zone else asked.networks
    attached = [tx.once(networks.find_for, project.name, name) for name in wanted]
    spec = _with_defaults(without_entries(asked), project, image)
    if spec.is_array:
        batches.count_array(tx, owner, spec)
    _check(tx, caller, project, image, replace(spec, host=None) if zone else spec)
    platform = _platform(spec, image)
    wants_warm = zone is None and warm.is_wanted(spec, project.terms)
    cold_reason = warm.obstacle(spec, platform) if wants_warm else None
    if wants_warm and cold_reason is None:
        platform = replace(platform, warm=True)

    job_id = tx.cluster.last_job + 1
    vms = new_vms(tx, spec.count, [Interface(n.name, n.kind, n.source, "") for n in attached])
    if spec.command and not zone:
        commands.prepare(tx, caller, spec.command, image, vms)
    if spec.install and not zone:
        for vm in vms:
            vm.cdrom = image.ref
    disk_mib = (spec.disk_mib or 0) + sum(spec.data_disks_mib)
    extras = extras_of(spec.resources, spec.devices)
    job = detached.new_job(
        id=job_id,
        name=identity.choose_name(tx, project.name, owner, asked.name, image.name, job_id),
        project=project.name,
        user=owner,
        submitted_at=tx.now,
        request_digest=identity.digest(asked),
        spec=spec,
        user_data=asked.user_data,
        size=Resources(spec.cpus, spec.memory_mib or 0, disk_mib, extras),
        image=image.ref,
        attachments=attachments.find_all(tx, caller, project.name, owner, spec),
        arch=image.arch,
        platform=platform,
        cold_reason=cold_reason,
        needs=network_needs(vms[0].interfaces) | option_needs(spec, platform),
        zone=zone.name if zone else None,
        reservation=spec.reservation,
        revision=0,
        changed_at=tx.now,
        queued_at=tx.now,
        failed_on=(),
        suspensions=0,
        retries_used=0,
        used_s=0.0,
        vms=vms,
    )
    job.template_digest = warm.digest(tx, job) if platform.warm else None
    jobs.initialize(job)
    if zone:
        return job, Accepted()
    return job, admission.check(tx, caller, asked.name or job.name, queued.as_waiting(job, vms))


def check_queue_has_room(tx: Transaction, user: str) -> None:
    """An array counts as one job."""
    limit = tx.settings.limits.queued_per_user

    def count(query: Select[int]) -> int:
        stored = tx.session.connection().execute(query, {"user": user}).scalar_one()
        return stored + sum(job.user == user for job in identity.unwritten_jobs(tx))

    # Each count is slower than the test before it. The first is read from an index alone.
    if tx.cluster.last_job >= limit <= count(_QUEUED) and count(_QUEUED_BUT_FOR_TASKS) >= limit:
        raise TooLarge(
            f"user {user} already has {limit} jobs in the queue, which is the limit; wait for "
            "some to start"
        )


def _with_defaults(spec: JobSpec, project: Project, image: Image) -> JobSpec:
    is_private = spec.quota is Quota.PRIVATE
    is_member = spec.reservation is not None
    is_kept = is_private or spec.install or (is_member and spec.command is None)
    return replace(
        spec,
        name=None,
        user=None,
        user_data=None,
        ssh_keys=seeds.one_key_each(spec.ssh_keys),
        project=project.name,
        memory_mib=spec.memory_mib or image.memory_mib,
        disk_mib=spec.disk_mib or image.disk_mib,
        time_s=spec.time_s or (None if is_private or is_member else project.terms.ttl_s),
        keep=is_kept if spec.keep is None else spec.keep,
    )


def _check(tx: Transaction, caller: Caller, project: Project, image: Image, spec: JobSpec) -> None:
    check_time(project, spec)
    if spec.priority > 0:
        caller.must_be_admin("raise a job's priority above 0")
    if spec.host is not None:
        find_host(tx, spec.host)
    if spec.where is not None:
        where.parse(spec.where)
    if spec.install and image.ref.format is ImageFormat.QCOW2:
        raise Refused(f"image {image.name} is a disk and not an ISO; leave out --install")
    if not spec.install and (spec.disk_mib or 0) < image.disk_mib:
        size = format_size(image.disk_mib)
        raise Refused(
            f"image {image.name} needs a disk of at least {size}; raise --disk", field="disk_mib"
        )


def _platform(spec: JobSpec, image: Image) -> Platform:
    """Every job gets a video card, since some boot loaders hang without one."""
    channels = 0 if image.ref.sha256 == tick_sha256() else CHANNELS
    platform = spec.applied_to(replace(image.platform or PLAIN, video=True, channels=channels))
    check_memory(spec, platform)
    if platform.disk_bus == DiskBus.IDE and len(spec.data_disks_mib) > 1:
        raise Refused("IDE has room for only one data disk; give --disk-bus sata")
    return platform
