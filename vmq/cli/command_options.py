"""The options that describe a job's command, and what makes it an array."""

import os
from pathlib import Path
from typing import Any

import click

from vmq.cli.job_options import job_option
from vmq.cli.options import stacked
from vmq.cli.params import SPAN, Parsed
from vmq.cli.text_files import read_text
from vmq.model.commands import Command
from vmq.model.errors import Invalid
from vmq.model.indices import parse_indices

_MAX_ENTRIES_MIB = 60


def _check_indices(text: str) -> str:
    parse_indices(text)
    return text


command_options = stacked(
    job_option(
        "--send",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="Copy this folder, less what .vmqignore names, to /work, where the command runs.",
    ),
    job_option(
        "--fetch", "results", metavar="PATH", multiple=True, help="Bring this back from /work."
    ),
    job_option(
        "--dataset",
        "datasets",
        metavar="NAME[:PATH]",
        multiple=True,
        help="Mount a dataset read-only. By default, at /data/NAME.",
    ),
    job_option(
        "--input",
        "inputs",
        metavar="JOB[:PATH]",
        multiple=True,
        help="Await a job, and get the files that it fetched. By default, in /input/JOB.",
    ),
    job_option(
        "--cache",
        "caches",
        metavar="KEY:PATH",
        multiple=True,
        help="Restore this folder, and save it if the command succeeds.",
    ),
    job_option(
        "--env",
        "-e",
        metavar="NAME[=VALUE]",
        multiple=True,
        help="Set a variable, or pass yours on.",
    ),
    job_option(
        "--boot-timeout",
        "boot_timeout_s",
        type=SPAN,
        help="How long the guest has to take the command. By default, 5m.",
    ),
    job_option(
        "--array",
        type=Parsed("indices", _check_indices),
        help="Run a task for each index, like 0-99:2,200. It finds its own in VMQ_INDEX.",
    ),
    job_option(
        "--each-line",
        "entries",
        type=click.Path(path_type=Path, readable=False),
        metavar="FILE",
        help="Run a task for each line. It finds its own in VMQ_ENTRY.",
    ),
    job_option("--throttle", type=int, metavar="N", help="Run at most N tasks at once."),
    job_option(
        "--after-each",
        metavar="ARRAY",
        multiple=True,
        help="Start each task once that array's task with the same index has succeeded.",
    ),
)


def take_command(values: dict[str, Any]) -> Command | None:
    """Remove the values that are fields of a `Command`, and build it."""
    fields = {name: values.pop(name) for name in Command.__annotations__ if name in values}
    if not fields:
        return None
    if "argv" not in fields:
        raise Invalid("fetch, env and boot_timeout need a command")
    fields["env"] = dict(map(variable, fields.get("env", ())))
    return Command(**fields)


def read_entries(path: Path) -> tuple[str, ...]:
    lines = read_text(path, _MAX_ENTRIES_MIB).split("\n")
    if not (entries := tuple(filter(None, map(str.rstrip, lines)))):
        raise Invalid(f"{path} has only blank lines, so there would be no task")
    return entries


def variable(text: str) -> tuple[str, str]:
    name, has_value, value = text.partition("=")
    if not has_value and name not in os.environ:
        raise Invalid(f"there is no variable {name!r} to pass on; write {name}=VALUE")
    return name, value if has_value else os.environ[name]
