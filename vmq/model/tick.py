"""The built-in image `tick`: one boot sector, so that a first job needs no download.

It prints `tick 00000000`, `tick 00000001`, ... to the first serial port, a line for each beat of
the BIOS timer (18.2 a second), sleeps between them, and powers off on the ACPI button. The ACPI
ports are where SeaBIOS puts them on QEMU's machines.
"""

import hashlib
from functools import cache

from vmq.model.machine_code import assemble

_IMAGE_BYTES = 1 << 20
_BOOT_SIGNATURE = b"\x55\xaa"

# Real mode, loaded at 0x7c00.
_LISTING = """
00  31 c0        |         xor  ax, ax
02  8e d8        |         mov  ds, ax
04  fc           |         cld
05  66 31 db     |         xor  ebx, ebx      ; the count
08  ba 02 06     |         mov  dx, 0x602     ; ACPI event enable
0b  b8 00 01     |         mov  ax, 0x100     ; the power button
0e  ef           |         out  dx, ax
0f  be 5a 7c     | line:   mov  si, prefix
12  b9 05 00     |         mov  cx, 5
15  ac           | letter: lodsb
16  e8 32 00     |         call put
19  e2 fa        |         loop letter
1b  b1 08        |         mov  cl, 8
1d  66 c1 c3 04  | digit:  rol  ebx, 4        ; eight turns leave the count as it was
21  89 de        |         mov  si, bx
23  83 e6 0f     |         and  si, 15
26  8a 84 5f 7c  |         mov  al, [digits + si]
2a  e8 1e 00     |         call put
2d  e2 ee        |         loop digit
2f  b0 0a        |         mov  al, 10        ; line feed
31  e8 17 00     |         call put
34  66 43        |         inc  ebx
36  fb           |         sti
37  f4           |         hlt                ; until the timer's next beat
38  ba 00 06     |         mov  dx, 0x600     ; ACPI event status
3b  ed           |         in   ax, dx
3c  f6 c4 01     |         test ah, 1         ; the power button
3f  74 ce        |         jz   line
41  ba 04 06     |         mov  dx, 0x604     ; ACPI control
44  b8 00 20     |         mov  ax, 0x2000    ; enter sleep type 0, which is off
47  ef           |         out  dx, ax
48  f4           | off:    hlt
49  eb fd        |         jmp  off
4b  50           | put:    push ax
4c  ba fd 03     |         mov  dx, 0x3fd     ; serial line status
4f  ec           | busy:   in   al, dx
50  a8 20        |         test al, 0x20      ; ready for a byte
52  74 fb        |         jz   busy
54  58           |         pop  ax
55  ba f8 03     |         mov  dx, 0x3f8     ; serial data
58  ee           |         out  dx, al
59  c3           |         ret
"""
_PREFIX = b"tick "  # at 0x5a
_DIGITS = b"0123456789abcdef"  # at 0x5f


def tick_image() -> bytes:
    """The raw disk image."""
    sector = (assemble(_LISTING) + _PREFIX + _DIGITS).ljust(510, b"\0") + _BOOT_SIGNATURE
    return sector.ljust(_IMAGE_BYTES, b"\0")


@cache
def tick_sha256() -> str:
    return hashlib.sha256(tick_image()).hexdigest()
