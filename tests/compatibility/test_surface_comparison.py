"""The comparison of two surfaces finds what breaks users, and nothing else."""

import sys
from types import ModuleType

import click
import pytest
from fastapi import FastAPI
from pydantic import Field, create_model

from tests.compatibility.surface.commands import command_items
from tests.compatibility.surface.python_names import PythonNames
from tests.compatibility.surface.record import breaks, collect, from_text, to_text
from tests.compatibility.surface.schemas import route_items, setting_items

LIBRARY = """
from dataclasses import dataclass
from enum import StrEnum

class Door(StrEnum):
    SSH = "ssh"

@dataclass
class Spec:
    image: str
    cpus: int = 1

    @property
    def is_large(self) -> bool: ...

    def tunnel(self, vm: str, door: Door, *, wait: bool = False) -> None: ...
"""


def compare(before, after):
    return list(breaks(from_text(to_text(before)), after))


@pytest.fixture
def library(monkeypatch):
    def describe(source):
        module = ModuleType("library")
        monkeypatch.setitem(sys.modules, "library", module)
        exec(source, vars(module))
        return collect(PythonNames(["library.Door", "library.Spec"]).items())

    return describe


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("Door", "Target", "Door is gone"),
        ('"ssh"', '"shell"', "Door.SSH has lost: is ssh"),
        ("cpus", "vcpus", "Spec.cpus is gone"),
        ("cpus: int = 1", "cpus: int", "Spec is stricter: requires cpus"),
        ("cpus: int = 1", "cpus: str = ''", "Spec.cpus has lost: gives int"),
        ("is_large", "is_big", "Spec.is_large is gone"),
        ("door: Door", "target: Door", "Spec.tunnel() door is gone"),
        ("vm: str, door: Door", "door: Door, vm: str", "Spec.tunnel() vm has lost: position 1"),
        ("*, ", "*, user: str, ", "Spec.tunnel() is stricter: requires user"),
    ],
)
def test_a_break_in_python_is_named(library, old, new, complaint):
    found = compare(library(LIBRARY), library(LIBRARY.replace(old, new)))
    assert f"python library.{complaint}" in found


@pytest.mark.parametrize(
    "source",
    [
        LIBRARY.replace("Door", "Target") + "Door = Target",
        LIBRARY.replace("cpus: int = 1", "cpus: int = 1\n    gpus: int = 0"),
        LIBRARY.replace("image: str", "image: str | None = None"),
        LIBRARY.replace("*, ", "user: str = '', "),
        LIBRARY.replace('SSH = "ssh"', 'SSH = "ssh"\n    VNC = "vnc"'),
    ],
    ids=["alias", "field", "default", "parameter", "member"],
)
def test_an_addition_in_python_passes(library, source):
    assert compare(library(LIBRARY), library(source)) == []


def test_commands():
    def describe(*parameters):
        return collect(
            command_items(click.Group(commands=[click.Command("ls", params=[*parameters])]))
        )

    def limit(most):
        return click.Option(["--limit"], type=click.IntRange(1, most))

    before = describe(limit(10))
    assert compare(before, describe(limit(20), click.Option(["--all"]))) == []
    assert compare(before, describe()) == ["command vmq ls --limit is gone"]
    assert compare(before, describe(limit(5), click.Argument(["job"]))) == [
        "command vmq ls is stricter: requires argument 1",
        "command vmq ls --limit is stricter: at most 5",
    ]


def test_routes():
    def describe(name, **fields):
        model, app = create_model(name, **fields), FastAPI()

        @app.post("/jobs")
        def submit(body: model) -> list[model]: ...

        return collect(route_items(app.openapi()))

    before = describe("Job", image=str)
    assert compare(before, describe("Renamed", image=str, cpus=(int, 1))) == []
    assert compare(before, describe("Job", image=str | None)) == [
        "route POST /jobs answer [].image is stricter: may be null"
    ]
    assert compare(before, describe("Job", disk=str)) == [
        "route POST /jobs answer [].image is gone",
        "route POST /jobs body is stricter: requires disk",
        "route POST /jobs body .image is gone",
    ]


def test_a_setting_is_known_by_its_name_in_the_file():
    def describe(**fields):
        return collect(setting_items("control", create_model("File", **fields).model_json_schema()))

    before = describe(most_jobs=(int, 1))
    assert compare(before, describe(max_jobs=(int, Field(1, alias="most_jobs")))) == []
    assert compare(before, describe(max_jobs=(int, 1))) == ["setting control .most_jobs is gone"]
