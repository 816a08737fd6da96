"""Turns a job file and the options given with it into jobs, and submits them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import click

from vmq.cli.command_options import command_options, read_entries, take_command
from vmq.cli.job_file import JobFile, read_job_file
from vmq.cli.job_options import JobOption, install_option, job_options, job_spec
from vmq.cli.options import only_given, stacked
from vmq.client import Client, JobSpec
from vmq.model.data import DataKind, parse_request
from vmq.model.errors import Invalid, Refused
from vmq.model.views.jobs import JobView
from vmq.model.views.selections import MemberJobs

_REFERENCES = ("after", "after_any", "after_failure", "after_each")
"""The options that name other jobs."""


@dataclass(frozen=True)
class JobRequest:
    spec: JobSpec
    send: Path | None = None
    """The folder that is to be uploaded for its command."""


def job_requests(options: dict[str, Any]) -> list[JobRequest]:
    """One for each step of the job file, or one alone. `options` are those of the command."""
    given = only_given(options)
    path = given.pop("file", None)
    file = read_job_file(path, _file_options()) if path else JobFile({}, {})
    if not file.steps:
        return [_request(file.values | given)]
    if "argv" in given:
        raise Invalid(f"{path} has steps with commands of their own, so give none here")
    prefix = (file.values | given).get("name")
    requests = []
    for name, step in file.steps.items():
        values = file.values | step | given
        values["name"] = f"{prefix}.{name}" if prefix else name
        if env := [each for layer in (file.values, step, given) for each in layer.get("env", ())]:
            values["env"] = env
        for option in values.keys() & _REFERENCES if prefix else ():
            values[option] = tuple(_in_workflow(ref, prefix, file) for ref in values[option])
        try:
            if prefix and "inputs" in values:
                values["inputs"] = tuple(_input(text, prefix, file) for text in values["inputs"])
            requests.append(_request(values))
        except Invalid as error:
            raise Invalid(f"{path}: step {name}: {error}") from None
    return requests


def only_job(requests: Sequence[JobRequest], option: str) -> JobSpec:
    if len(requests) > 1:
        raise click.UsageError(f"{option} is for one job, and the file has {len(requests)} steps")
    return requests[0].spec


def submit_requests(
    client: Client, requests: Sequence[JobRequest], key: str | None = None
) -> list[JobView]:
    specs = _with_folders(client, requests)
    with _noting_interruption():
        if len(specs) == 1:
            return [client.jobs.submit(specs[0], idempotency_key=key)]
        return client.jobs.submit_all(specs, idempotency_key=key)


def submit_for_each_member(client: Client, request: JobRequest, key: str) -> MemberJobs:
    (spec,) = _with_folders(client, [request])
    with _noting_interruption():
        return client.jobs.submit_for_each_member(spec, idempotency_key=key)


def _with_folders(client: Client, requests: Sequence[JobRequest]) -> list[JobSpec]:
    send_folder = cache(client.commands.send_folder)
    return [
        replace(each.spec, command=replace(command, folder=send_folder(each.send)))
        if each.send and (command := each.spec.command)
        else each.spec
        for each in requests
    ]


@contextmanager
def _noting_interruption() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise Refused("interrupted; the job may have been taken, so see `vmq list --all`") from None


def _file_options() -> list[JobOption]:
    """A file may hold a command, whether `run` or `submit` reads it."""
    stacked(job_options, command_options, install_option)(holder := click.Command("file"))
    return [each for each in holder.params if isinstance(each, JobOption)]


def _request(values: dict[str, Any]) -> JobRequest:
    if "image" not in values:
        raise click.MissingParameter(param_hint="'--image'", param_type="option")
    send = values.pop("send", None)
    command = take_command(values)
    if send and not command:
        raise Invalid("send needs a command")
    if "entries" in values:
        values["entries"] = read_entries(values["entries"])
    return JobRequest(job_spec(values | {"command": command}), send)


def _input(text: str, prefix: str, file: JobFile) -> str:
    """A step's files go to a folder with its own name, whatever the workflow is called."""
    request = parse_request(DataKind.INPUT, text)
    return str(replace(request, ref=_in_workflow(request.ref, prefix, file)))


def _in_workflow(ref: str, prefix: str | None, file: JobFile) -> str:
    """A step, or a task of one, is known to the cluster under the workflow's name."""
    array, _, index = ref.rpartition(".")
    is_step = ref in file.steps or (array in file.steps and index.isdigit())
    return f"{prefix}.{ref}" if is_step else ref
