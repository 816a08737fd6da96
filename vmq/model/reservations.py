"""What a person asks for when they book a standing reservation, and the dates that it comes to."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import count, islice, takewhile
from typing import ClassVar
from zoneinfo import ZoneInfo

from vmq.model.errors import Invalid, TooLarge
from vmq.model.jobs import MAX_CPUS, MIN_MEMORY_MIB, YEARS
from vmq.model.names import check_name
from vmq.model.units import DAY_S, MAX_SIZE_MIB, MAX_SPAN_S, format_span, to_utc

MAX_OCCURRENCES = 1000
MAX_SEATS = 10_000


@dataclass(frozen=True, kw_only=True)
class ReservationSpec:
    """Seats for `count` VMs of a project, for `time_s` from `at`, and perhaps again and again."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}  # so that the API rejects a misspelt field

    name: str
    project: str | None = None
    at: datetime
    time_s: float
    count: int
    cpus: int = 1
    memory_mib: int
    """Like `cpus`, of one seat."""
    every_s: float | None = None
    until: datetime | None = None
    """No occurrence starts later."""
    time_zone: str | None = None
    """Such as `Europe/Berlin`. An interval of whole days keeps its hour there. By default, that of
    `at` if it is a `ZoneInfo`, and otherwise UTC."""
    where: str | None = None
    skip: tuple[str, ...] = ()
    """Dates or times in ISO 8601, whose occurrences are left out."""

    def __post_init__(self) -> None:
        check_name("reservation", self.name)
        find_zone(self.zone_name)
        for field, what, value, low, high in (
            ("count", "count", self.count, 1, MAX_SEATS),
            ("cpus", "cpus", self.cpus, 1, MAX_CPUS),
            ("memory_mib", "memory in MiB", self.memory_mib, MIN_MEMORY_MIB, MAX_SIZE_MIB),
            ("time_s", "time in seconds", self.time_s, 1, MAX_SPAN_S),
            ("every_s", "the interval in seconds", self.every_s, 1, MAX_SPAN_S),
            ("skip", "the number of dates to skip", len(self.skip), 0, MAX_OCCURRENCES),
        ):
            if value is not None and not low <= value <= high:
                raise Invalid(f"{what} must be from {low} to {high}, not {value}", field=field)
        for time in filter(None, (self.at, self.until)):
            if time.tzinfo is None:
                raise Invalid("a reservation's times need a time zone, like 2030-01-31T14:00Z")
            if time.year not in YEARS:
                raise Invalid(f"a reservation must be in a year from {YEARS[0]} to {YEARS[-1]}")
        if (self.every_s is None) != (self.until is None):
            raise Invalid("give both --every and --until, or neither", field="until")
        if self.until and to_utc(self.until) < to_utc(self.at):
            raise Invalid("a reservation's --until cannot come before its --at", field="until")
        if self.every_s and self.every_s <= self.time_s:
            raise Invalid(
                f"--every must be longer than --time, which is {format_span(self.time_s)}",
                field="every_s",
            )

    @property
    def zone_name(self) -> str:
        return self.time_zone or str(getattr(self.at.tzinfo, "key", None) or "UTC")

    def starts(self) -> list[float]:
        """Of all occurrences, also those that are to be skipped."""
        last = (self.until or self.at).timestamp()
        starts = list(islice(takewhile(last.__ge__, self._endless()), MAX_OCCURRENCES + 1))
        if len(starts) > MAX_OCCURRENCES:
            raise TooLarge(
                f"a reservation may have at most {MAX_OCCURRENCES:,} occurrences; give an earlier "
                "--until or a longer --every",
                field="until",
            )
        return starts

    def _endless(self) -> Iterator[float]:
        yield (first := self.at.timestamp())
        if self.every_s is None:
            return
        # With `fold` 0, a time that the clocks skip is late by as much as they go forward, and one
        # that they repeat is the first of the two.
        local = self.at.astimezone(find_zone(self.zone_name)).replace(fold=0)
        for later_s in count(self.every_s, self.every_s):
            if keeps_local_time(self.every_s):
                yield (local + timedelta(seconds=later_s)).timestamp()
            else:
                yield first + later_s


def keeps_local_time(every_s: float | None) -> bool:
    return every_s is not None and every_s % DAY_S == 0


def find_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise Invalid(
            f"{name!r} is not a time zone; name one like Europe/Berlin", field="time_zone"
        ) from None


def parse_date_or_time(text: str) -> date | datetime:
    """The time has a zone only if the text gives an offset."""
    for parse in (date.fromisoformat, datetime.fromisoformat):
        with suppress(ValueError):
            if (parsed := parse(text.strip().upper())).year in YEARS:
                return parsed
    raise Invalid(f"{text!r} is not a date or a time; write 2030-01-31 or 2030-01-31T14:00")


def occurrences_at(when: str, starts: Sequence[float], time_s: float, zone: str) -> list[float]:
    """Those that start on a date, or the one under way at a time. Both are read in the zone."""
    parsed, local = parse_date_or_time(when), find_zone(zone)
    if not isinstance(parsed, datetime):
        return [start for start in starts if datetime.fromtimestamp(start, local).date() == parsed]
    at = parsed.replace(tzinfo=parsed.tzinfo or local).timestamp()
    # Times are shown to the second, so one that is typed back may be a little early.
    return [start for start in starts if start - 1 < at < start + time_s][-1:]
