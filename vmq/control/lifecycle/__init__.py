"""The only writer of jobs' and VMs' states, gates, bookings and reasons.

A use case changes VMs through `vms` and `bookings`, and a job's own facts through `jobs`. The
transaction notices, and has `reconcile` derive the rest: the job's state, clock, gate and events.
"""
