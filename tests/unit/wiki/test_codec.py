import ctypes
import re
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vmq.wiki.checksum import read_key
from vmq.wiki.errors import Code, WikiError
from vmq.wiki.framing import (
    HEADER_BYTES,
    MAX_BODY_BYTES,
    MAX_SKEW_S,
    body_length,
    open_envelope,
    signed_frame,
)
from vmq.wiki.names import JobLabel
from vmq.wiki.records import MAX_LIMIT_S, JobRecord, JobState, NodeRecord, NodeState
from vmq.wiki.replies import failure, listing
from vmq.wiki.requests import Request, SuspendJob, parse_request

NOW = datetime(2030, 1, 1, tzinfo=UTC)
WORD = r"[A-Za-z0-9._-]{1,63}"
RECORD = re.compile(rf"{WORD}:STATE=\w+;([A-Z]+={WORD}(:{WORD})*;)+")
MARKS = ["#", ";", ":", '"', "\\", "\n", " ", "STATE", "SC=-1", "CLIENT=", "ARG=", "<Envelope"]

seeded = settings(derandomize=True, deadline=None)
keys = st.integers(0, 2**32 - 1)
data = st.text(st.characters(min_codepoint=1, max_codepoint=127))
awkward = st.lists(st.sampled_from(MARKS) | st.text(max_size=40), max_size=5).map("".join)
words = st.lists(awkward, max_size=3).map(tuple)
labels = st.builds(JobLabel.of, awkward, st.integers(1, 10**18 - 1))
sizes = dict.fromkeys(("cpus", "memory_mib"), st.integers(0, 2**40))
nodes = st.builds(NodeRecord, name=awkward, state=st.sampled_from(NodeState), **sizes)
jobs = st.builds(
    JobRecord,
    label=labels,
    state=st.sampled_from(JobState),
    user=awkward,
    project=awkward,
    queued_at=st.just(NOW),
    limit_s=st.none() | st.integers(0, 10**12),
    vms=st.integers(1, 1024),
    hosts=words,
    qos=st.none() | awkward,
    **sizes,
)


def code_of(function, *arguments):
    with pytest.raises(WikiError) as refusal:
        function(*arguments)
    return refusal.value.code


@seeded
@given(st.text("0123456789abfxX+- ", max_size=8) | st.integers(-(2**66), 2**66).map(str))
def test_a_key_is_read_as_the_c_library_reads_it(text):
    assert read_key(text) == ctypes.CDLL(None).strtoul(text.encode(), None, 0) % 2**32


@seeded
@given(data, keys)
def test_what_is_signed_can_be_opened(text, key):
    frame = signed_frame(text, key, NOW)
    assert body_length(frame[:HEADER_BYTES]) == len(frame) - HEADER_BYTES
    assert open_envelope(frame[HEADER_BYTES:], key, NOW) == text


@seeded
@given(data, keys, st.integers(0), st.integers(0, 7))
def test_one_wrong_bit_in_the_body_or_the_key_is_refused(text, key, position, bit):
    body = bytearray(signed_frame(text, key, NOW)[HEADER_BYTES:])
    assert code_of(open_envelope, bytes(body), key ^ 1 << position % 32, NOW) is Code.BAD_CHECKSUM
    body[position % len(body)] ^= 1 << bit
    assert code_of(open_envelope, bytes(body), key, NOW) in (Code.BAD_CHECKSUM, Code.MALFORMED)


@pytest.mark.parametrize("direction", [-1, 1])
def test_a_time_too_far_from_ours_is_stale(direction):
    body = signed_frame("data", 1, NOW)[HEADER_BYTES:]
    edge = NOW + direction * timedelta(seconds=MAX_SKEW_S)
    assert open_envelope(body, 1, edge) == "data"
    assert code_of(open_envelope, body, 1, edge + direction * timedelta(seconds=1)) is Code.STALE


@pytest.mark.parametrize("header", [b"", b"0000006", b"00000000\n", b"-0000069\n", b"GET / HTT"])
def test_a_bad_header_is_refused(header):
    assert code_of(body_length, header) is Code.BAD_FRAME


def test_an_oversized_message_is_neither_read_nor_sent():
    assert body_length(b"%08d\n" % MAX_BODY_BYTES) == MAX_BODY_BYTES
    assert code_of(body_length, b"%08d\n" % (MAX_BODY_BYTES + 1)) is Code.TOO_LARGE
    assert code_of(signed_frame, "x" * MAX_BODY_BYTES, 1, NOW) is Code.TOO_LARGE


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ARG=0:ALL",
        "CMD=GETJOBS ARG=ALL",
        "CMD=GETJOBS ARG=99999999999999999999:ALL",
        "CMD=STARTJOB ARG=web.1",
        "CMD=STARTJOB ARG=web.1 TASKLIST=h1::h2",
        "CMD=CANCELJOB ARG=web.1 TYPE=WHIM",
        "CMD=SUSPENDJOB ARG=web",
    ],
)
def test_a_malformed_request_is_refused(text):
    assert code_of(parse_request, text) is Code.MALFORMED


def test_any_other_command_is_unknown():
    assert code_of(parse_request, "CMD=REQUEUEJOB ARG=web.1") is Code.UNKNOWN_COMMAND


@seeded
@given(
    st.sampled_from(["GETNODES", "GETJOBS", "STARTJOB", "CANCELJOB", "RESUMEJOB"]),
    st.text("0123456789:.aAL= ") | awkward,
    awkward,
)
def test_any_text_is_a_request_or_is_refused(command, argument, hosts):
    try:
        outcome = parse_request(f"CMD={command} ARG={argument} TASKLIST={hosts}")
    except WikiError as refusal:
        outcome = refusal.code
    assert isinstance(outcome, Request) or outcome is Code.MALFORMED


def test_a_query_selects_by_name_and_by_time():
    query = parse_request(f"CMD=GETJOBS ARG={int(NOW.timestamp())}:web.1:db.2").query
    assert query.selects("db.2", NOW)
    assert not query.selects("db.3", NOW)
    assert not query.selects("db.2", NOW - timedelta(seconds=1))


@seeded
@given(labels)
def test_a_job_comes_back_under_the_label_that_it_was_given(label):
    assert re.fullmatch(WORD, str(label))
    assert "STATE" not in str(label)
    assert parse_request(f"CMD=SUSPENDJOB ARG={label}") == SuspendJob(label)


@seeded
@given(st.lists(nodes, max_size=3) | st.lists(jobs, max_size=3))
def test_no_name_can_add_a_record_or_a_field(records):
    head, *texts = listing(records).split("#")
    assert head == f"SC=0 ARG={len(records)}"
    assert len(texts) == len(records)
    assert all(RECORD.fullmatch(text) for text in texts)


@seeded
@given(jobs)
def test_every_job_has_a_limit_with_which_maui_starts_it(job):
    limit_s = int(re.search(r";WCLIMIT=(\d+);", str(job))[1])
    assert 1 <= limit_s <= MAX_LIMIT_S
    assert limit_s == job.limit_s or job.limit_s in (None, 0) or job.limit_s > MAX_LIMIT_S


@seeded
@given(st.sampled_from(Code), awkward)
def test_no_message_can_pass_for_part_of_the_protocol(code, text):
    reply = failure(code, text)
    assert reply.isascii()
    assert re.fullmatch(rf"SC={code.value} RESPONSE=[^=<#;\n]*", reply)
