"""Which templates the hosts have or are building, and which jobs wait for one."""

from collections.abc import Sequence

from sqlalchemy import bindparam, func, select

from vmq.control.core.access import namespace
from vmq.control.core.transaction import Transaction
from vmq.control.planner_input.demand import planner_job, template_key
from vmq.messaging.orders import Action
from vmq.model.hosts import HostState
from vmq.model.results import Result
from vmq.store.tables import Job, Template, Vm

GATE = "template"
_OF_THE_KEY = select(Template).where(Template.key == bindparam("key")).order_by(Template.id)


def is_due(job: Job) -> bool:
    """Whether the job's next start is to make clones."""
    return job.template_digest is not None and not any(vm.has_disks for vm in job.vms)


def of_job(tx: Transaction, job: Job) -> Sequence[Template]:
    return tx.session.scalars(_OF_THE_KEY, {"key": template_key(job)}).all()


def on_host(tx: Transaction, job: Job, host: str) -> Template | None:
    """The one that is ready there, or being built."""
    return next((each for each in of_job(tx, job) if each.host == host and not each.error), None)


def is_ready_somewhere(tx: Transaction, job: Job, *, but_on: str | None = None) -> bool:
    hosts = (each.host for each in of_job(tx, job) if each.is_ready and each.host != but_on)
    return any(tx.host(host).takes_jobs for host in hosts)


def failure_for(tx: Transaction, job: Job) -> str | None:
    """A build that has failed some of an array's tasks fails the rest too. A retry builds again."""
    if job.array_id is None or job.earlier_attempts:
        return None
    if Result.LOST not in tx.array_of(job).tasks.counts or is_ready_somewhere(tx, job):
        return None
    return failure_since(tx, job, job.queued_at)


def failure_since(tx: Transaction, job: Job, since: float) -> str | None:
    later = (each for each in of_job(tx, job) if (each.ended_at or 0) >= since)
    return next((each.error for each in later if each.error), None)


# Waiting


def wait_reason(tx: Transaction, job: Job) -> str | None:
    """Only the first build is waited for in the queue, and not by a job whose start is promised."""
    if not is_due(job) or planner_job(job).promised or tx.settings.wiki.is_on:
        return None
    building = [
        each
        for each in of_job(tx, job)
        if each.ended_at is None and tx.host(each.host).health is HostState.UP
    ]
    if not building or is_ready_somewhere(tx, job):
        return None
    return f"{building[0].host} is building its template, for job {building[0].job_id}"


def is_building(vm: Vm) -> bool:
    return vm.operation is not None and vm.operation.action == Action.BUILD_TEMPLATE


def build_reason(job: Job) -> str | None:
    """Why a job that is starting takes long."""
    host = next((vm.host for vm in job.vms if is_building(vm)), None)
    return host and f"{host} is building its template"


def waiting_for(tx: Transaction, key: str) -> list[Job]:
    gated = select(Job).filter_by(gate=GATE, template_digest=key.partition("-")[0])
    found = tx.session.scalars(gated.order_by(Job.id))
    return [job for job in found if template_key(job) == key]


def first_waiting(tx: Transaction) -> Sequence[Job]:
    """One job for each template that any wait for."""
    ids = select(func.min(Job.id)).filter_by(gate=GATE).group_by(Job.template_digest, Job.size)
    return tx.session.scalars(select(Job).where(Job.id.in_(ids)).order_by(Job.id)).all()


def wake_waiting(tx: Transaction, key: str) -> None:
    for job in waiting_for(tx, key):
        tx.changed_jobs.add(job)


# Changing


def add(tx: Transaction, job: Job, host: str) -> Template:
    template = Template(
        id=tx.random.randbytes(6).hex(),
        key=template_key(job),
        host=host,
        project=job.project,
        owner=namespace(tx, job.project, job.user),
        image=job.spec.image,
        cpus=job.size.cpus,
        memory_mib=job.size.memory_mib,
        job_id=job.id,
        used_at=tx.now,
    )
    tx.session.add(template)
    return template


def note_ready(tx: Transaction, template: Template, size_mib: int, serial: int) -> None:
    if template.ended_at is None:
        template.size_mib, template.serial, template.ended_at = size_mib, serial, tx.now
        _note_change(tx, template)


def note_clone(tx: Transaction, template: Template) -> None:
    """The template works, so no earlier failure of its kind counts any longer."""
    template.is_second_try = False
    for other in tx.session.scalars(_OF_THE_KEY, {"key": template.key}).all():
        if other.error:
            tx.session.delete(other)


def note_failure(tx: Transaction, template: Template, error: str) -> None:
    template.size_mib, template.error, template.ended_at = None, error, tx.now
    _note_change(tx, template)


def remove(tx: Transaction, template: Template) -> None:
    """If its host still has it, it is told to discard it when it next lists it."""
    tx.session.delete(template)
    _note_change(tx, template)


def _note_change(tx: Transaction, template: Template) -> None:
    there = tx.session.scalars(select(Template).filter_by(host=template.host).order_by(Template.id))
    tx.host(template.host).templates = {each.id: each.key for each in there if each.is_ready}
    wake_waiting(tx, template.key)
    tx.wake_placement()
