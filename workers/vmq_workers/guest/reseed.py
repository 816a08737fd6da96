"""A tiny program that sets a clone's clock and gives its kernel new random numbers.

Clones would otherwise draw the same ones. Writing to `/dev/urandom` changes nothing until the
kernel next reseeds itself, and making it do so takes an ioctl, for which a shell has no command.
"""

import struct

from vmq.model.machine_code import assemble

SEED_BYTES = 64
_LOAD_ADDRESS = 0x400000
_HEADERS_BYTES = 120

# It reads `record` from standard input. Standard output is /dev/urandom.
_LISTING = """
00  48 83 c4 80     | add  rsp, -128
04  31 c0           | xor  eax, eax         ; read(0, rsp, 88)
06  31 ff           | xor  edi, edi
08  48 89 e6        | mov  rsi, rsp
0b  ba 58 00 00 00  | mov  edx, 88
10  0f 05           | syscall
12  b8 e3 00 00 00  | mov  eax, 227         ; clock_settime(CLOCK_REALTIME, rsp)
17  0f 05           | syscall
19  89 c3           | mov  ebx, eax         ; collects the errors
1b  b8 10 00 00 00  | mov  eax, 16          ; ioctl(1, RNDADDENTROPY, rsp + 16)
20  ff c7           | inc  edi
22  be 03 52 08 40  | mov  esi, 0x40085203
27  48 8d 54 24 10  | lea  rdx, [rsp + 16]
2c  0f 05           | syscall
2e  09 c3           | or   ebx, eax
30  b8 10 00 00 00  | mov  eax, 16          ; ioctl(1, RNDRESEEDCRNG)
35  be 07 52 00 00  | mov  esi, 0x5207
3a  0f 05           | syscall
3c  09 c3           | or   ebx, eax
3e  89 df           | mov  edi, ebx         ; exit(ebx)
40  b8 3c 00 00 00  | mov  eax, 60
45  0f 05           | syscall
"""


def program() -> bytes:
    """A static ELF file for Linux on x86-64, with one segment."""
    code = assemble(_LISTING)
    size_bytes, entry = _HEADERS_BYTES + len(code), _LOAD_ADDRESS + _HEADERS_BYTES
    header = struct.pack("<16sHHIQQQIHHH6x", b"\x7fELF\2\1\1", 2, 62, 1, entry, 64, 0, 0, 64, 56, 1)
    segment = struct.pack("<IIQQQQQQ", 1, 5, 0, _LOAD_ADDRESS, 0, size_bytes, size_bytes, 4096)
    return header + segment + code


def record(now: float, seed: bytes) -> bytes:
    """The kernel's `timespec`, and then its `rand_pool_info`."""
    timespec = struct.pack("<qq", int(now), int(now % 1 * 10**9))
    return timespec + struct.pack(f"<ii{SEED_BYTES}s", 8 * SEED_BYTES, SEED_BYTES, seed)
