from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vmq.model.errors import Invalid
from vmq.model.units import (
    MAX_SPAN_S,
    format_size,
    format_span,
    format_time,
    parse_size,
    parse_span,
    parse_time,
)


@pytest.mark.parametrize(
    ("text", "size_mib"),
    [("512M", 512), ("4G", 4096), ("4GiB", 4096), (" 4 gb ", 4096), ("1.5g", 1536), ("1k", 1)],
)
def test_sizes(text, size_mib):
    assert parse_size(text) == size_mib


@pytest.mark.parametrize("text", ["", "512", "-1G", "1,5G", "4X", "G", "nanG", "1e3M", "2000T"])
def test_what_is_no_size_or_is_ambiguous_is_refused(text):
    with pytest.raises(Invalid, match=r"not a size|too large"):
        parse_size(text)


@pytest.mark.parametrize(
    ("text", "span_s"),
    [("90s", 90), ("2h30m", 9000), ("2H 30 min", 9000), ("1.5d", 129_600), ("1 week", 604_800)],
)
def test_spans(text, span_s):
    assert parse_span(text) == span_s


@pytest.mark.parametrize(
    ("text", "span_s"),
    [
        ("02:00:00", 7200),
        ("0:05:30", 330),
        ("168:00:00", 604_800),
        ("00:90:00", 5400),
        ("1-00:00:00", 86_400),
        ("1-12", 129_600),
        ("2-0", 172_800),
        ("0-10:30", 37_800),
        ("1000-00:00:01", 86_400_001),
    ],
)
def test_slurms_spans(text, span_s):
    assert parse_span(text) == span_s


@pytest.mark.parametrize(
    "text",
    [
        *("", "90", "-5m", "2h30", "1month", "5ms", "9999w", "UNLIMITED"),
        *("1-", "-1:00:00", "1:2:3:4", "2030-01", "2030-01-31", "9999-00:00:00"),
    ],
)
def test_what_is_no_span_is_refused(text):
    with pytest.raises(Invalid, match=r"not a span|too long"):
        parse_span(text)


def test_a_span_with_one_colon_is_ambiguous():
    with pytest.raises(Invalid, match="ambiguous; write 10h30m or 10m30s"):
        parse_span("10:30")


@pytest.mark.parametrize("text", ["2030-01-31T14:00Z", "2030-01-31t14:00z", "2030-01-31 15:00+01"])
def test_times(text):
    assert parse_time(text) == datetime(2030, 1, 31, 14, tzinfo=UTC)


def test_a_time_without_an_offset_is_local():
    assert parse_time("2030-01-31T14:00") == datetime(2030, 1, 31, 14).astimezone()


@pytest.mark.parametrize("text", ["tomorrow", "01/02/2030", "2030-13-01", "0001-01-01T00:00+14"])
def test_what_is_no_time_is_refused(text):
    with pytest.raises(Invalid, match="ISO 8601"):
        parse_time(text)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, MAX_SPAN_S), st.integers(1, 1023))
def test_what_is_written_reads_back(seconds, size_mib):
    assert parse_span(format_span(seconds)) == seconds
    assert parse_time(format_time(seconds)).timestamp() == seconds
    assert parse_size(format_size(size_mib)) == size_mib
