"""The data of the three kinds of reply."""

import re
from collections.abc import Sequence

from vmq.wiki.errors import Code
from vmq.wiki.records import JobRecord, NodeRecord

_MAX_RESPONSE = 500
# Maui searches a whole reply for marks such as `ARG=`, `CLIENT=` and `<Envelope`.
_UNSAFE = re.compile(r"[^A-Za-z0-9 ._,'()/-]")


def listing(records: Sequence[NodeRecord | JobRecord]) -> str:
    return f"SC=0 ARG={len(records)}" + "".join(f"#{record}" for record in records)


def success() -> str:
    return _response(0, "ok")


def failure(code: Code, text: str) -> str:
    return _response(code, text)


def _response(status: int, text: str) -> str:
    return f"SC={status:d} RESPONSE=" + " ".join(_UNSAFE.sub(" ", text[:_MAX_RESPONSE]).split())
