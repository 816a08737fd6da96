"""The public surface of the present code."""

import tomllib
from itertools import chain
from pathlib import Path

from tests.compatibility.surface.commands import command_items
from tests.compatibility.surface.observed import observed_items
from tests.compatibility.surface.record import collect
from tests.compatibility.surface.schemas import setting_items
from vmq.cli.main import vmq
from vmq.settings.control import ControlSettings
from vmq.settings.worker import WorkerSettings

RECORDS = Path(__file__).parent / "released"
_PROJECT = Path(__file__).parents[3] / "pyproject.toml"


def present_surface(folder, python_names):
    """`folder` is an empty one to work in."""
    return collect(
        chain(
            python_names.items(),
            command_items(vmq),
            setting_items("control", ControlSettings.model_json_schema()),
            setting_items("worker", WorkerSettings.model_json_schema()),
            _packaging(),
            observed_items(folder, python_names),
        )
    )


def _packaging():
    project = tomllib.loads(_PROJECT.read_text())["project"]
    yield from ((f"program {name}", []) for name in project["scripts"])
    yield "extras", [f"gives {name}" for name in project["optional-dependencies"] if name != "dev"]
    for group, entry_points in project["entry-points"].items():
        yield f"entry point {group}", [f"comes with {name}" for name in entry_points]
