"""What holds for every command, without a cluster."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from scripts.write_cli_reference import example_lines, leaves, reference
from vmq import __version__
from vmq.cli.main import run, vmq

ROOT = click.Context(vmq, info_name="vmq", **vmq.context_settings)
COMMANDS = [leaf for name in vmq.list_commands(ROOT) for leaf in leaves(ROOT, name)]


@pytest.mark.parametrize("context", COMMANDS, ids=lambda context: context.command_path)
def test_the_help_has_examples_whose_options_exist(context):
    examples = example_lines(context.command)
    assert examples
    for example in examples:
        words = shlex.split(example.removeprefix(context.command_path).partition(" >")[0])
        _, left_over, _ = context.command.make_parser(context).parse_args(words)
        assert example.startswith(context.command_path)
        assert not left_over


def test_the_reference_is_current():
    page = Path(__file__).parents[3] / "docs/cli.md"
    advice = "run: python scripts/write_cli_reference.py > docs/cli.md"
    assert page.read_text() == reference(), advice


def test_client_commands_import_nothing_heavy():
    script = """if True:
        import sys
        from vmq.cli.main import SECTIONS, run
        for modules in SECTIONS.values():
            for name in set(" ".join(modules.values()).split()) - {"simulate"}:
                run([name, "--help"])
        run(["list"])
        print(*sys.modules)
    """
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    imported = set(result.stdout.splitlines()[-1].split())
    assert "vmq.cli.users" in imported
    assert not imported & {"celery", "sqlalchemy", "pydantic", "numpy", "rich", "libvirt"}


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("lst", 2, "Did you mean 'list'?"),
        ("list --al", 2, "--all"),
        ("list --state asleep", 2, "'asleep' is not one of"),
        ("completion", 2, "Missing argument"),
        ("submit", 2, "--image"),
        ("submit --image tick --memory 4", 2, "'4' is not a size"),
        ("submit --image tick --time soon", 2, "'soon' is not a span"),
        ("submit --image tick --at 31.1.2030", 2, "is not a time"),
        ("submit --image tick --name a/b", 2, "not a valid job name"),
        ("submit --image tick --cpus 0", 2, "cpus must be from 1"),
        ("submit --image tick --resource matlab", 2, "write NAME=N"),
        ("submit --image tick --now --at 2030-01-31", 2, "not both"),
        ("submit --image tick --dry-run --wait", 2, "cannot be used together"),
        ("submit --image tick --user-data /dev/zero", 2, "too large"),
        ("submit -f missing.toml", 2, "cannot read missing.toml"),
        ("project add a --rights soon", 2, "not a list of at, now"),
        ("image add a a.raw --sha256 abc", 2, "64 hexadecimal digits"),
        (f"image add a a.raw --sha256 {'0' * 128}", 2, "of a SHA-512 to --sha512"),
        ("up --hosts 0", 2, "--hosts"),
        ("up --host-memory 0", 2, "at least 2 MiB"),
        ("down --suspend --destroy", 2, "cannot be used together"),
        ("list", 1, "start one with `vmq up --detach`"),
        ("status", 1, "no cluster is up"),
        ("api --config missing.toml", 1, "cannot read the settings in missing.toml"),
        ("worker --config missing.toml", 1, "cannot read the settings in missing.toml"),
    ],
)
def test_a_failure_is_one_line_and_an_exit_code(capsys, line, code, cause):
    assert run(line.split()) == code
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err.count("\n") == 1
    assert cause in printed.err


def test_a_worker_without_libvirt_python_says_how_to_get_it(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "libvirt", None)
    assert run(["worker"]) == 1
    assert "libvirt-python is not installed" in capsys.readouterr().err


def test_the_version(capsys):
    assert run(["--version"]) == 0
    assert capsys.readouterr().out == f"vmq {__version__}\n"


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "vmq.cli", "completion", "zsh"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")


def test_bash_completes_commands():
    script = """
        eval "$(vmq completion bash)"
        COMP_WORDS=(vmq host dr) COMP_CWORD=2
        _vmq_completion vmq
        echo "${COMPREPLY[@]}"
    """
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    output = subprocess.check_output(["bash", "-c", script], env=os.environ | {"PATH": path})
    assert output == b"drain\n"
