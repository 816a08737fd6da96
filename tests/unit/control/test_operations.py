"""The registry of operations, and what a single operation may and may not change."""

import pytest
from sqlalchemy import select

from tests.faults.simulation.scenario_steps import deliver_some
from vmq.control.jobs import verbs, vms
from vmq.control.jobs.lookup import find_job, find_vm
from vmq.control.operations.registry import HANDLERS
from vmq.messaging.orders import chain_of
from vmq.model.errors import Invalid, Refused
from vmq.model.operations import OperationKind
from vmq.store.tables import Image, Job, Operation
from vmq_workers.steps import STEPS


def test_each_kind_has_a_handler_in_a_file_of_its_name():
    files = {kind: handler.__module__.rpartition(".")[2] for kind, handler in HANDLERS.items()}
    assert files == {kind: kind.value for kind in OperationKind}


def test_the_worker_has_the_steps_of_each_single_order_kind():
    kinds = [kind for kind, handler in HANDLERS.items() if hasattr(handler, "states")]
    assert OperationKind.PAUSE in kinds
    assert {step for kind in kinds for step in chain_of(kind)[:-1]} <= STEPS.keys()


@pytest.mark.parametrize("kind", [OperationKind.SWEEP, OperationKind.MONITOR])
def test_only_a_kind_without_a_payload_is_a_verb(cluster, kind):
    cluster.run("web")
    admin = cluster.callers["admin"]
    with pytest.raises(Invalid, match="cannot be asked"), cluster.plane.write() as tx:
        verbs.act(tx, admin, find_job(tx, admin, "web"), kind)


def test_a_finished_operation_keeps_no_password(cluster):
    cluster.run("web", vnc=True)
    with cluster.plane.write() as tx:
        _, password = vms.open_display(tx, find_vm(tx, cluster.callers["admin"], "web"))
    cluster.deliver()
    assert cluster.broker.sent[-1].details.password == password
    with cluster.plane.read() as tx:
        assert password not in str(tx.query(select(Operation.__table__)))


def save_image(cluster, job, name):
    with cluster.plane.write() as tx:
        vms.save_image(tx, find_vm(tx, cluster.callers["admin"], job), name)


def test_an_image_that_is_being_saved_takes_its_name_only_in_its_own_project(cluster):
    for project in ("p", "q"):
        cluster.add_project(project)
    for name, project in (("p1", "p"), ("p2", "p"), ("q1", "q")):
        cluster.run(name, project=project, keep=True)
        cluster.act(name, "shutdown")
        cluster.deliver()
    save_image(cluster, "p1", "base")
    save_image(cluster, "q1", "base")
    with pytest.raises(Refused, match="in project p an image base already"):
        save_image(cluster, "p2", "base")
    cluster.add_image("base")
    cluster.deliver()
    with cluster.plane.read() as tx:
        owners = tx.session.scalars(select(Image.project).filter_by(name="base")).all()
    assert sorted(owners, key=str) == [None, "p", "q"]


def pin_of(cluster, job):
    with cluster.plane.read() as tx:
        return tx.session.get(Job, job.id).spec.host


@pytest.mark.parametrize("messages", [0, 2, 4])
def test_a_cancelled_migration_leaves_the_pin(cluster, messages):
    job = cluster.run("pair", count=2, host="a")
    cluster.migrate("pair-0", "b")
    deliver_some(cluster, messages)
    cluster.cancel_migration("pair-0")
    cluster.deliver()
    assert (cluster.running_on("pair-0"), pin_of(cluster, job)) == (["a"], "a")


@pytest.mark.parametrize("is_suspended", [False, True], ids=["migration", "move"])
@pytest.mark.parametrize(("fails", "host", "pin"), [(True, "a", "a"), (False, "b", None)])
def test_only_a_vm_that_has_really_left_lifts_the_pin(cluster, is_suspended, fails, host, pin):
    job = cluster.run("web", host="a")
    if is_suspended:
        cluster.act("web", "suspend")
        cluster.deliver()
    if fails:
        cluster.hosts["b"].fail("files.make_folder", error=OSError("it is read-only"))
    cluster.migrate("web", "b")
    cluster.deliver()
    assert (cluster.job("web").vms[0].host, pin_of(cluster, job)) == (host, pin)
