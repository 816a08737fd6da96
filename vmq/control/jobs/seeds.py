"""Checks what a new job passes to its guests: user data, ssh keys and a command.

`JobSpec` cannot, since it must also open the jobs that were stored before these rules.
"""

from collections.abc import Sequence

import msgspec

from vmq.model.errors import Invalid, TooLarge
from vmq.model.jobs import JobSpec
from vmq.model.ssh_keys import public_keys
from vmq.model.user_data import check_gzip, user_data_bytes


def check(spec: JobSpec, max_kib: int) -> None:
    user_data = user_data_bytes(spec.user_data, is_base64=spec.user_data_base64)
    command = msgspec.json.encode(spec.command) if spec.command else b""
    if len(user_data + "".join(spec.ssh_keys).encode() + command) > max_kib * 1024:
        raise TooLarge(f"user data, ssh keys and a command may together take at most {max_kib} KiB")
    check_gzip(user_data)


def one_key_each(entries: Sequence[str]) -> tuple[str, ...]:
    """An entry may be the text of a whole file."""
    keys: list[str] = []
    for index, entry in enumerate(entries):
        try:
            keys += public_keys(entry)
        except Invalid as error:
            raise Invalid(f"ssh_keys[{index}]: {error}") from None
    return tuple(keys)
