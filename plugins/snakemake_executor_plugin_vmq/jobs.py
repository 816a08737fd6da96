"""Describes a Snakemake job as a command for a VM that has neither Snakemake nor Python."""

import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from typing import Any, Optional

from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.settings import ExecutorSettingsBase

from vmq.client import Command, JobSpec
from vmq.model.names import MAX_NAME_LENGTH
from vmq.model.units import MIB, MINUTE_S

Job = Any
"""Snakemake's interface for plugins leaves out a job's command and its kind."""

# Snakemake runs rules in bash's strict mode. A small image may have only a POSIX shell.
_IN_A_SHELL = """\
command -v bash > /dev/null && exec bash -euo pipefail -c "$1"
exec sh -euc "$1"
"""


def _setting(help: str) -> Any:
    return field(default=None, metadata={"help": help})


@dataclass
class ExecutorSettings(ExecutorSettingsBase):
    # Snakemake makes a flag of each field, and cannot read `str | None`.
    image: Optional[str] = _setting("The image for rules without the resource vmq_image.")  # noqa: UP045
    project: Optional[str] = _setting("By default, your first project.")  # noqa: UP045
    network: Optional[str] = _setting("The VMs' network, or `none`.")  # noqa: UP045
    warm: bool = field(default=False, metadata={"help": "Clone a guest that has booted already."})


def job_spec(job: Job, settings: ExecutorSettings, env: dict[str, str], run_id: str) -> JobSpec:
    if job.is_group() or not job.is_shell:
        raise WorkflowError(
            f"vmq runs only `shell` rules that are in no group; mark {job.name} as a localrule"
        )
    resource = job.resources.get
    image = resource("vmq_image") or settings.image
    if not image:
        raise WorkflowError(f"rule {job.name} needs --vmq-image, or the resource vmq_image")
    suffix = f".{job.jobid}.{run_id}"
    rule = re.sub(r"[^A-Za-z0-9_]", "_", job.name).lstrip("_") or "rule"
    command = Command(
        argv=("sh", "-c", _IN_A_SHELL, "sh", job.shellcmd),
        env=env,
        results=tuple(map(str, _within_folder(job, [*job.output, *job.log]))),
    )
    memory_mb, disk_mb = resource("mem_mb"), resource("vmq_disk_mb")
    runtime_minutes, gpus = resource("runtime"), resource("gpu")
    network = settings.network or "default"
    return JobSpec(
        image=image,
        name=rule[: MAX_NAME_LENGTH - len(suffix)] + suffix,
        project=settings.project,
        cpus=max(job.threads, 1),
        memory_mib=_mib(memory_mb) if isinstance(memory_mb, int) else None,
        disk_mib=_mib(disk_mb) if isinstance(disk_mb, int) else None,
        time_s=runtime_minutes * MINUTE_S if isinstance(runtime_minutes, int) else None,
        devices={"gpu": gpus} if gpus else {},
        networks=() if network == "none" else (network,),
        warm=settings.warm or None,
        command=command,
    )


def stage(job: Job, folder: Path) -> None:
    """Fill the folder that becomes /work with the job's inputs, and folders for its outputs."""
    for path in _within_folder(job, [*job.output, *job.log]):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
    for path in _within_folder(job, job.input):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            shutil.copytree(path, folder / path, dirs_exist_ok=True)
        else:
            shutil.copy2(path, folder / path)


def _within_folder(job: Job, names: Iterable[str]) -> list[Path]:
    paths = [Path(os.path.normpath(name)) for name in names]
    for path in paths:
        if path.is_absolute() or ".." in path.parts:
            raise WorkflowError(
                f"rule {job.name} names {path}, which is outside the workflow's folder and so "
                "cannot go to a VM; link it into the folder"
            )
    return paths


def _mib(megabytes: int) -> int:
    return ceil(megabytes * 10**6 / MIB)
