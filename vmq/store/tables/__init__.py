"""Every table. Projects, users and hosts are named by their names, which history outlives."""

from vmq.store.tables.accounts import Identity, Project, SshKey, Token, User
from vmq.store.tables.batches import Array, ArrayEntries, Dependency
from vmq.store.tables.catalog import Folder, Image, Network, Upload
from vmq.store.tables.cluster import Cluster, Host, HostHeartbeat, Maintenance
from vmq.store.tables.data import Cache, CacheSave, Dataset
from vmq.store.tables.files import FileLease, StagedUpload, StoreCheck
from vmq.store.tables.history import Charge, Event, Usage
from vmq.store.tables.jobs import Job
from vmq.store.tables.nodes import NodeProcess
from vmq.store.tables.operations import Operation
from vmq.store.tables.reservations import Reservation
from vmq.store.tables.selections import Selection
from vmq.store.tables.tasks import TaskFailure
from vmq.store.tables.templates import Template
from vmq.store.tables.vms import Booking, Vm
from vmq.store.tables.zones import Delegation, RemoteOperation, Zone

__all__ = [
    "Array",
    "ArrayEntries",
    "Booking",
    "Cache",
    "CacheSave",
    "Charge",
    "Cluster",
    "Dataset",
    "Delegation",
    "Dependency",
    "Event",
    "FileLease",
    "Folder",
    "Host",
    "HostHeartbeat",
    "Identity",
    "Image",
    "Job",
    "Maintenance",
    "Network",
    "NodeProcess",
    "Operation",
    "Project",
    "RemoteOperation",
    "Reservation",
    "Selection",
    "SshKey",
    "StagedUpload",
    "StoreCheck",
    "TaskFailure",
    "Template",
    "Token",
    "Upload",
    "Usage",
    "User",
    "Vm",
    "Zone",
]
