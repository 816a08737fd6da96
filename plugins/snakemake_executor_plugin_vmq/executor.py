"""Runs each of Snakemake's jobs in a VM of its own."""

import secrets
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor

from snakemake_executor_plugin_vmq.jobs import Job, job_spec, stage
from vmq.client import Client, VmqError
from vmq.client.futures import CommandFuture
from vmq.model.units import MINUTE_S

_OUTAGE_S = 15 * MINUTE_S
_CHECK_INTERVAL_S = 0.5
"""A check only looks at futures, and asks nothing of the cluster."""


class Executor(RemoteExecutor):
    def __post_init__(self) -> None:
        self._run_id = secrets.token_hex(3)
        self.next_seconds_between_status_checks = _CHECK_INTERVAL_S
        try:
            self._client = Client(outage_s=_OUTAGE_S, on_outage=self.logger.info)
        except VmqError as error:
            raise WorkflowError(str(error)) from None

    def run_job(self, job: Job) -> None:
        try:
            future = self._submit(job)
        except (VmqError, WorkflowError) as error:
            self.report_job_error(SubmittedJobInfo(job), msg=f"{error}. ")
            return
        self.logger.info(f"Job {job.jobid} is vmq's job {future.job_id}.")
        self.report_job_submission(SubmittedJobInfo(job, str(future.job_id), {"future": future}))

    async def check_active_jobs(  # type: ignore[override]  # the base class mistypes this generator
        self, active_jobs: list[SubmittedJobInfo]
    ) -> AsyncIterator[SubmittedJobInfo]:
        for info in active_jobs:
            if not _future_of(info).done():
                yield info
            elif failure := _failure_of(_future_of(info)):
                self.report_job_error(info, msg=f"{failure}. ")
            else:
                self.report_job_success(info)

    def cancel_jobs(self, active_jobs: list[SubmittedJobInfo]) -> None:
        for info in active_jobs:
            with suppress(VmqError):
                _future_of(info).cancel()

    def _submit(self, job: Job) -> CommandFuture:
        settings: Any = self.executor_settings
        spec = job_spec(job, settings, self.envvars(), self._run_id)
        workflow: Any = self.workflow
        workflow.async_run(job.prepare())  # which removes the outputs of an earlier run
        with tempfile.TemporaryDirectory(dir=self.tmpdir) as folder:
            stage(job, Path(folder))
            sent = self._client.commands.send_folder(Path(folder), spec.project)
        command = spec.command and replace(spec.command, folder=sent)
        return self._client.commands.submit(replace(spec, command=command), into=Path.cwd())


def _future_of(info: SubmittedJobInfo) -> CommandFuture:
    future: CommandFuture = (info.aux or {})["future"]
    return future


def _failure_of(future: CommandFuture) -> str | None:
    """Pass on what the command printed, as it would have appeared had it run here."""
    if future.cancelled():
        return "The job was cancelled"
    if error := future.exception():
        return str(error)
    ended = future.result()
    for stream, data in ((sys.stdout, ended.stdout), (sys.stderr, ended.stderr)):
        stream.write(data.decode(errors="replace"))
    return f"The command exited with status {ended.exit_status}" if ended.exit_status else None
