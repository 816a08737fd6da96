"""The broker's URL, in one spelling, which the first release takes too if it names no Sentinel."""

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
    "sentinel": "sentinel",
    "sentinels": "sentinels",
}
"""Only these reach the transport that validates what hosts write."""
_TLS_NAMES = "ca_certs ca_data ca_path cert_reqs certfile check_hostname ciphers keyfile password"
_TLS_OPTIONS = {f"ssl_{name}" for name in _TLS_NAMES.split()}
_TCP_OPTIONS = {"connect_timeout", "credential_provider"} | _TLS_OPTIONS
_SENTINEL_OPTIONS = {"master_name", "sentinel_username", "sentinel_password"}
_OPTIONS = {
    "redis": _TCP_OPTIONS,
    "rediss": _TCP_OPTIONS,
    _SOCKET: {"virtual_host", "credential_provider"},
    "sentinel": _SENTINEL_OPTIONS,
    "sentinels": _SENTINEL_OPTIONS | _TLS_OPTIONS,
}
_CERT_REQS = {"required", "optional", "none", "CERT_REQUIRED", "CERT_OPTIONAL", "CERT_NONE"}
_MALFORMED = (
    "it must be like redis://:PASSWORD@HOST:6379/0 or unix:///PATH?db=0, "
    "with any / ? # [ ] in the password percent-encoded"
)
_MALFORMED_SENTINEL = (
    "with Sentinel it must be like sentinel://:PASSWORD@HOST:26379,HOST:26379/0?master_name=NAME, "
    "or sentinels:// for TLS, with any / ? # ; & + [ ] in a password percent-encoded"
)


def _normalized(secret: SecretStr) -> SecretStr:
    """No error repeats any part of the URL, since a mistyped one may have its password anywhere."""
    scheme, separator, rest = secret.get_secret_value().strip().partition("://")
    if "sentinel" in scheme.lower() and (scheme.lower() not in _SCHEMES or ";" in rest):
        raise ValueError(_MALFORMED_SENTINEL)
    if not separator or scheme.lower() not in _SCHEMES:
        schemes = "redis://, rediss://, valkey://, valkeys://, sentinel://, sentinels:// or unix://"
        raise ValueError(f"it must begin with {schemes}")
    if ";" in rest:
        raise ValueError("it must name one server; in a password, write ; as %3B")
    url = f"{_SCHEMES[scheme.lower()]}://{rest}"
    if url.startswith(_SOCKET):
        url = re.sub(r"([?&])db=", r"\1virtual_host=", url)  # as kombu calls it
    _check(url)
    return SecretStr(url)


def _check(url: str) -> None:
    is_sentinel = url.startswith("sentinel")
    malformed = ValueError(_MALFORMED_SENTINEL if is_sentinel else _MALFORMED)
    try:
        parts = urlsplit(url)
        names = parts.netloc.rpartition("@")[2].split(",")
        servers = [urlsplit(f"//{name}") for name in names]
        _ = [server.port for server in servers]
    except ValueError:
        raise malformed from None
    is_socket, options = parts.scheme == _SOCKET, dict(parse_qsl(parts.query))
    database = options.get("virtual_host", "") if is_socket else parts.path
    has_no_file = is_socket and (parts.hostname or not parts.path)
    if has_no_file or parts.fragment or not re.fullmatch("/?[0-9]*", database):
        raise malformed
    if is_sentinel:
        if "master_name" not in options or not all(_is_a_name(each.hostname) for each in servers):
            raise malformed
    elif len(servers) > 1:
        raise ValueError("it must name one server; only sentinel:// takes a list")
    known = _OPTIONS[parts.scheme]
    if options.keys() - known:
        raise ValueError(f"the only options that it takes after ? are {', '.join(sorted(known))}")
    if options.get("ssl_cert_reqs", "required") not in _CERT_REQS:
        raise ValueError("its ssl_cert_reqs must be required, optional or none")


def _is_a_name(host: str | None) -> bool:
    return bool(host) and " " not in str(host)


BrokerUrl = Annotated[SecretStr, AfterValidator(_normalized)]
