"""User data that is not text. It travels as base64, and reaches the guest as it was given."""

import base64
import gzip
import io
import zlib

from vmq.model.errors import Invalid, TooLarge
from vmq.model.units import MIB, format_size

GZIP_MAGIC = b"\x1f\x8b"
MAX_UNPACKED_MIB = 4


def user_data_bytes(user_data: str | None, *, is_base64: bool) -> bytes:
    if not is_base64:
        return (user_data or "").encode()
    try:
        return base64.b64decode("".join((user_data or "").split()), validate=True)
    except ValueError:
        raise Invalid("user_data is not base64; encode it, or leave out user_data_base64") from None


def check_gzip(data: bytes) -> None:
    """cloud-init would pass over damaged gzip data without a word."""
    if not data.startswith(GZIP_MAGIC):
        return
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_MIB * MIB + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Invalid("the gzipped user data is cut short or damaged; compress it again") from None
    if len(unpacked) > MAX_UNPACKED_MIB * MIB:
        raise TooLarge(f"user data may unpack to at most {format_size(MAX_UNPACKED_MIB)}")
