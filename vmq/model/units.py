"""Sizes, spans and times, as people type and read them."""

import math
import re
from datetime import UTC, datetime, timedelta, timezone
from fractions import Fraction

from vmq.model.errors import Invalid

MIB = 1024 * 1024
MINUTE_S, HOUR_S, DAY_S, WEEK_S = 60, 3600, 86400, 604800
MAX_SIZE_MIB = 1024**3
MAX_SPAN_S = 3650 * DAY_S

_NUMBER = r"[0-9]{1,15}(?:\.[0-9]{1,15})?"
_SIZE = re.compile(rf"({_NUMBER}) *([kmgt])(?:i?b?)")
_SIZE_UNITS_KIB = {"k": 1, "m": 1024, "g": 1024**2, "t": 1024**3}
_SPAN_UNITS_S = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), MINUTE_S),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), HOUR_S),
    **dict.fromkeys(("d", "day", "days"), DAY_S),
    **dict.fromkeys(("w", "week", "weeks"), WEEK_S),
}
_SPAN_PART = re.compile(rf"({_NUMBER}) *({'|'.join(_SPAN_UNITS_S)})(?![a-z]) *")
_CLOCK_SPAN = re.compile(
    r"(?![0-9]{4}-[0-9]{2}$)"  # 2030-01 is a month
    r"(?:(?P<d>[0-9]{1,9})-)?(?P<h>[0-9]{1,9})"
    r"(?::(?P<m>[0-9]{1,2})(?::(?P<s>[0-9]{1,2}(?:\.[0-9]{1,9})?))?)?"
)


class UnclearTime(Invalid):
    """A local time that names no moment, or two."""


def parse_size(text: str) -> int:
    """Return MiB, rounded up. Every unit is binary, so `4G`, `4GB` and `4GiB` are the same."""
    if text.strip() == "0":
        return 0
    match = _SIZE.fullmatch(text.strip().lower())
    if match is None:
        raise Invalid(f"{text!r} is not a size; write a number and a unit, like 512M or 4G")
    size_mib = math.ceil(Fraction(match[1]) * _SIZE_UNITS_KIB[match[2]] / 1024)
    if size_mib > MAX_SIZE_MIB:
        raise Invalid(f"{text!r} is too large; the limit is {format_size(MAX_SIZE_MIB)}")
    return size_mib


def parse_span(text: str) -> float:
    """Return the seconds in a span such as `90s` or `2h30m`, or Slurm's `1-12:00:00`."""
    plain = text.strip().lower()
    if plain == "0":
        return 0.0
    span_s = sum(float(count) * _SPAN_UNITS_S[unit] for count, unit in _span_parts(plain))
    if span_s > MAX_SPAN_S:
        raise Invalid(f"{text!r} is too long; the limit is {format_span(MAX_SPAN_S)}")
    return span_s


def _span_parts(text: str) -> list[tuple[str, str]]:
    """Each number with its unit."""
    if text and not _SPAN_PART.sub("", text):
        return _SPAN_PART.findall(text)
    clock = _CLOCK_SPAN.fullmatch(text)
    if clock and (clock["d"] or clock["s"]):
        return [(count, unit) for unit, count in clock.groupdict("0").items()]
    if clock and clock["m"]:  # minutes and seconds to Slurm, hours and minutes to most people
        left, right = int(clock["h"]), int(clock["m"])
        raise Invalid(f"{text!r} is ambiguous; write {left}h{right}m or {left}m{right}s")
    if text in ("unlimited", "infinite"):
        raise Invalid(f"{text!r} is not a span; give a length, like 7d, or leave it out")
    raise Invalid(
        f"{text!r} is not a span; write numbers with units, like 90s, 2h30m or 7d, or [D-]HH:MM:SS"
    )


def parse_time(text: str) -> datetime:
    """Read an ISO 8601 time, which is local unless it carries an offset."""
    try:
        return to_utc(datetime.fromisoformat(text.strip().upper()))
    except UnclearTime:
        raise
    except (ValueError, OverflowError):
        raise Invalid(
            f"{text!r} is not a time; write ISO 8601, like 2030-01-31T14:00 or 2030-01-31T14:00Z"
        ) from None


def to_utc(time: datetime) -> datetime:
    """Refuse a time that a change of the clocks skips or, if it has no zone, repeats.

    In a zone, `fold` says which of the two is meant.
    """
    before_s, after_s = (_utc_offset_s(time.replace(fold=fold)) for fold in (0, 1))
    if before_s < after_s or (before_s > after_s and time.tzinfo is None):
        fault = (
            "does not exist, since the clocks go forward"
            if before_s < after_s
            else "comes twice, since the clocks go back"
        )
        zones = (timezone(timedelta(seconds=offset_s)) for offset_s in (before_s, after_s))
        choices = " or ".join(time.replace(tzinfo=zone).isoformat() for zone in zones)
        wall = time.replace(tzinfo=None).isoformat()
        raise UnclearTime(f"the local time {wall} {fault}; add an offset, as in {choices}")
    return time.astimezone(UTC)


def _utc_offset_s(time: datetime) -> int:
    return round(time.replace(tzinfo=UTC).timestamp() - time.timestamp())


def to_datetime(at: float) -> datetime:
    """Inside vmq a time is seconds since 1970; at its edges it is a datetime in UTC."""
    return datetime.fromtimestamp(at, UTC)


def optional_time(at: float | None) -> datetime | None:
    return None if at is None or math.isinf(at) else to_datetime(at)


def format_size(size_mib: float) -> str:
    for unit, unit_mib in (("TiB", 1024**2), ("GiB", 1024)):
        if size_mib >= unit_mib:
            return f"{round(size_mib / unit_mib, 2):g} {unit}"
    return f"{round(size_mib, 1):g} MiB"


def format_bytes(size_bytes: int) -> str:
    """Like `format_size`, but a small file is not rounded to nothing."""
    if 0 < size_bytes < MIB:
        return f"{-(-size_bytes // 1024)} KiB"
    return format_size(size_bytes / MIB)


def format_span(span_s: float) -> str:
    """Write a span, to the second, so that `parse_span` reads it back."""
    rest, parts = round(span_s), []
    for unit in "dhms":
        count, rest = divmod(rest, _SPAN_UNITS_S[unit])
        if count:
            parts.append(f"{count}{unit}")
    return "".join(parts) or "0s"


def format_time(at: float) -> str:
    """Write a time, rounded up to the second, so that `parse_time` reads it back."""
    return to_datetime(math.ceil(at)).strftime("%Y-%m-%dT%H:%M:%SZ")


def format_local_time(time: datetime) -> str:
    """With its offset only if the local time comes twice."""
    local = time.astimezone()
    wall = local.replace(tzinfo=None)
    is_repeated = _utc_offset_s(wall.replace(fold=0)) != _utc_offset_s(wall.replace(fold=1))
    return local.strftime("%Y-%m-%d %H:%M:%S" + ("%z" if is_repeated else ""))
