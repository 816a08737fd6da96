"""Reads public keys, in the format of OpenSSH's `authorized_keys` and `.pub` files.

No message quotes a line, since what was given by mistake may be a secret.
"""

import base64
import binascii
import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from vmq.model.errors import BadLine, Invalid

_OPTION = (
    r'[a-z-]+="(?:[^"\\]|\\.)*"|restrict|cert-authority'
    r"|(?:no-)?(?:pty|user-rc|(?:agent|port|x11)-forwarding|(?:touch|verify)-required)"
)
_KEY = re.compile(
    rf"(?:(?i:{_OPTION})(?:,(?i:{_OPTION}))*[ \t]+)?"
    r"(?P<type>(?:ssh|ecdsa|sk)-\S+)[ \t]+(?P<data>\S+)(?P<comment>.*)"
)
_KEY_IN_COMMENT = re.compile(r"\sAAAA[A-Za-z0-9+/]{60}")
_STRINGS_IN_KEY = {
    "ssh-rsa": 2,
    "ssh-dss": 4,
    "ecdsa-sha2-nistp": 2,
    "sk-ssh-ed25519": 2,
    "sk-ecdsa-sha2-nistp": 3,
}
"""How many follow the name of a type that begins so. Any other type has at least one."""
_CERTIFICATE = "-cert-v01@openssh.com"
_CERTIFICATE_FIELDS = (12, None, None, 16, None, None, None, None, None)
"""What follows a certificate's nonce and key: the bytes of numbers, or None for a string."""
_OTHER_FORMATS = {
    "PRIVATE KEY": "a private key; give the public one, which ends in .pub",
    "PuTTY-User-Key": "a private key; give the public one, as PuTTYgen shows it for OpenSSH",
    "BEGIN SSH2": "not in OpenSSH's format; convert it with `ssh-keygen -i -f`",
    "BEGIN PUBLIC KEY": "not in OpenSSH's format; convert it with `ssh-keygen -i -m PKCS8 -f`",
    "BEGIN RSA PUBLIC KEY": "not in OpenSSH's format; convert it with `ssh-keygen -i -m PEM -f`",
}


@dataclass(frozen=True)
class KeyDescription:
    type: str
    fingerprint: str
    """As `ssh-keygen -l` prints it. A certificate's is that of the whole certificate."""
    comment: str


def describe(line: str) -> KeyDescription:
    """For a line that `public_keys` has given."""
    key = _KEY.fullmatch(line)
    assert key is not None, "only a key that has been checked is described"
    digest = base64.b64encode(hashlib.sha256(base64.b64decode(key["data"])).digest()).decode()
    return KeyDescription(key["type"], f"SHA256:{digest.rstrip('=')}", key["comment"].strip())


def fingerprints(lines: Iterable[str]) -> set[str]:
    """Leaves out the lines that are no key, which the first release let a job have."""
    return {describe(line).fingerprint for line in lines if not _fault_of(line)}


def public_keys(text: str) -> tuple[str, ...]:
    """The lines that hold keys. Any other must be blank or a comment."""
    keys = []
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
        if not line or line.startswith("#"):
            continue
        if fault := _fault_of(line):
            raise BadLine(number, fault)
        keys.append(line)
    if not keys:
        raise Invalid("it holds no key; give a public key, such as ~/.ssh/id_ed25519.pub")
    return tuple(keys)


def _fault_of(line: str) -> str | None:
    key = _KEY.fullmatch(line)
    if key is None:
        what = next((what for mark, what in _OTHER_FORMATS.items() if mark in line), None)
        return "it is " + (what or "not a public key; write one a line, as `ssh-ed25519 AAAA…`")
    if not _is_whole(key["type"], key["data"]):
        return "the key is cut short or damaged; copy it again, all on one line"
    if _KEY_IN_COMMENT.search(key["comment"]):
        return "a second key follows the first; put each on a line of its own"
    return None


def _is_whole(kind: str, data: str) -> bool:
    """The data is the type's name and then its fields. A string has its length before it."""
    try:
        blob = base64.b64decode(data, validate=True)
    except (binascii.Error, ValueError):
        return False
    name = kind.encode(errors="replace")
    if not blob.startswith(len(name).to_bytes(4) + name):
        return False
    strings = next((n for start, n in _STRINGS_IN_KEY.items() if kind.startswith(start)), 1)
    fields: tuple[int | None, ...] = (None,) * (1 + strings)
    if kind.endswith(_CERTIFICATE):
        fields += (None, *_CERTIFICATE_FIELDS)
    end = 0
    for size in fields:
        end += size or 4 + int.from_bytes(blob[end : end + 4])
    return end <= len(blob)
