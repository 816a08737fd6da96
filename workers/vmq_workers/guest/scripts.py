"""The shell scripts in this package."""

from functools import cache
from importlib.resources import files


@cache
def read(*names: str) -> str:
    return "\n".join(files(__package__).joinpath(f"{name}.sh").read_text() for name in names)
