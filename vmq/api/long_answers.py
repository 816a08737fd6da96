"""Answers that hold or come for thousands of jobs. FastAPI would check each again, at some cost."""

from collections.abc import Iterable

import msgspec
from fastapi import Response


def each_encoded(items: Iterable[object]) -> list[msgspec.Raw]:
    """One at a time, so that other requests get their turns, and no item need be kept."""
    encode = msgspec.json.Encoder().encode
    return [msgspec.Raw(encode(item)) for item in items]


def json_answer(value: object, status_code: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status_code, media_type="application/json")
