"""`vmq doctor`."""

from pathlib import Path

import click

from vmq.cli.options import examples, json_option
from vmq.cli.output import print_json, printable
from vmq.model.errors import Refused
from vmq.model.views.health import Finding, Level

_COLOURS = {Level.OK: "green", Level.WARNING: "yellow", Level.PROBLEM: "red"}


@click.command(epilog=examples("vmq doctor", "vmq doctor --config /etc/vmq/worker.toml --json"))
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Check this machine as the worker or the control node that has these settings.",
)
@json_option
def doctor(config: Path | None, as_json: bool) -> None:
    """Check this machine and the cluster, and say how to fix what is wrong.

    It changes nothing, and exits 1 if it finds a problem; a warning is not one. An admin sees more
    of the cluster than other users. With a control node's --config it needs no token and no API.
    """
    from vmq.doctor.checks import run_checks

    findings = []
    for finding in run_checks(config):
        findings.append(finding)
        if not as_json:
            _print(finding)
    if as_json:
        print_json(findings)
    if failed := dict.fromkeys(each.check for each in findings if each.level is Level.PROBLEM):
        raise Refused(f"problems were found with: {', '.join(failed)}")


def _print(finding: Finding) -> None:
    level = click.style(f"{finding.level:8}", fg=_COLOURS[finding.level])
    click.echo(f"{level} {finding.check:12} {printable(finding.text)}")
    if finding.remedy:
        click.echo(f"{'':21} {click.style('to fix:', bold=True)} {printable(finding.remedy)}")
