"""`vmq simulate`. The simulator is imported late, so that `vmq --help` does not load NumPy."""

import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vmq.cli.options import warn_if_given
from vmq.cli.output import print_json, print_note, printable, say, table
from vmq.cli.params import PAIR, SIZE, SPAN, Parsed
from vmq.cli.simulate_users import USER_OPTIONS, simulate_users, user_options
from vmq.model.errors import Invalid
from vmq.model.projects import Terms
from vmq.scheduling.config import DEFAULT_COSTS, POLICIES, Config

if TYPE_CHECKING:
    from vmq.simulation.engine import Outcome
    from vmq.simulation.scenario import Options, Scenario
    from vmq.simulation.workload import Skip

_REFUSALS_SHOWN = 5
_FILE_OPTIONS = (
    *("policies", "schedule", "report", "form", "inject", "annotations", "host_disk"),
    *("image_rate", "fair_share", "share", "max_cpus", "ttl"),
)


def _parse_policies(text: str) -> Sequence[str]:
    names = [name.strip().lower() for name in text.split(",")]
    if names != ["all"] and not set(names) <= set(POLICIES):
        raise Invalid(f"{text!r} is not a policy; choose from {', '.join(POLICIES)}, or all")
    return POLICIES if names == ["all"] else names


def _parse_positive(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0.001 <= value <= 1e9:
        raise Invalid(f"{text!r} is not a number from 0.001 to 1e9")
    return value


_FILE = click.Path(dir_okay=False, path_type=Path)
_RATE = Parsed("mib_s", _parse_positive)
_COUNT = click.IntRange(1, 1_000_000)


@click.command(
    epilog="\b\nExamples:\n  vmq simulate log.swf.gz --policy easy,preemptive --report out.html\n"
    "  vmq simulate jobs.csv --hosts 20 --host-cpus 64 --host-memory 256G --fair-share\n"
    "  vmq simulate --suspend-idle 30m --hosts 4 --host-cpus 64 --host-memory 64G"
)
@click.argument("file", type=_FILE, required=False)
@click.option(
    "--policy",
    "policies",
    type=Parsed("policy", _parse_policies),
    multiple=True,
    default=["easy"],
    help="fcfs, easy (the default), conservative or preemptive. Give several, or all, to compare.",
)
@click.option("--schedule", type=_FILE, help="Write job,host,start,end to this CSV file.")
@click.option("--report", type=_FILE, help="Write figures and plots to this HTML file.")
@click.option(
    "--format",
    "form",
    type=click.Choice(("swf", "lwf", "csv", "sacct"), case_sensitive=False),
    help="By default, as the file's name or its first line says.",
)
@click.option("--inject", type=_FILE, help="Merge in a second workload.")
@click.option("--annotations", type=_FILE, help="Apply a Haizea annotation file.")
@click.option("--hosts", type=_COUNT, metavar="N", help="How many hosts, if not the file's.")
@click.option("--host-cpus", type=_COUNT, metavar="N", help="Each host's vCPUs.")
@click.option("--host-memory", type=SIZE, help="Each host's memory.")
@click.option("--host-disk", type=SIZE, help="Each host's disk; by default without a limit.")
@click.option("--save-rate", type=_RATE, default="50", help="Saving memory; 50 by default.")
@click.option("--restore-rate", type=_RATE, default="50", help="Restoring memory; 50 by default.")
@click.option("--network-rate", type=_RATE, default="100", help="Moving a VM; 100 by default.")
@click.option("--image-rate", type=_RATE, help="Downloading images. By default, hosts have them.")
@click.option(
    "--placement",
    type=click.Choice(("spread", "pack"), case_sensitive=False),
    default="spread",
    help="Prefer the emptiest host (the default) or the fullest.",
)
@click.option("--bookings", type=click.IntRange(0), metavar="N", help="Jobs that hold a booking.")
@click.option("--depth", type=_COUNT, metavar="N", help="Blocked jobs that a pass looks at.")
@click.option("--fair-share", is_flag=True, help="Rank by projects' and users' use, not arrival.")
@click.option("--share", type=PAIR, multiple=True, metavar="PROJECT=N", help="A project's share.")
@click.option("--max-cpus", type=PAIR, multiple=True, metavar="PROJECT=N", help="A project's cap.")
@click.option("--ttl", type=SPAN, help="Stop every job after this long.")
@user_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def simulate(
    file: Path | None,
    policies: Sequence[Sequence[str]],
    schedule: Path | None,
    report: Path | None,
    form: str | None,
    inject: Path | None,
    annotations: Path | None,
    as_json: bool,
    **cluster: Any,
) -> None:
    """Try policies on a workload, with no cluster.

    FILE is an SWF log, Slurm's history from `sacct`, a Haizea LWF file or a CSV from `vmq export`,
    plain or gzip. With --suspend-idle there is none, and the workload is people who each use a VM
    now and then.
    """
    from vmq.simulation import reading
    from vmq.simulation.report import render_report
    from vmq.simulation.scenario import scenario_of

    options = _options(**cluster)
    if (file is None) == (cluster["suspend_idle"] is None):
        raise click.UsageError("give either a FILE or --suspend-idle")
    if file is None:
        warn_if_given(*_FILE_OPTIONS, no_effect="with --suspend-idle")
        simulate_users(options, cluster, as_json)
        return
    warn_if_given(*USER_OPTIONS, no_effect="with a FILE")
    names = list(dict.fromkeys(name for given in policies for name in given))
    if names == ["fcfs"]:
        warn_if_given("bookings", no_effect="under fcfs")
    schedules = _schedule_paths(schedule, names)
    _check_outputs([*schedules.values(), report], inputs=[file, inject, annotations])
    workload = reading.read_workload(file, form, options.hosts)
    if annotations:
        workload = reading.with_annotations(workload, annotations)
    if inject:
        workload = reading.with_injected(workload, inject)
    scenario = scenario_of(workload, options)
    for note in scenario.notes:
        print_note(f"note: {note}")
    skipped = workload.skipped_by_cause()
    for cause, jobs in skipped.items():
        more = f" and {len(jobs) - 1:,} more" if len(jobs) > 1 else ""
        print_note(f"skipped job {jobs[0]}{more}: {cause}")

    outcomes = _run_each(scenario, names, schedules)
    _print(scenario, outcomes, workload.skips, as_json)
    if report:
        page = render_report(printable(file.name), scenario, outcomes, skipped)
        report.write_text(page, encoding="utf-8")


def _options(**given: Any) -> "Options":
    from vmq.simulation.scenario import Options

    for name in ("host_memory", "host_disk", "ttl"):
        if given[name] == 0:
            raise Invalid(f"--{name.replace('_', '-')} must be more than 0")
    shares = {project: _parse_positive(share) for project, share in given["share"]}
    caps = {project: int(_parse_positive(cap)) for project, cap in given["max_cpus"]}
    return Options(
        hosts=given["hosts"],
        host_cpus=given["host_cpus"],
        host_memory_mib=given["host_memory"],
        host_disk_mib=given["host_disk"],
        save_mib_s=given["save_rate"],
        restore_mib_s=given["restore_rate"],
        send_images=given["image_rate"] is not None,
        fair_share=given["fair_share"],
        projects={p: Terms(share=shares.get(p, 1), max_cpus=caps.get(p)) for p in {*shares, *caps}},
        ttl_s=given["ttl"] or math.inf,
        config=Config(
            bookings=given["bookings"],
            depth=given["depth"] or Config.depth,
            network_mib_s=given["network_rate"],
            image_server_mib_s=given["image_rate"] or Config.image_server_mib_s,
            costs={given["placement"]: 1.0, "image": DEFAULT_COSTS["image"]},
        ),
    )


def _schedule_paths(path: Path | None, policies: Sequence[str]) -> dict[str, Path]:
    if path is None:
        return {}
    if len(policies) == 1:
        return {policies[0]: path}
    return {policy: path.with_stem(f"{path.stem}.{policy}") for policy in policies}


def _check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None]) -> None:
    """A simulation may take minutes, so a mistake in these paths is reported first."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if not path.parent.is_dir():
            raise Invalid(f"cannot write {path}: there is no folder {path.parent}")
        if path.resolve() in taken:
            raise Invalid(f"{path} is given twice, and would be overwritten; choose another name")
        taken.add(path.resolve())


def _run_each(
    scenario: "Scenario", policies: Sequence[str], schedules: Mapping[str, Path]
) -> dict[str, "Outcome"]:
    """A schedule is written as soon as it is known, since the next policy may take minutes."""
    from vmq.simulation import engine, figures

    outcomes = {}
    for policy in policies:
        with _progress(policy, len(scenario.requests)) as advance:
            outcomes[policy] = engine.simulate(scenario.under(policy), advance)
        if policy in schedules:
            with schedules[policy].open("w", encoding="utf-8", newline="") as out:
                figures.write_schedule(outcomes[policy], out)
    return outcomes


@contextmanager
def _progress(policy: str, jobs: int) -> Iterator[Callable[[int], object]]:
    """A bar on a terminal, and elsewhere a line for each tenth of a long run."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
            task = bar.add_task(policy, total=jobs)
            yield lambda done: bar.update(task, completed=done)
        return
    step, reported = max(jobs // 10, 1000), 0

    def show_progress(done: int) -> None:
        nonlocal reported
        if done >= reported + step:
            reported = done
            print_note(f"{policy}: {done:,} of {jobs:,} jobs")

    yield show_progress


def _print(
    scenario: "Scenario", outcomes: Mapping[str, "Outcome"], skips: Sequence["Skip"], as_json: bool
) -> None:
    from vmq.simulation.figures import HEADINGS, figures_of

    for policy, outcome in outcomes.items():
        for job, reason in islice(outcome.refused.items(), _REFUSALS_SHOWN):
            print_note(f"{policy}: job {job} is refused: {reason.text}")
    rows = [figures_of(scenario.under(policy), outcome) for policy, outcome in outcomes.items()]
    jobs, hosts, notes = len(scenario.requests), len(scenario.hosts), scenario.notes
    if as_json:
        counts = {"jobs": jobs, "skipped": len(skips), "hosts": hosts}
        print_json({**counts, "notes": notes, "policies": rows, "skipped_jobs": skips})
    else:
        say(f"jobs: {jobs}, skipped: {len(skips)}, hosts: {hosts}")
        click.echo(table(rows, HEADINGS))
