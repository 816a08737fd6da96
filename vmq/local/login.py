"""Saves the URL of a remote cluster, and a token for it."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

from vmq.client import Client
from vmq.client.discovery import Endpoint, endpoint_file, home, login_file, read_endpoint
from vmq.local.addresses import is_loopback
from vmq.local.home import save
from vmq.local.short_path import make_folder
from vmq.model.addresses import split_urls
from vmq.model.errors import Invalid, Refused, Unauthenticated, Unreachable
from vmq.model.views.cluster import ClusterView

_CHECK_S = 5.0
_URL = re.compile(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:[0-9]+)?(/[^\s?#]*)?", re.IGNORECASE)


def check_url(url: str) -> str:
    urls = split_urls(url)
    if not all(map(_URL.fullmatch, urls)):
        raise Invalid("a cluster's URL is written like https://vmq.example.org:8642")
    return ",".join(urls)


def is_unencrypted(url: str) -> bool:
    """Whether a token sent there would cross a network unencrypted."""
    parts = urlsplit(url)
    return parts.scheme == "http" and not is_loopback(parts.hostname or "")


def log_in(
    url: str, token: str, ca_file: Path | None, warn: Callable[[str], None] = lambda _: None
) -> ClusterView:
    """Nothing is saved unless one address takes the token, and none refuses it."""
    if not re.fullmatch("[!-~]+", token := token.strip()):
        raise Invalid("that is not a token; an admin issues one with `vmq user token NAME`")
    trusted = trusted_file(ca_file)
    with Client(url, token, ca_file=trusted) as client:
        about = client.about()
    for other in split_urls(url):
        if other != client.current_url:
            _check_address(other, token, trusted, warn)
    make_folder(home())
    save(login_file(), Endpoint(url, token, trusted))
    return about


def _check_address(url: str, token: str, ca_file: str | None, warn: Callable[[str], None]) -> None:
    try:
        with Client(url, token, ca_file=ca_file, timeout_s=_CHECK_S) as client:
            client.about()
    except Unauthenticated:
        raise Refused(f"{url} refuses the token that another address takes; leave it out") from None
    except Unreachable:
        warn(f"{url} does not answer now, and is saved all the same; `vmq doctor` says why")


def trusted_file(ca_file: Path | None) -> str | None:
    return str(ca_file.absolute()) if ca_file else os.environ.get("VMQ_CA_FILE")


def log_out() -> bool:
    """Return whether there was a login. The file is not read, since it may be damaged."""
    existed = login_file().exists()
    login_file().unlink(missing_ok=True)
    return existed


def endpoint_warnings() -> Iterator[str]:
    """Warn if commands may not go to the cluster that a logged-in user expects."""
    if (login := read_endpoint(login_file())) is None:
        return
    if (named := os.environ.get("VMQ_URL")) and named.rstrip("/") != login.url:
        yield f"VMQ_URL is set, so commands go to {named} until you unset it"
    elif (local := read_endpoint(endpoint_file())) and local.url != login.url:
        yield f"commands go to {login.url}, and not to the local cluster, until `vmq logout`"
    if os.environ.get("VMQ_TOKEN"):
        yield "VMQ_TOKEN is set, so it is sent in place of the saved token until you unset it"
