"""The dates of a standing reservation."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from vmq.model.errors import Invalid, TooLarge
from vmq.model.reservations import ReservationSpec, occurrences_at
from vmq.model.units import DAY_S, HOUR_S, WEEK_S

BERLIN = ZoneInfo("Europe/Berlin")


def spec(at, every_s, days, **fields):
    first = datetime.fromisoformat(at).replace(tzinfo=BERLIN).astimezone(UTC)
    asked = {"name": "lab", "time_s": 60, "count": 1, "memory_mib": 128, "time_zone": BERLIN.key}
    repeats = {"at": first, "every_s": every_s, "until": first + timedelta(days=days)}
    return ReservationSpec(**asked | repeats | fields)


@pytest.mark.parametrize(
    ("at", "every_s", "days", "expected"),
    [
        ("2027-03-22T10:00", WEEK_S, 8, ["22 10:00+0100", "29 10:00+0200"]),
        ("2027-10-25T10:00", WEEK_S, 8, ["25 10:00+0200", "01 10:00+0100"]),
        ("2027-03-27T02:30", DAY_S, 2, ["27 02:30+0100", "28 03:30+0200", "29 02:30+0200"]),
        ("2027-10-30T02:30", DAY_S, 2.1, ["30 02:30+0200", "31 02:30+0200", "01 02:30+0100"]),
        ("2027-03-27T22:00", 12 * HOUR_S, 0.5, ["27 22:00+0100", "28 11:00+0200"]),
    ],
)
def test_only_whole_days_keep_their_local_hour(at, every_s, days, expected):
    starts = spec(at, every_s, days).starts()
    assert [datetime.fromtimestamp(s, BERLIN).strftime("%d %H:%M%z") for s in starts] == expected


def test_the_zone_is_by_default_that_of_the_start():
    in_utc = spec("2027-03-22T10:00", WEEK_S, 8, time_zone=None)
    assert in_utc.zone_name == "UTC"
    assert replace(in_utc, at=in_utc.at.astimezone(BERLIN)).zone_name == "Europe/Berlin"


def test_the_occurrences_are_limited_without_counting_them_all():
    assert len(spec("2027-05-01T00:00", HOUR_S, 999 / 24).starts()) == 1000
    with pytest.raises(TooLarge, match="at most 1,000 occurrences"):
        spec("2027-05-01T00:00", 61, 300_000).starts()


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"until": None}, "both --every and --until"),
        ({"until": datetime(2020, 1, 1, tzinfo=UTC)}, "cannot come before"),
        ({"time_s": DAY_S}, "--every must be longer than --time"),
        ({"time_s": float("nan")}, "time in seconds must be"),
        ({"count": 0}, "count must be"),
        ({"time_zone": "Berlin"}, "is not a time zone"),
        ({"time_zone": "Europe"}, "is not a time zone"),
        ({"time_zone": "../etc"}, "is not a time zone"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(fields, text):
    with pytest.raises(Invalid, match=text):
        ReservationSpec(**vars(spec("2027-05-01T00:00", DAY_S, 3)) | fields)


@pytest.mark.parametrize(
    ("when", "found"),
    [
        ("2027-05-02", [2, 3]),
        ("2027-05-02T00:30", [2]),
        ("2027-05-01T22:30:59z", [2]),
        ("2027-05-02T00:31", []),
    ],
)
def test_an_occurrence_is_named_by_its_local_date_or_a_time_within_it(when, found):
    starts = spec("2027-05-01T00:30", 12 * HOUR_S, 3).starts()
    assert occurrences_at(when, starts, 60, BERLIN.key) == [starts[index] for index in found]
