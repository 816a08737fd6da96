"""Fills a `BigCluster` quickly, with copies of the rows that its use cases have made."""

import random
import uuid
from collections.abc import Callable

from msgspec.structs import replace
from sqlalchemy import insert, select

from benchmarks._big_cluster import BigCluster
from vmq.store.tables import Booking, Event, Job, Operation, Vm

_TABLES = (Job, Vm, Booking, Operation, Event)


def multiply(cluster: BigCluster, times: int, *, after_job: int = 0) -> None:
    """Have each job `times` times, with its VMs and history. A host's copies go to other hosts."""
    rng, hosts = random.Random(3), list(cluster.keys)
    guests = {host: dict(vms) for host, vms in cluster.guests.items()}
    with cluster.plane.write() as tx:
        own_vms = select(Vm.id).where(Vm.job_id > after_job)
        conditions = (Job.id > after_job, Vm.job_id > after_job, Booking.vm_id.in_(own_vms))
        conditions += (Operation.vm_id.in_(own_vms), Event.job_id > after_job)
        originals = {
            table: [_values(table, row) for row in tx.query(select(table.__table__).where(which))]
            for table, which in zip(_TABLES, conditions, strict=True)
        }
        for _ in range(times - 1):
            new = {
                Job: _numbers(originals[Job], tx.cluster.last_job),
                Operation: _numbers(originals[Operation], tx.cluster.last_operation),
                Vm: {vm["id"]: str(uuid.UUID(int=rng.getrandbits(128))) for vm in originals[Vm]},
            }
            moved = dict(zip(hosts, rng.sample(hosts, len(hosts)), strict=True))
            maps = {"job_id": new[Job], "vm_id": new[Vm], "occupies": new[Vm], "host": moved}
            for table, rows in originals.items():
                copy = _copier(table, maps | ({"id": new[table]} if table in new else {}))
                if rows:
                    tx.session.connection().execute(insert(table), list(map(copy, rows)))
            tx.cluster.last_job += len(new[Job])
            tx.cluster.last_operation += len(new[Operation])
            for host, vms in guests.items():
                copies = (replace(vms[vm], vm=new[Vm][vm]) for vm in vms if vm in new[Vm])
                cluster.guests[moved[host]] |= {each.vm: each for each in copies}
    cluster.plane.cache.clear()


def _values(table: type, row: tuple) -> dict:
    values = dict(zip(table.__table__.columns.keys(), row, strict=True))
    if table is Event:
        del values["id"]
    return values


def _numbers(rows: list[dict], last: int) -> dict[int, int]:
    return {row["id"]: number for number, row in enumerate(rows, last + 1)}


def _copier(table: type, maps: dict[str, dict]) -> Callable[[dict], dict]:
    def copy(row: dict) -> dict:
        new = row | {key: maps[key].get(row[key]) for key in maps if key in row}
        return new | {"name": f"copy.{new['id']}"} if table is Job else new

    return copy
