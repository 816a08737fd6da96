"""A boot-sector guest that reports on the `edu` devices that it was given. See `edu_guest.s`."""

from pathlib import Path
from typing import NamedTuple

from tests.lab.image_cache import cached
from tests.lab.programs import run

EDU = "1234:11e8"
MARK = 0xC0FFEE42
"""What the guest writes to a register and to the memory of each device."""

_SOURCE = Path(__file__).with_suffix(".s")


class EduReport(NamedTuple):
    address: int
    """In the guest: the bus, five bits for the slot, and three for the function."""
    version: int
    register_before: int
    memory_before: int
    register_after: int
    memory_after: int


def edu_image() -> Path:
    return cached("edu.raw", [Path(__file__), _SOURCE], _build)


def reports_in(output):
    *lines, _ = output.split("\n")
    return [EduReport(*(int(word, 16) for word in line.split())) for line in lines]


def _build(target, scratch):
    run("as", "--32", "-o", scratch / "edu.o", _SOURCE)
    placement = ("-Ttext=0x7c00", "--entry=0x7c00", "--oformat=binary")
    run("ld", "-m", "elf_i386", *placement, "-o", target, scratch / "edu.o")
    run("truncate", "--size=1M", target)
