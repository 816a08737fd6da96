"""Walks a folder, leaving out what its `.vmqignore` files name. Their syntax is gitignore's."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from vmq.model.errors import Invalid

IGNORE_FILE = ".vmqignore"
_LAST_PART_IS_STARS = re.compile(r"(^!?|/)(\*\*?)(/? *)$")


@dataclass(frozen=True)
class _Rule:
    prefix: str
    """How the paths below its ignore file begin."""
    regex: re.Pattern[str]
    ignores: bool


def names_in(folder: Path, prefix: str = "", rules: Sequence[_Rule] = ()) -> Iterator[str]:
    """The paths within the folder, sorted. As in git, an ignored folder is not looked into."""
    if (folder / IGNORE_FILE).is_file():
        rules = [*rules, *_read_rules(folder / IGNORE_FILE, prefix)]
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        name, is_folder = prefix + entry.name, entry.is_dir(follow_symlinks=False)
        if not _is_ignored(f"{name}/" if is_folder else name, rules):
            yield name
            if is_folder:
                yield from names_in(folder / entry.name, f"{name}/", rules)


def _is_ignored(name: str, rules: Sequence[_Rule]) -> bool:
    """The last rule that matches the whole path decides.

    pathspec's own verdict also counts a match of a folder above, and then differs from git's.
    """
    for rule in reversed(rules):
        if rule.regex.fullmatch(name.removeprefix(rule.prefix)):
            return rule.ignores
    return False


def _read_rules(path: Path, prefix: str) -> Iterator[_Rule]:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Invalid(f"{path} is not UTF-8 text; save it as UTF-8")
    for number, line in enumerate(os.fsdecode(text.encode()).split("\n"), 1):
        try:
            patterns = GitIgnoreSpec.from_lines([_spelt_out(line)]).patterns
        except (ValueError, re.error):
            raise Invalid(
                f"{path}: line {number}: {line[:80]!r} is not a pattern; write folders with /"
            ) from None
        yield from (_Rule(prefix, p.regex, bool(p.include)) for p in patterns if p.regex)


def _spelt_out(line: str) -> str:
    """For a last part of only stars, pathspec's expression would not cover the whole path."""
    same = {"*": "?*", "**": "**/?*"}
    return _LAST_PART_IS_STARS.sub(lambda stars: stars[1] + same[stars[2]] + stars[3], line)
