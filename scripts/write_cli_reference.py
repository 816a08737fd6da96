"""Prints docs/cli.md from the commands themselves: `python scripts/write_cli_reference.py`."""

import inspect
from collections.abc import Iterator

import click

from vmq.cli.main import SECTIONS, vmq

_INTRODUCTION = """\
# The command line

This page is generated from the commands: `python scripts/write_cli_reference.py > docs/cli.md`.

| topic | rule |
|---|---|
| Which cluster | The local one in `$VMQ_HOME`, or the one that `VMQ_URL` and `VMQ_TOKEN` name. \
`VMQ_CA_FILE` names a private certificate authority. |
| `JOB` | An id, a name, or `PROJECT:NAME`. |
| `VM` | Its job, if that has one VM; otherwise `NAME-0`, `NAME-1`, and so on. |
| `SIZE` | `512M`, `4G`, `4GiB`. Every unit is binary. |
| `SPAN` | `90s`, `2h30m`, `7d`, or as in Slurm: `HH:MM:SS`, `D-HH`, `D-HH:MM`, `D-HH:MM:SS`. \
`90` and `10:30` are ambiguous, and refused. |
| `TIME` | ISO 8601, like `2030-01-31T14:00`. It is local unless it carries an offset. \
A local time that a change of the clocks skips or repeats needs one. |
| `--json` | Standard output holds only JSON. With `--follow` or `--watch` it is one value a line. |
| `--wait` | Progress goes to standard error. Ctrl-C ends the waiting, not the operation. |
| Several jobs | Each is acted on even if another is refused, and `--json` lists those that \
succeeded. |
| Exit code | 0 done, 1 refused or failed, 2 wrong usage. An error is one line on standard error. |
"""


def reference() -> str:
    root = click.Context(vmq, info_name="vmq", **vmq.context_settings)
    parts = [_INTRODUCTION]
    for heading, modules in SECTIONS.items():
        parts.append(f"## {heading}\n")
        for name in " ".join(modules.values()).split():
            parts += map(_describe, leaves(root, name))
    return "\n".join(parts)


def leaves(parent: click.Context, name: str) -> Iterator[click.Context]:
    """The command of that name or, if it is a group, every command under it."""
    command = parent.command.get_command(parent, name)
    context = click.Context(command, parent, name, **command.context_settings)
    if isinstance(command, click.Group):
        for inner in command.commands:
            yield from leaves(context, inner)
    else:
        yield context


def example_lines(command: click.Command) -> list[str]:
    lines = map(str.strip, f"{command.help}\n{command.epilog}".splitlines())
    return [line for line in lines if line.startswith("vmq ")]


def _describe(context: click.Context) -> str:
    command = context.command
    arguments = command.collect_usage_pieces(context)[1:]
    lines = [f"### `{' '.join((context.command_path, *arguments))}`", ""]
    lines += [inspect.cleandoc(command.help).partition("\b")[0].strip(), ""]
    if records := [record for p in command.params if (record := _option_record(p, context))]:
        lines += ["| option | meaning |", "|---|---|"]
        lines += [f"| `{_escaped(flags)}` | {_escaped(meaning)} |" for flags, meaning in records]
        lines.append("")
    return "\n".join((*lines, "```sh", *example_lines(command), "```\n"))


def _option_record(parameter: click.Parameter, context: click.Context) -> tuple[str, str] | None:
    return parameter.get_help_record(context) if isinstance(parameter, click.Option) else None


def _escaped(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


if __name__ == "__main__":
    print(reference(), end="")
