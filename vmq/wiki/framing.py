"""The two wrappers around a Wiki message: a length, and inside it a signed envelope.

00000069
CK=78f7d3efc9e05505 TS=1798184286 AUTH=root DT=CMD=GETNODES ARG=0:ALL
"""

import re
from datetime import datetime

from vmq.wiki.checksum import checksum
from vmq.wiki.errors import Code, WikiError

HEADER_BYTES = 9
MAX_BODY_BYTES = 2 << 20
"""The most that Maui accepts."""
MAX_SKEW_S = 300

_HEADER = re.compile(rb"\d{8}\n")
_ENVELOPE = re.compile(
    rb"CK=(?P<checksum>[0-9a-f]{16}) (?P<signed>TS=(?P<time>\d{1,12}) AUTH=\S* DT=(?P<data>.*))",
    re.DOTALL,
)


def body_length(header: bytes) -> int:
    """How many bytes follow a frame's first `HEADER_BYTES`."""
    if not _HEADER.fullmatch(header) or not int(header):
        raise WikiError(Code.BAD_FRAME, "a frame must begin with its length, in eight digits")
    return _within_limit(int(header))


def open_envelope(body: bytes, key: int, now: datetime) -> str:
    """Return the data in a frame's body, if it is fresh and was signed with the key."""
    envelope = _ENVELOPE.fullmatch(body.removesuffix(b"\0"))
    if not envelope:
        raise WikiError(Code.MALFORMED, "the request is not signed, so set AUTHTYPE to CHECKSUM")
    if envelope["checksum"] != checksum(envelope["signed"], key):
        raise WikiError(
            Code.BAD_CHECKSUM, "the checksum is wrong, so give Maui and vmq the same key"
        )
    skew_s = abs(now.timestamp() - int(envelope["time"]))
    if skew_s > MAX_SKEW_S:
        raise WikiError(
            Code.STALE, f"the request's time is {skew_s:.0f} s out, so check the clocks"
        )
    if not envelope["data"].isascii():
        raise WikiError(Code.MALFORMED, "the request is not ASCII")
    return envelope["data"].decode()


def signed_frame(data: str, key: int, now: datetime, sender: str = "vmq") -> bytes:
    """The whole frame, ready to send."""
    signed = f"TS={int(now.timestamp())} AUTH={sender} DT={data}".encode("ascii")
    body = b"CK=%s %s" % (checksum(signed, key), signed)
    return b"%08d\n%s" % (_within_limit(len(body)), body)


def _within_limit(length: int) -> int:
    if length > MAX_BODY_BYTES:
        raise WikiError(
            Code.TOO_LARGE, f"a message of {length} bytes is past the limit of {MAX_BODY_BYTES}"
        )
    return length
