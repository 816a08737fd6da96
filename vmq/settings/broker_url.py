"""The broker's URL, in the one spelling that every release's services and workers take."""

import re
from typing import Annotated
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, SecretStr

_SOCKET = "redis+socket"
_SCHEMES = {
    "redis": "redis",
    "valkey": "redis",
    "rediss": "rediss",
    "valkeys": "rediss",
    "redis+socket": _SOCKET,
    "valkey+socket": _SOCKET,
    "unix": _SOCKET,
}
"""Only these reach the transport that validates what hosts write."""
_TLS_OPTIONS = "ca_certs ca_data ca_path cert_reqs certfile check_hostname ciphers keyfile password"
_TCP_OPTIONS = {"connect_timeout", "credential_provider"} | {
    f"ssl_{name}" for name in _TLS_OPTIONS.split()
}
_SOCKET_OPTIONS = {"virtual_host", "credential_provider"}
_CERT_REQS = {"required", "optional", "none", "CERT_REQUIRED", "CERT_OPTIONAL", "CERT_NONE"}
_MALFORMED = (
    "it must be like redis://:PASSWORD@HOST:6379/0 or unix:///PATH?db=0, "
    "with any / ? # [ ] in the password percent-encoded"
)


def _normalized(secret: SecretStr) -> SecretStr:
    """No error repeats any part of the URL, since a mistyped one may have its password anywhere."""
    scheme, separator, rest = secret.get_secret_value().strip().partition("://")
    if "sentinel" in scheme.lower():
        raise ValueError("vmq cannot use Sentinel; name the server, like redis://HOST:6379/0")
    if not separator or scheme.lower() not in _SCHEMES:
        raise ValueError("it must begin with redis://, rediss://, valkey://, valkeys:// or unix://")
    if ";" in rest:
        raise ValueError("it must name one server; in a password, write ; as %3B")
    url = f"{_SCHEMES[scheme.lower()]}://{rest}"
    if url.startswith(_SOCKET):
        url = re.sub(r"([?&])db=", r"\1virtual_host=", url)  # as kombu calls it
    _check(url)
    return SecretStr(url)


def _check(url: str) -> None:
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise ValueError(_MALFORMED) from None
    is_socket, options = parts.scheme == _SOCKET, dict(parse_qsl(parts.query))
    database = options.get("virtual_host", "") if is_socket else parts.path
    has_no_file = is_socket and (parts.hostname or not parts.path)
    if has_no_file or parts.fragment or not re.fullmatch("/?[0-9]*", database):
        raise ValueError(_MALFORMED)
    known = _SOCKET_OPTIONS if is_socket else _TCP_OPTIONS
    if options.keys() - known:
        raise ValueError(f"the only options that it takes after ? are {', '.join(sorted(known))}")
    if options.get("ssl_cert_reqs", "required") not in _CERT_REQS:
        raise ValueError("its ssl_cert_reqs must be required, optional or none")


BrokerUrl = Annotated[SecretStr, AfterValidator(_normalized)]
