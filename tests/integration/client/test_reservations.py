"""`vmq reservation`, from the command line down."""

import json
import time

import pytest
import tzlocal

from vmq.cli.main import run

ADD = "reservation add lab --time 2h --count 2 --memory 256M"


@pytest.fixture
def vmq(cluster, capsys):
    def vmq(line, code=0):
        assert run(line.split()) == code
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    return vmq


@pytest.fixture
def in_berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Europe/Berlin")
        time.tzset()
        tzlocal.reload_localzone()
        yield
    time.tzset()
    tzlocal.reload_localzone()


def test_a_term_is_booked_in_the_callers_zone_and_a_date_is_skipped(vmq, in_berlin):
    added = vmq(f"{ADD} --at 2030-03-18T10:00 --every 7d --until 2030-04-15 --skip 2030-03-18")
    assert added == (
        "reservation lab has 2 seats for 2h, 4 times from 2030-03-25 10:00:00 to "
        "2030-04-15 10:00:00\n"
    )
    vmq("submit --image debian --name ada --reservation lab")
    assert "it starts with reservation lab at 2030-03-25T09:00:00Z" in vmq("why ada")

    assert "it has 3 left" in vmq("reservation skip default:lab 2030-04-08")
    assert "it has 2 left" in vmq("reservation skip lab 2030-04-15T10:00")
    assert "no occurrence to come at 2030-04-02" in vmq("reservation skip lab 2030-04-02", 1)
    (view,) = json.loads(vmq("reservation list --json"))
    assert view["starts"] == ["2030-03-25T09:00:00Z", "2030-04-01T08:00:00Z"]
    assert (view["time_zone"], view["jobs"]) == ("Europe/Berlin", 1)
    row = " ".join(vmq("reservation list").splitlines()[1].split())
    assert row == "lab default 2 1 256 MiB 2h 7d 2030-03-25 10:00:00 2030-04-01 10:00:00 2 3 1"

    vmq("reservation remove lab")
    assert vmq("reservation list") == "no reservation is booked\n"
    assert "its reservation lab is over" in vmq("show ada")


def test_times_are_read_in_the_zone_that_is_named_and_must_name_one_moment(vmq, in_berlin):
    zone = "--time-zone America/New_York"
    assert "does not exist" in vmq(f"{ADD} --at 2030-03-31T02:30", 2)
    assert "does not exist" in vmq(f"{ADD} --at 2030-03-10T02:30 {zone}", 2)
    assert "comes twice" in vmq(f"{ADD} --at 2030-11-03T01:30 {zone}", 2)
    assert "is not a date or a time" in vmq(f"{ADD} --at monday", 2)
    assert "1,000 occurrences" in vmq(f"{ADD} --at 2030-01-01 --every 3h --until 2999-01-01", 1)

    view = json.loads(vmq(f"{ADD} --at 2030-03-31T02:30 {zone} --json"))

    assert view["starts"] == ["2030-03-31T06:30:00Z"]
