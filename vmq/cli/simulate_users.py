"""`vmq simulate --suspend-idle`: how many interactive users a cluster carries."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from vmq.cli.options import stacked, warn_if_given
from vmq.cli.output import Columns, print_json, print_note, say, table
from vmq.cli.params import SIZE, SPAN, Parsed
from vmq.model.errors import Invalid
from vmq.model.resources import Resources
from vmq.model.units import format_span

if TYPE_CHECKING:
    from vmq.simulation.interactive import Population, Waits
    from vmq.simulation.scenario import Options

_MAX_HOSTS = 10_000


def _parse_counts(text: str) -> Sequence[int]:
    words = [word.strip() for word in text.split(",")]
    if not all(word.isdecimal() and len(word) < 10 and int(word) > 0 for word in words):
        raise Invalid(f"{text!r} is not a number of users; write one like 200, or 100,200,300")
    return [int(word) for word in words]


user_options = stacked(
    click.option(
        "--suspend-idle", type=SPAN, help="In place of FILE, simulate users of VMs with this span."
    ),
    click.option(
        "--users",
        type=Parsed("n[,n...]", _parse_counts),
        help="How many users. By default, find the most that the hosts carry.",
    ),
    click.option(
        "--max-wait", type=SPAN, default="2m", help="What 95% of wakes may take; 2m by default."
    ),
    click.option("--session", type=SPAN, default="1h", help="The mean session; 1h by default."),
    click.option("--pause", type=SPAN, default="4h", help="The mean pause; 4h by default."),
    click.option(
        "--cpus",
        type=click.IntRange(1),
        default=1,
        metavar="N",
        help="A user's vCPUs; 1 by default.",
    ),
    click.option("--memory", type=SIZE, default="2G", help="A user's memory; 2G by default."),
    click.option("--duration", type=SPAN, default="2d", help="How long to measure; 2d by default."),
    click.option("--seed", type=int, default=0, metavar="N", help="Draw other sessions."),
)
USER_OPTIONS = ("users", "max_wait", "session", "pause", "cpus", "memory", "duration", "seed")
"""Those that have an effect only with `--suspend-idle`."""

_COLUMNS: Columns["Waits"] = {
    "users": lambda row: row.users,
    "sessions": lambda row: row.sessions,
    "wakes": lambda row: row.wakes,
    "median wait": lambda row: format_span(row.median_wait_s),
    "95% within": lambda row: format_span(row.p95_wait_s),
    "longest wait": lambda row: format_span(row.max_wait_s),
    "occupancy": lambda row: f"{row.occupancy:.0%}",
}


def simulate_users(options: "Options", given: dict[str, Any], as_json: bool) -> None:
    from vmq.simulation import interactive

    population, capacity = _population(options, given), None
    rows: list[Waits] = []

    def add(row: "Waits") -> None:
        rows.append(row)
        print_note(f"{row.users:,} users: 95% of wakes within {format_span(row.p95_wait_s)}")

    if given["users"]:
        warn_if_given("max_wait", no_effect="with --users")
        rows += [interactive.simulate_users(population, users) for users in given["users"]]
    else:
        best = interactive.find_capacity(population, given["max_wait"], add)
        capacity = best.users if best else 0
        rows.sort(key=lambda row: row.users)
    if as_json:
        print_json({"room": population.room, "capacity": capacity, "runs": rows})
        return
    say(f"hosts: {len(population.hosts)}, with room for {population.room:,} VMs at once")
    click.echo(table(rows, _COLUMNS))
    limit = format_span(given["max_wait"])
    if capacity:
        say(f"they carry {capacity:,} users, with 95% of wakes within {limit}")
    elif capacity == 0:
        say(f"wakes take over {limit} even with room for all; see --restore-rate and --max-wait")


def _population(options: "Options", given: dict[str, Any]) -> "Population":
    from vmq.scheduling.snapshot import Host
    from vmq.simulation.interactive import Population
    from vmq.simulation.scenario import UNLIMITED_DISK_MIB

    if not (options.hosts and options.host_cpus and options.host_memory_mib):
        raise click.UsageError("--suspend-idle needs --hosts, --host-cpus and --host-memory")
    if options.hosts > _MAX_HOSTS:
        raise Invalid(f"users are simulated on at most {_MAX_HOSTS:,} hosts")
    for name in ("suspend_idle", "session", "pause", "memory", "duration"):
        if given[name] == 0:
            raise Invalid(f"--{name.replace('_', '-')} must be more than 0")
    size = Resources(options.host_cpus, options.host_memory_mib, UNLIMITED_DISK_MIB)
    save_mib_s, restore_mib_s = options.save_mib_s, options.restore_mib_s
    return Population(
        hosts=tuple(
            Host(name=f"h{number}", size=size, save_mib_s=save_mib_s, restore_mib_s=restore_mib_s)
            for number in range(1, options.hosts + 1)
        ),
        vm=Resources(given["cpus"], given["memory"]),
        suspend_idle_s=given["suspend_idle"],
        session_s=given["session"],
        pause_s=given["pause"],
        duration_s=given["duration"],
        seed=given["seed"],
        config=options.config,
    )
