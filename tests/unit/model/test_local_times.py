"""A local time must name exactly one moment, by whichever way it comes in."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from click.testing import CliRunner

from tests.lab.time_zones import local_zone
from vmq.cli.main import vmq
from vmq.cli.output import cell
from vmq.client import Client, JobSpec
from vmq.model.errors import Invalid
from vmq.model.units import parse_time
from vmq.simulation.reading import read_workload

BERLIN = ZoneInfo("Europe/Berlin")
SKIPPED, REPEATED = "2027-03-28T02:30", "2027-10-31T02:30"


@pytest.fixture(autouse=True)
def _in_berlin():
    with local_zone("Europe/Berlin"):
        yield


@pytest.mark.parametrize(
    ("zone", "text", "message"),
    [
        ("Europe/Berlin", SKIPPED, r"does not exist.*02:30:00\+01:00 or .*02:30:00\+02:00"),
        ("Europe/Berlin", REPEATED, r"comes twice.*02:30:00\+02:00 or .*02:30:00\+01:00"),
        ("Europe/Berlin", "2027-03-28T02:00", "does not exist"),
        ("Europe/Dublin", "2027-10-31T01:30", "comes twice"),
        ("America/New_York", "2027-11-07T01:59:59", "comes twice.*-04:00 or .*-05:00"),
        ("America/Santiago", "2022-09-11", "does not exist"),
        ("Australia/Lord_Howe", "2027-10-03T02:15", r"does not exist.*\+10:30 or .*\+11:00"),
    ],
)
def test_a_skipped_or_repeated_time_is_refused_with_both_offsets(zone, text, message):
    with local_zone(zone), pytest.raises(Invalid, match=message):
        parse_time(text)


@pytest.mark.parametrize(
    ("text", "in_utc"),
    [
        ("2027-03-28T01:59", "00:59"),
        ("2027-03-28T03:00", "01:00"),
        ("2027-10-31T01:59", "23:59"),
        ("2027-10-31T03:00", "02:00"),
        (f"{REPEATED}+02:00", "00:30"),
        (f"{REPEATED}+01:00", "01:30"),
    ],
)
def test_times_beside_the_change_and_times_with_an_offset_are_read(text, in_utc):
    assert parse_time(text).strftime("%H:%M") == in_utc


@pytest.mark.parametrize("time", [SKIPPED, REPEATED])
@pytest.mark.parametrize(
    "line",
    [
        "submit --image tick --at {}",
        "submit --image tick --deadline {}",
        "submit -f {}.toml",
        "host maintenance add a --time 1h --at {}",
        "host maintenance add a --until {}",
        "usage --since {}",
        "export --until {}",
    ],
)
def test_every_option_and_job_files_refuse_it(line, time, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / f"{time}.toml").write_text(f'image = "tick"\nat = {time}:00')
    result = CliRunner().invoke(vmq, line.format(time), standalone_mode=False)
    assert "add an offset" in str(result.exception)


@pytest.mark.parametrize("time", [SKIPPED, REPEATED])
def test_a_workload_refuses_it_by_its_line(time, tmp_path):
    (path := tmp_path / "jobs.csv").write_text(f"submit,run\n{time},60\n")
    with pytest.raises(Invalid, match=r"line 2: submit: .*add an offset"):
        read_workload(path)


@pytest.mark.parametrize(
    ("zone", "message"), [(BERLIN, "does not exist"), (None, "needs? a time zone")]
)
def test_the_client_refuses_it_before_sending_anything(zone, message):
    time = datetime.fromisoformat(SKIPPED).replace(tzinfo=zone)
    with Client("http://127.0.0.1", "token") as client:
        client.close()
        for call in (
            lambda: JobSpec(image="tick", at=time),
            lambda: JobSpec(image="tick", deadline=time),
            lambda: client.hosts.book_maintenance("a", time, datetime(2030, 1, 1, tzinfo=UTC)),
            lambda: client.reports.usage(since=time),
            lambda: client.reports.workload(until=time),
        ):
            with pytest.raises(Invalid, match=message):
                call()


def test_a_fold_chooses_between_repeated_times():
    first = datetime(2027, 10, 31, 2, 45, tzinfo=BERLIN)
    half_an_hour_later = first.replace(minute=15, fold=1)
    JobSpec(image="tick", at=first, deadline=half_an_hour_later)
    with pytest.raises(Invalid, match="must come after"):
        JobSpec(image="tick", at=half_an_hour_later, deadline=first)


def test_a_time_is_shown_with_its_offset_only_if_it_is_repeated():
    shown = [cell(datetime(2027, 10, 31, hour, 30, tzinfo=UTC))[11:] for hour in (0, 1, 2)]
    assert shown == ["02:30:00+0200", "02:30:00+0100", "03:30:00"]
