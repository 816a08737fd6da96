"""The settings of the worker on a hypervisor. `config/worker.toml` explains each."""

import os
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr

from vmq.model.addresses import split_urls
from vmq.model.errors import Invalid
from vmq.model.units import MINUTE_S, WEEK_S
from vmq.settings.broker_url import BrokerUrl
from vmq.settings.devices import Devices
from vmq.settings.hooks import Hook
from vmq.settings.loading import AnyCase, Interval, Section, Settings, Size, Span


class Libvirt(Section):
    uri: str = "qemu:///system"
    accel: Annotated[Literal["auto", "kvm", "tcg"], AnyCase] = "auto"
    vnc_listen: str = "127.0.0.1"
    cpu_model: str | None = None
    host_cpu: bool = True
    """Whether a job may ask for the whole CPU."""
    machine: str | None = None
    swtpm_dir: Path | None = None
    connections: int = Field(default=16, ge=4)
    """For calls that may take long. Transfers and starts together never take all of them."""

    @property
    def max_transfers(self) -> int:
        """Saves, restores and outgoing migrations."""
        return self.connections // 2

    @property
    def max_starts(self) -> int:
        return self.connections // 3

    @property
    def tpm_states(self) -> Path:
        """The folder in which the daemon keeps the state of each guest's TPM."""
        if self.swtpm_dir or urlsplit(self.uri).path != "/session":
            return self.swtpm_dir or Path("/var/lib/libvirt/swtpm")
        config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
        return Path(config, "libvirt/qemu/swtpm")


class Offer(Section):
    """A size given here is offered as it stands; one left out is the machine's less the reserve."""

    cpus: PositiveInt | None = None
    memory_mib: Size | None = Field(default=None, alias="memory")
    disk_mib: Size | None = Field(default=None, alias="disk")
    reserve_cpus: NonNegativeInt = 0
    reserve_memory_mib: Size = Field(default=1024, alias="reserve_memory")
    reserve_disk_mib: Size = Field(default=1024, alias="reserve_disk")
    min_free_disk_mib: Size = Field(default=256, alias="min_free_disk")
    cpu_overcommit: PositiveFloat = 4.0
    memory_overcommit: PositiveFloat = 1.0
    disk_overcommit: PositiveFloat = 1.0
    resources: dict[str, NonNegativeInt] = Field(default_factory=dict)


class Cache(Section):
    size_mib: Size = Field(default=50 * 1024, alias="size")
    expiry_s: Span = Field(default=WEEK_S, alias="expiry")


class Idle(Section):
    """A guest is idle while its means over the window stay within all three of these."""

    cpu_percent: PositiveFloat = 20.0
    """Of one CPU, however many the guest has. An idle Debian uses 11 under emulation."""
    network_kib_s: PositiveFloat = 8.0
    disk_kib_s: PositiveFloat = 256.0
    window_s: Interval = Field(default=MINUTE_S, alias="window")


class Migration(Section):
    libvirt_uri: str | None = None
    """How another host's libvirt daemon reaches this one's."""
    migrate_uri: str | None = None
    """Where this host's QEMU takes the guest's memory and disk."""
    timeout_s: Interval | None = Field(default=None, alias="timeout")
    """For a migration from this host. By default it depends on how much there is to copy."""


class SharedStorage(Section):
    name: str
    """The same on all hosts that see the same folder."""
    dir: Path


class Hooks(Section):
    before_create: tuple[Hook, ...] = ()
    after_destroy: tuple[Hook, ...] = ()


def _as_one_text(urls: object) -> object:
    """Several may be given as a list, or with commas between them."""
    text = ",".join(map(str, urls)) if isinstance(urls, list) else urls
    try:
        return ",".join(split_urls(text)) if isinstance(text, str) else text
    except Invalid as error:
        raise ValueError(str(error)) from None


class WorkerSettings(Settings):
    name: str
    host_token: SecretStr
    broker_url: BrokerUrl
    api_url: Annotated[str, BeforeValidator(_as_one_text)]
    ca_file: Path | None = None
    state_dir: Path = Path("/var/lib/vmq-worker")
    heartbeat_s: Interval = Field(default=10.0, alias="heartbeat")
    threads: PositiveInt = 16
    labels: dict[str, str] = Field(default_factory=dict)
    devices: Devices = Field(default_factory=dict)
    allow_unreset_devices: bool = False
    libvirt: Libvirt = Libvirt()
    capacity: Offer = Offer()
    cache: Cache = Cache()
    idle: Idle = Idle()
    migration: Migration = Migration()
    shared_storage: SharedStorage | None = None
    hooks: Hooks = Hooks()
