"""Maui's keyed checksum. It catches a wrong key but protects nothing: a packet reveals the key."""

import binascii
import re

_WORD = 0xFFFF_FFFF
_MAX_C_LONG = (1 << 64) - 1
_ROUNDS = (
    (0xCBA4E531, 0x12BE4590),
    (0x537158EB, 0xAB54CE58),
    (0x145CDC3C, 0x6954C7A6),
    (0x0D3FDEB2, 0x15A2CA46),
)
_C_NUMBER = re.compile(
    r"\s*(?P<sign>[+-]?)(?:0[xX](?P<hex>[0-9a-fA-F]+)|(?P<octal>0[0-7]*)|(?P<decimal>\d*))",
    re.ASCII,
)
_BASES = {"hex": 16, "octal": 8, "decimal": 10}


def checksum(message: bytes, key: int) -> bytes:
    """Sixteen hexadecimal digits: four Feistel rounds over the message's CRC and the key."""
    left, right = binascii.crc_hqx(message, 0), key
    for before, after in _ROUNDS:
        high, low = divmod(right ^ before, 1 << 16)
        squares = (low * low - high * high - 1) & _WORD
        swapped = (squares << 16 | squares >> 16) & _WORD
        left, right = right, left ^ (((swapped ^ after) + low * high) & _WORD)
    return b"%08x%08x" % (left, right)


def read_key(text: str) -> int:
    """Read a key as Maui does, with C's `strtoul`: `0777` is octal, and `secret` is 0."""
    number = _C_NUMBER.match(text)
    assert number, "the pattern matches even an empty text"
    value = sum(int(number[name] or "0", base) for name, base in _BASES.items())
    if value > _MAX_C_LONG:
        return _WORD
    return (-value if number["sign"] == "-" else value) & _WORD
