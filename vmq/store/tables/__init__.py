"""Every table. Projects, users and hosts are named by their names, which history outlives."""

from vmq.store.tables.accounts import Project, Token, User
from vmq.store.tables.catalog import Image, Network
from vmq.store.tables.cluster import Cluster, Host, Maintenance, Pulse
from vmq.store.tables.history import Charge, Event, Use
from vmq.store.tables.jobs import Booking, Job, Operation, Vm

__all__ = [
    "Booking",
    "Charge",
    "Cluster",
    "Event",
    "Host",
    "Image",
    "Job",
    "Maintenance",
    "Network",
    "Operation",
    "Project",
    "Pulse",
    "Token",
    "Use",
    "User",
    "Vm",
]
