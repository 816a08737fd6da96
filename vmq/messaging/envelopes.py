"""Signs each message with a key that only its host and the control plane have."""

import hashlib
import hmac
from collections.abc import Sequence
from typing import TypeVar

import msgspec

from vmq import __version__
from vmq.messaging.orders import Discard, Order, Resync
from vmq.messaging.reports import Report

PROTOCOL = 1
"""Increase it when old and new messages can no longer be mixed. The envelope never changes."""

_T = TypeVar("_T")


class BadMessage(Exception):
    """The message is malformed, forged or of another protocol."""


class Envelope(msgspec.Struct, frozen=True):
    host: str
    protocol: int
    version: str
    body: msgspec.Raw
    signature: str

    def is_signed_with(self, key: str) -> bool:
        expected = _sign(key, self.host, self.protocol, self.version, bytes(self.body))
        return hmac.compare_digest(self.signature.encode(), expected.encode())


def signing_key(host_token: str) -> str:
    """Derive the key, so that the database need not hold the token itself."""
    return hmac.new(host_token.encode(), b"vmq messages", hashlib.sha256).hexdigest()


def seal(host: str, key: str, content: Order | Resync | Discard | Sequence[Report]) -> str:
    body = msgspec.json.encode(content)
    signature = _sign(key, host, PROTOCOL, __version__, body)
    envelope = Envelope(host, PROTOCOL, __version__, msgspec.Raw(body), signature)
    return msgspec.json.encode(envelope).decode()


def read_envelope(message: str) -> Envelope:
    return _decode(message, Envelope)


def open_order(message: str, key: str) -> Order:
    return _open(message, key, Order)


def open_resync(message: str, key: str) -> Resync:
    return _open(message, key, Resync)


def open_discard(message: str, key: str) -> Discard:
    return _open(message, key, Discard)


def _open(message: str, key: str, kind: type[_T]) -> _T:
    envelope = read_envelope(message)
    if not envelope.is_signed_with(key):
        raise BadMessage("the order is not signed with this host's key")
    if envelope.protocol != PROTOCOL:
        raise BadMessage(f"the order is from vmq {envelope.version}, which is incompatible")
    return _decode(envelope.body, kind)


def read_reports(envelope: Envelope) -> list[Report]:
    return _decode(envelope.body, list[Report])


def _sign(key: str, host: str, protocol: int, version: str, body: bytes) -> str:
    header = msgspec.json.encode((host, protocol, version))
    return hmac.new(key.encode(), header + body, hashlib.sha256).hexdigest()


def _decode(text: str | msgspec.Raw, kind: type[_T]) -> _T:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, TypeError, UnicodeError, RecursionError) as error:
        raise BadMessage(str(error)) from None
