"""The codec against what a real Maui sent, accepted and rejected."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest

from vmq.wiki.checksum import read_key
from vmq.wiki.errors import Code, WikiError
from vmq.wiki.framing import HEADER_BYTES, body_length, open_envelope, signed_frame
from vmq.wiki.names import JobLabel
from vmq.wiki.records import JobRecord, JobState, NodeRecord, NodeState
from vmq.wiki.replies import listing, success
from vmq.wiki.requests import (
    CancelCause,
    CancelJob,
    GetJobs,
    GetNodes,
    Query,
    ResumeJob,
    StartJob,
    SuspendJob,
    parse_request,
)

PACKETS = json.loads(Path(__file__).with_name("maui_packets.json").read_text())
KEY = PACKETS["key"]
EXCHANGES = PACKETS["exchanges"]


def at(unix_time):
    return datetime.fromtimestamp(unix_time, UTC)


def sent_at(frame):
    return at(int(re.search(r"TS=(\d+)", frame)[1]))


def read(frame, key=KEY, now=None):
    header, body = frame.encode()[:HEADER_BYTES], frame.encode()[HEADER_BYTES:]
    assert body_length(header) == len(body)
    return open_envelope(body, key, now or sent_at(frame))


@pytest.mark.parametrize("exchange", EXCHANGES, ids=lambda exchange: exchange["command"])
def test_both_frames_of_an_exchange_are_read_and_written_byte_for_byte(exchange):
    assert read(exchange["request"]) == exchange["command"]
    for frame, sender in ((exchange["request"], "root"), (exchange["reply"], "vmq")):
        assert signed_frame(read(frame), KEY, sent_at(frame), sender) == frame.encode()


def test_maui_sends_six_kinds_of_request():
    everything = Query(at(0), None)
    assert {parse_request(exchange["command"]) for exchange in EXCHANGES} >= {
        GetNodes(everything),
        GetJobs(everything),
        StartJob(JobLabel("big", 2), ("h2", "h1", "h1")),
        CancelJob(JobLabel("web", 1), CancelCause.ADMIN),
        CancelJob(JobLabel("short", 3), CancelCause.WALLCLOCK),
        SuspendJob(JobLabel("s", 4)),
        ResumeJob(JobLabel("s", 4)),
    }


def test_our_replies_are_those_that_maui_accepted():
    node = NodeRecord(name="h1", state=NodeState.USABLE, cpus=4, memory_mib=8192)
    waiting = JobRecord(
        label=JobLabel.of("lo", 1),
        state=JobState.IDLE,
        user="nobody",
        project="nogroup",
        queued_at=at(1798184426),
        limit_s=3600,
        vms=8,
        cpus=1,
        memory_mib=512,
        qos="lo",
    )
    hosts = ("h2",) * 4 + ("h1",) * 4
    suspended = replace(waiting, state=JobState.SUSPENDED, hosts=hosts, started_at=at(1798184441))
    ended = replace(
        suspended,
        label=JobLabel.of("hi", 2),
        state=JobState.COMPLETED,
        qos="hi",
        queued_at=at(1798184438),
        started_at=at(1798184445),
        ended_at=at(1798184448),
    )
    assert {read(exchange["reply"]) for exchange in EXCHANGES} >= {
        success(),
        listing([node, replace(node, name="h2")]),
        listing([waiting]),
        listing([suspended, ended]),
    }


@pytest.mark.parametrize("case", PACKETS["keys"], ids=lambda case: case["text"])
def test_a_key_is_read_as_maui_read_it(case):
    assert read_key(case["text"]) == case["key"]
    assert read(case["request"], case["key"]) == "CMD=GETNODES ARG=0:ALL"


def test_we_refuse_what_maui_rejected_and_what_is_unsigned():
    def code(frame):
        with pytest.raises(WikiError) as refusal:
            read(frame, now=at(1798184431))
        return refusal.value.code

    codes = [code(case["reply"]) for case in PACKETS["rejected_replies"]]
    assert codes == [Code.BAD_CHECKSUM, Code.STALE, Code.BAD_CHECKSUM]
    assert code(PACKETS["unsigned_request"]) is Code.MALFORMED


def test_a_trailing_nul_is_dropped():
    assert read(PACKETS["reply_with_nul"]).endswith("CMEMORY=8192;")
