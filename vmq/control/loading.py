"""Reads a job with all that hangs from it in a few queries, however many rows that is."""

from sqlalchemy.orm import joinedload, selectinload

from vmq.store.tables import Job, Operation, Vm

WITH_ITS_VMS = (selectinload(Job.vms).options(joinedload(Vm.bookings), joinedload(Vm.operation)),)
WITH_ITS_VM = (joinedload(Operation.vm).options(joinedload(Vm.job), selectinload(Vm.bookings)),)
