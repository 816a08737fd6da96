"""Says what is wrong with a TOML file."""

import re
import unicodedata
from tomllib import TOMLDecodeError


def explain(error: TOMLDecodeError, text: str) -> str:
    """Text that is copied from a web page may have spaces and quotes that only look like TOML's."""
    if at := re.search(r"\(at line (\d+), column (\d+)\)$", str(error)):
        character = text.split("\n")[int(at[1]) - 1][int(at[2]) - 1 : int(at[2])]
        if not character.isascii():
            name = unicodedata.name(character, "character that is not ASCII").lower()
            return f"{error}; there is a {name} there, so type that line again"
    return str(error)
