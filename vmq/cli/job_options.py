"""The options that describe a job, for every command that submits one."""

import base64
from pathlib import Path
from typing import Any

import click

from vmq.cli.options import Callback, stacked
from vmq.cli.params import AMOUNT, DEVICES, SIZE, SPAN, TIME, name_of
from vmq.cli.platforms import platform_options
from vmq.cli.text_files import read_bytes, read_public_keys
from vmq.model.errors import Invalid
from vmq.model.jobs import JobSpec, Quota
from vmq.model.texts import as_text
from vmq.model.user_data import GZIP_MAGIC

_FILE = click.Path(path_type=Path, readable=False)
_NO_NETWORK = "none"


class JobOption(click.Option):
    """An option that a job file may give too. Its name in Python is that of the field it sets."""


def job_option(*names: str, help: str, **more: Any) -> Callback:
    return click.option(*names, cls=JobOption, help=help, **more)


job_options = stacked(
    click.option(
        "--file",
        "-f",
        type=_FILE,
        metavar="JOB.toml",
        help="Read the options from a file. Those given here override it.",
    ),
    job_option("--image", metavar="NAME", help="The image to boot. It is required."),
    job_option("--name", type=name_of("job"), help="What to call the job."),
    job_option("--project", metavar="NAME", help="By default, your first project."),
    job_option("--user", metavar="NAME", help="Make it this member's job. For managers."),
    job_option("--count", type=int, metavar="N", help="How many VMs. All start, or none."),
    job_option("--cpus", type=int, metavar="N", help="vCPUs per VM."),
    job_option("--host-cpu/--no-host-cpu", help="Give each VM its host's whole CPU."),
    job_option(
        "--nested/--no-nested", help="As --host-cpu, on a host where guests can run guests."
    ),
    job_option("--memory", "memory_mib", type=SIZE, help="Memory per VM. By default, the image's."),
    job_option("--disk", "disk_mib", type=SIZE, help="Grow the disk to this size."),
    job_option(
        "--data-disk", "data_disks_mib", type=SIZE, multiple=True, help="Add an empty disk."
    ),
    job_option(
        "--resource", "resources", type=AMOUNT, multiple=True, help="Take an extra resource."
    ),
    job_option(
        "--device", "devices", type=DEVICES, multiple=True, help="Pass PCI devices through."
    ),
    job_option(
        "--network",
        "networks",
        metavar="NAME",
        multiple=True,
        help=f"Add an interface on a network, or have `{_NO_NETWORK}`.",
    ),
    job_option(
        "--time", "time_s", type=SPAN, help="The time limit. By default, the project's TTL."
    ),
    job_option(
        "--quota", type=click.Choice(Quota, case_sensitive=False), help="By default, shared."
    ),
    job_option("--keep/--no-keep", default=None, help="Keep the disk until `destroy`."),
    job_option(
        "--preempt/--no-preempt",
        "preemptible",
        default=True,
        help="Whether the job may be suspended for another. By default it may.",
    ),
    job_option(
        "--suspend-idle",
        "suspend_idle_s",
        type=SPAN,
        help="Suspend it once it has been unused this long. A session wakes it.",
    ),
    job_option("--requeue/--no-requeue", help="Queue the job again if its host is lost."),
    job_option(
        "--retries", type=int, metavar="N", help="Try again so often if it does not succeed."
    ),
    job_option("--after", metavar="JOB", multiple=True, help="Start once that job has succeeded."),
    job_option("--after-any", metavar="JOB", multiple=True, help="Start once that job has ended."),
    job_option(
        "--after-failure", metavar="JOB", multiple=True, help="Start if that job does not succeed."
    ),
    job_option("--priority", type=int, metavar="N", help="Only an admin may raise it above 0."),
    job_option("--at", type=TIME, help="Reserve this start."),
    job_option("--now", is_flag=True, help="Start at once, or be refused."),
    job_option("--deadline", type=TIME, help="End by then, or be refused."),
    job_option("--reservation", metavar="NAME", help="Run during this standing reservation."),
    job_option("--zone", metavar="NAME", help="Hand it to this zone, or to the best with `any`."),
    job_option("--host", metavar="NAME", help="Run on this host."),
    job_option("--where", metavar="EXPR", help="Run on hosts whose labels and capabilities match."),
    job_option("--apart/--no-apart", help="Put each VM on a host of its own."),
    job_option("--user-data", type=_FILE, metavar="FILE", help="For cloud-init: text, or gzip."),
    job_option(
        "--ssh-key",
        "ssh_keys",
        type=_FILE,
        metavar="FILE",
        multiple=True,
        help="Public keys that may log in.",
    ),
    job_option(
        "--warm/--cold",
        default=None,
        help="Clone a guest that has booted already. By default, as the project says for commands.",
    ),
    job_option("--vnc/--no-vnc", help="Give each VM a display, for `vmq vnc`."),
    platform_options(JobOption),
)
install_option = job_option(
    "--install/--no-install",
    help="Boot the image as a CD-ROM, beside a blank --disk. Implies --keep and --vnc.",
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Only say where and when it would start."
)


def job_spec(values: dict[str, Any]) -> JobSpec:
    """Build the request from the values that were given for `job_options`."""
    fields = dict(values)
    readers: dict[str, Callback] = {
        "resources": dict,
        "devices": _summed,
        "networks": _networks,
        "ssh_keys": read_public_keys,
    }
    for name in readers.keys() & fields.keys():
        fields[name] = readers[name](fields[name])
    if "user_data" in fields:
        fields["user_data"], fields["user_data_base64"] = _user_data(fields["user_data"])
    if fields.get("install"):
        fields.setdefault("vnc", True)
    return JobSpec(**fields)


def _summed(amounts: tuple[tuple[str, int], ...]) -> dict[str, int]:
    return {kind: sum(n for each, n in amounts if each == kind) for kind, _ in amounts}


def _networks(names: tuple[str, ...]) -> tuple[str, ...]:
    if _NO_NETWORK not in map(str.lower, names):
        return names
    if len(names) > 1:
        raise Invalid(f"the network `{_NO_NETWORK}` cannot be given with another")
    return ()


def _user_data(path: Path) -> tuple[str, bool]:
    """Also whether it is in base64."""
    data = read_bytes(path)
    if data.startswith(GZIP_MAGIC):
        return base64.b64encode(data).decode(), True
    return as_text(path, data), False
