"""The settings of the API, the control worker and beat. `config/control.toml` explains each."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, PositiveInt, SecretStr

from vmq.model.units import DAY_S, MINUTE_S, WEEK_S
from vmq.scheduling.config import Config
from vmq.settings.broker_url import BrokerUrl
from vmq.settings.hooks import Hook
from vmq.settings.loading import Interval, Section, Settings, Size, Span
from vmq.settings.s3 import S3
from vmq.settings.scheduler import Scheduler
from vmq.settings.sso import Sso

Port = Annotated[int, Field(ge=1, le=65535)]


class Api(Section):
    listen: str = "127.0.0.1"
    port: Port = 8642
    cert_file: Path | None = None
    key_file: Path | None = None
    drain_s: Span = Field(default=0.0, alias="drain")


class Flower(Section):
    listen: str = "127.0.0.1"
    port: Port = 5555
    login: SecretStr | None = None
    """`user:password`, which is needed anywhere but on loopback."""
    url: str | None = None
    """Flower's public URL, for the dashboard's link."""
    max_tasks: PositiveInt = 10_000


class Timing(Section):
    tick_s: Interval = Field(default=1.0, alias="tick")
    host_timeout_s: Interval = Field(default=60.0, alias="host_timeout")
    resend_s: Interval = Field(default=10.0, alias="resend")
    shutdown_grace_s: Span = Field(default=60.0, alias="shutdown_grace")
    warn_before_s: Span = Field(default=10 * MINUTE_S, alias="warn_before")
    disk_grace_s: Span = Field(default=DAY_S, alias="disk_grace")
    retry_window_s: Span = Field(default=WEEK_S, alias="retry_window")
    cache_expiry_s: Interval = Field(default=30 * DAY_S, alias="cache_expiry")
    history_s: Interval = Field(default=90 * DAY_S, alias="history")


class Limits(Section):
    request_mib: Size = Field(default=2, alias="request")
    stall_s: Interval = Field(default=MINUTE_S, alias="stall")
    connections_per_user: PositiveInt = 4000
    uploads_per_user: PositiveInt = 1000
    relayed_tunnels: int = Field(default=1000, ge=2)
    threads_per_user: int = Field(default=8, ge=1, le=16)
    workflow_mib: Size = Field(default=64, alias="workflow")
    user_data_kib: PositiveInt = 256
    vms_per_job: PositiveInt = 1000
    queued_per_user: PositiveInt = 100_000
    arrays_per_user: PositiveInt = 1000
    tasks_per_user: PositiveInt = 10_000_000
    image_mib: Size = Field(default=256 * 1024, alias="image")
    conversion_s: Interval = Field(default=30 * MINUTE_S, alias="conversion")
    conversions: int = Field(default=4, ge=1, le=32)
    folder_mib: Size = Field(default=4096, alias="folder")
    dataset_mib: Size = Field(default=256 * 1024, alias="dataset")
    input_mib: Size = Field(default=16 * 1024, alias="input")
    files: PositiveInt = 2_000_000
    cache_mib: Size = Field(default=4096, alias="cache")
    caches_per_project: PositiveInt = 200
    output_mib: Size = Field(default=1024, alias="output")


class Hooks(Section):
    notify: tuple[Hook, ...] = ()
    fence: Hook | None = None
    fence_after_s: Span = Field(default=5 * MINUTE_S, alias="fence_after")


class Zones(Section):
    poll_s: Interval = Field(default=2.0, alias="poll")
    timeout_s: Interval = Field(default=5.0, alias="timeout")
    offline_after: PositiveInt = 3
    heartbeat_s: Interval = Field(default=10.0, alias="heartbeat")
    """The workers' heartbeat interval. A host that misses three is left out of the summary."""


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, int) else value


class Wiki(Section):
    key: Annotated[SecretStr, BeforeValidator(_as_text)] | None = None
    """With a key, placement is left to Maui."""
    listen: str = "127.0.0.1"
    port: Port = 1717
    timeout_s: Interval = Field(default=5.0, alias="timeout")
    show_ended_s: Interval = Field(default=5 * MINUTE_S, alias="show_ended")
    most_jobs: PositiveInt = 4096
    preemptible_qos: str | None = None
    other_qos: str | None = None

    @property
    def is_on(self) -> bool:
        return self.key is not None


class ControlSettings(Settings):
    database_url: SecretStr
    broker_url: BrokerUrl
    data_dir: Path = Path("/var/lib/vmq-control")
    confine_hosts: bool = True
    """Give each host a Redis user of its own, which needs Redis 7 and the right to run ACL."""
    api: Api = Api()
    s3: S3 = S3()
    flower: Flower = Flower()
    timing: Timing = Timing()
    limits: Limits = Limits()
    hooks: Hooks = Hooks()
    scheduler: Scheduler = Scheduler()
    sso: Sso = Sso()
    zones: Zones = Zones()
    wiki: Wiki = Wiki()

    @cached_property
    def planner(self) -> Config:
        return replace(
            self.scheduler.config(),
            shutdown_s=self.timing.shutdown_grace_s,
            disk_grace_s=self.timing.disk_grace_s,
        )
