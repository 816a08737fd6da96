"""The datasets, inputs and caches that a job asks for, and where its guests find them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import permutations
from pathlib import PurePosixPath

from vmq.model.commands import WORK
from vmq.model.errors import Invalid
from vmq.model.names import Ref, check_name

INPUT_MARGIN_BYTES = 512 * 1024
"""The zeros before and after the tar of a job's inputs. Without them, a file in it could make the
disk pass for a file system, such as a seed that cloud-init would obey."""

_MAX_PATH_BYTES = 1000
_KERNEL_FOLDERS = ("dev", "proc", "run", "sys")
_NEEDED_FOLDERS = ("bin", "etc", "lib", "lib64", "sbin", "usr", "usr/bin", "usr/lib", "var", WORK)
"""A dataset at one of these would hide what the command needs in order to run."""


class DataKind(StrEnum):
    DATASET = "dataset"
    INPUT = "input"
    CACHE = "cache"


MAX_COUNTS = {DataKind.DATASET: 8, DataKind.INPUT: 100, DataKind.CACHE: 4}
_DEFAULT_FOLDERS = {DataKind.DATASET: "/data", DataKind.INPUT: "/input"}


@dataclass(frozen=True, slots=True)
class DataRequest:
    kind: DataKind
    ref: str
    """The dataset, the job or the cache's key, as it was named."""
    path: str
    """In the guest."""

    def __str__(self) -> str:
        return f"{self.ref}:{self.path}"


def parse_request(kind: DataKind, text: str) -> DataRequest:
    """Read `REF[:PATH]`. A path is absolute, so `:/` tells it from the colon in `PROJECT:NAME`."""
    ref, has_path, below_root = text.partition(":/")
    if kind is DataKind.CACHE and not has_path:
        raise Invalid(f"cache {text[:80]!r} needs an absolute path, as in pip:/root/.cache/pip")
    if not ref or "/" in ref or ref.endswith((":", ":.", "~")):
        raise Invalid(f"{kind} {text[:80]!r} is not a name and an absolute path, as in NAME:/mnt")
    if kind is DataKind.CACHE:
        check_name("cache", ref)
    default = f"{_DEFAULT_FOLDERS.get(kind)}/{Ref.parse(ref).name}"
    path = PurePosixPath("/" + below_root.lstrip("/") if has_path else default)
    _check_path(kind, path)
    return DataRequest(kind, ref, str(path))


def check_together(requests: Sequence[DataRequest]) -> None:
    for kind, limit in MAX_COUNTS.items():
        if (count := sum(each.kind is kind for each in requests)) > limit:
            raise Invalid(f"a job may have at most {limit} {kind}s, not {count}")
    keys = [each.ref for each in requests if each.kind is DataKind.CACHE]
    if len(set(keys)) < len(keys):
        raise Invalid("a cache holds one folder, so give each --cache a key of its own")
    for outer, inner in permutations(requests, 2):
        if outer.kind is not DataKind.INPUT and PurePosixPath(inner.path).is_relative_to(
            outer.path
        ):
            raise Invalid(f"{inner.kind} {inner} lies in {outer.kind} {outer}; give another path")


def cache_stream(key: str, keys: Sequence[str]) -> str:
    """The output on which a guest sends the folder of one of its caches, as a gzipped tar.

    It sorts before `status`, so a host has sent all of it when the job is known to have succeeded.
    """
    return nth_cache_stream(keys.index(key))


def nth_cache_stream(position: int) -> str:
    return f"cache{position}"


def _check_path(kind: DataKind, path: PurePosixPath) -> None:
    text = str(path)
    if not text.isprintable() or len(text.encode()) > _MAX_PATH_BYTES or ".." in path.parts:
        raise Invalid(f"{text[:80]!r} is too long for a path, or holds '..' or a control character")
    hides_system = kind is DataKind.DATASET and text[1:] in _NEEDED_FOLDERS
    if text == "/" or path.parts[1] in _KERNEL_FOLDERS or hides_system:
        raise Invalid(f"the guest needs {path} for itself, so give the {kind} another path")
