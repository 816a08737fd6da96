"""What a person asks for when they submit a job."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import ClassVar

from vmq.model.commands import Command
from vmq.model.data import DataKind, DataRequest, check_together, parse_request
from vmq.model.dependencies import MAX_DEPENDENCIES, Condition
from vmq.model.devices import check_devices
from vmq.model.errors import Invalid, concerning
from vmq.model.indices import MAX_TASKS, Indices, parse_indices
from vmq.model.names import check_name
from vmq.model.platforms import PLAIN, PlatformOptions
from vmq.model.units import MAX_SIZE_MIB, MAX_SPAN_S, to_utc

MAX_CPUS = 4096
MAX_DATA_DISKS = 8
MAX_INTERFACES = 8
MAX_PRIORITY = 1_000_000
MAX_RETRIES = 100
MIN_MEMORY_MIB = 2
DEFAULT_NETWORK = "default"
YEARS = range(1971, 3000)
ANY_ZONE = "any"
MAX_ZONE_HOPS = 8


class Quota(StrEnum):
    SHARED = "shared"
    PRIVATE = "private"


@dataclass(frozen=True, kw_only=True)
class JobSpec(PlatformOptions):
    """A request for `count` identical VMs. Sizes are those of one VM."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}  # so that the API rejects a misspelt field

    image: str
    name: str | None = None
    project: str | None = None
    user: str | None = None
    """The member whose job it is to be, if that is not the caller. For managers."""
    count: int = 1
    cpus: int = 1
    host_cpu: bool = False
    """Each VM has its host's whole CPU, and moves only to a host with the very same."""
    nested: bool = False
    """As `host_cpu`, on a host that lets guests run guests."""
    memory_mib: int | None = None
    """By default, the image's default memory."""
    disk_mib: int | None = None
    """By default, the size of the image."""
    data_disks_mib: tuple[int, ...] = ()
    resources: dict[str, int] = field(default_factory=dict)
    devices: dict[str, int] = field(default_factory=dict)
    """How many PCI devices of each kind. A guest that has any cannot be saved or moved live."""
    time_s: float | None = None
    """By default the project's TTL under the shared quota, and no limit under a private one or
    in a reservation."""
    quota: Quota = Quota.SHARED
    keep: bool | None = None
    """By default, true under a private quota, and in a reservation unless it has a command."""
    preemptible: bool = True
    suspend_idle_s: float | None = None
    """Suspend the job once all its VMs have been unused for this long. A session wakes it."""
    requeue: bool = False
    priority: int = 0
    at: datetime | None = None
    now: bool = False
    deadline: datetime | None = None
    reservation: str | None = None
    """A standing reservation of the project. The job runs only during its occurrences."""
    host: str | None = None
    where: str | None = None
    apart: bool = False
    networks: tuple[str, ...] = (DEFAULT_NETWORK,)
    user_data: str | None = field(default=None, repr=False)
    user_data_base64: bool = False
    """Whether `user_data` is the base64 of the bytes that the guest gets, as for gzip."""
    ssh_keys: tuple[str, ...] = ()
    vnc: bool = False
    install: bool = False
    """The image is an ISO, which goes in the CD-ROM drive. The disk is blank, of `disk_mib`."""
    warm: bool | None = None
    """Clone a guest that has booted already. By default, as the project says for commands."""
    command: Command | None = field(default=None, repr=False)
    """Each VM runs it, and then powers off."""
    array: str | None = None
    """Run the command once for each of these indices, such as `0-99:2,200`."""
    entries: tuple[str, ...] = field(default=(), repr=False)
    """Run the command once for each of these texts."""
    throttle: int | None = None
    """The most tasks of the array that may run at once."""
    retries: int = 0
    """How often the job, or each task, is run again by itself if it does not succeed."""
    after: tuple[str, ...] = ()
    """The jobs that must succeed first. Like the next three, by id or by name."""
    after_any: tuple[str, ...] = ()
    after_failure: tuple[str, ...] = ()
    after_each: tuple[str, ...] = ()
    """The arrays whose task with the same index must succeed before each task of this one."""
    datasets: tuple[str, ...] = ()
    """Each is `NAME[:PATH]`, and is mounted read-only for the command."""
    inputs: tuple[str, ...] = ()
    """Each is `JOB[:PATH]`. The command gets the files that that job fetched."""
    caches: tuple[str, ...] = ()
    """Each is `KEY:PATH`: a folder that is restored for the command, and saved if it succeeds."""
    zone: str | None = None
    """The zone to hand the job to, or `any` for the best, this cluster included."""
    via: tuple[str, ...] = ()
    """The ids of the clusters that have forwarded the job. They fill this in, to detect loops."""

    def __post_init__(self) -> None:
        if self.name is not None:
            with concerning("name"):
                check_name("job", self.name)
        if self.user is not None:
            with concerning("user"):
                check_name("user", self.user)
        if self.zone is not None:
            check_name("zone", self.zone)
        if self.reservation is not None:
            self._check_member(self.reservation)
        for cluster_id in self.via:
            check_name("cluster", cluster_id)
        if isinstance(self.user_data, bytes):
            raise Invalid("user_data is text; give bytes in base64, with user_data_base64=True")
        check_devices(self.devices)
        self.applied_to(PLAIN)
        if self.install and self.disk_mib is None:
            raise Invalid("--install needs the size of the blank disk; give --disk, such as 20G")
        if self.install and self.command:
            raise Invalid("an installer cannot run a command; use `vmq submit --install`")
        self._check_input()
        self._check_suspend_idle()
        if self.datasets or self.inputs or self.caches:
            self._check_data()
        self._check_ranges()
        self._check_times()

    @property
    def is_array(self) -> bool:
        return self.array is not None or bool(self.entries)

    @property
    def indices(self) -> Indices:
        """Of a job that has `array`."""
        with concerning("array"):
            return parse_indices(self.array or "")

    @property
    def data(self) -> list[DataRequest]:
        asked = {
            DataKind.DATASET: self.datasets,
            DataKind.INPUT: self.inputs,
            DataKind.CACHE: self.caches,
        }
        return [parse_request(kind, text) for kind, texts in asked.items() for text in texts]

    @property
    def input_jobs(self) -> list[str]:
        """Each must succeed first, unless it is among the `dependencies`."""
        return [parse_request(DataKind.INPUT, text).ref for text in self.inputs]

    @property
    def dependencies(self) -> list[tuple[Condition, str]]:
        named = {
            Condition.SUCCESS: self.after,
            Condition.ANY: self.after_any,
            Condition.FAILURE: self.after_failure,
            Condition.EACH: self.after_each,
        }
        return [(condition, job) for condition, jobs in named.items() for job in jobs]

    def given(self) -> dict[str, object]:
        """The fields that differ from their defaults, which read the same in any version."""
        changed = {name: value for name, value in vars(self).items() if value != _DEFAULTS[name]}
        if self.command:
            changed["command"] = self.command.given()
        return {"image": self.image, **changed}

    def _check_member(self, reservation: str) -> None:
        check_name("reservation", reservation)
        when, what = "its reservation says when it runs", "a seat has only vCPUs and memory"
        for option, is_given, why in (
            ("--at", self.at, when),
            ("--now", self.now, when),
            ("--deadline", self.deadline, when),
            ("--no-preempt", not self.preemptible, when),
            ("--quota private", self.quota is Quota.PRIVATE, "seats are of the shared quota"),
            ("--device", self.devices, what),
            ("--resource", self.resources, what),
            ("--zone", self.zone, "the seats are in this cluster"),
        ):
            if is_given:
                raise Invalid(f"{option} cannot go with --reservation: {why}", field="reservation")

    def _check_input(self) -> None:
        is_once = self.count == 1 and not (self.is_array or self.retries or self.requeue)
        if self.command and self.command.needs_client and not is_once:
            raise Invalid(
                "input can be read only once, so --stdin and --pty go with none of --count, "
                "--array, --each-line, --retries and --requeue"
            )

    def _check_suspend_idle(self) -> None:
        if self.suspend_idle_s and self.devices:
            raise Invalid("a guest with --device cannot be saved, so leave out --suspend-idle")
        if self.suspend_idle_s and self.deadline:
            raise Invalid("a suspended job would miss its --deadline, so leave out --suspend-idle")

    def _check_data(self) -> None:
        check_together(requests := self.data)
        if self.command is None:
            raise Invalid(f"--{requests[0].kind} needs a command; use `vmq run`")

    def _check_ranges(self) -> None:
        disks, resources = self.data_disks_mib, self.resources.items()
        ranges: list[tuple[str, str, float | None, int, int]] = [
            ("count", "count", self.count, 1, 10**6),
            ("cpus", "cpus", self.cpus, 1, MAX_CPUS),
            ("memory_mib", "memory in MiB", self.memory_mib, MIN_MEMORY_MIB, MAX_SIZE_MIB),
            ("disk_mib", "disk in MiB", self.disk_mib, 1, MAX_SIZE_MIB),
            ("time_s", "time in seconds", self.time_s, 1, MAX_SPAN_S),
            ("suspend_idle_s", "the idle span in seconds", self.suspend_idle_s, 1, MAX_SPAN_S),
            ("priority", "priority", self.priority, -MAX_PRIORITY, MAX_PRIORITY),
            ("throttle", "the throttle", self.throttle, 1, MAX_TASKS),
            ("retries", "retries", self.retries, 0, MAX_RETRIES),
            ("after", "the number of dependencies", len(self.dependencies), 0, MAX_DEPENDENCIES),
            ("data_disks_mib", "the number of data disks", len(disks), 0, MAX_DATA_DISKS),
            ("networks", "the number of networks", len(self.networks), 0, MAX_INTERFACES),
            ("via", "the number of zones passed through", len(self.via), 0, MAX_ZONE_HOPS),
            *(("data_disks_mib", "a data disk in MiB", n, 1, MAX_SIZE_MIB) for n in disks),
            *(("resources", check_name("resource", name), n, 1, 10**6) for name, n in resources),
        ]
        for name, what, value, low, high in ranges:
            if value is not None and not low <= value <= high:
                raise Invalid(f"{what} must be from {low} to {high}, not {value}", field=name)

    def _check_times(self) -> None:
        if any(time and time.tzinfo is None for time in (self.at, self.deadline)):
            raise Invalid("a job's start and deadline need a time zone, like 2030-01-31T14:00Z")
        if any(time and time.year not in YEARS for time in (self.at, self.deadline)):
            raise Invalid(f"a job's times must be in a year from {YEARS[0]} to {YEARS[-1]}")
        if self.now and self.at:
            raise Invalid("a job starts either --now or --at a time, not both")
        at, deadline = (time and to_utc(time) for time in (self.at, self.deadline))
        if at and deadline and deadline <= at:
            raise Invalid("a job's --deadline must come after its --at")


_DEFAULTS = vars(JobSpec(image=""))


def without_entries(spec: JobSpec) -> JobSpec:
    """Give indices from 0 in place of the entries. A spec with both is left to be refused."""
    if spec.entries and spec.array is None:
        return replace(spec, entries=(), array=f"0-{len(spec.entries) - 1}")
    return spec
