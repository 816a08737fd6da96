"""Saves the URL of a remote cluster, and a token for it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from vmq.client import Client
from vmq.client.discovery import Endpoint, endpoint_file, home, login_file, read_endpoint
from vmq.local.addresses import is_loopback
from vmq.local.home import save
from vmq.local.short_path import make_folder
from vmq.model.errors import Invalid
from vmq.model.views.cluster import ClusterView

_URL = re.compile(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:[0-9]+)?(/[^\s?#]*)?", re.IGNORECASE)


def check_url(url: str) -> str:
    if not _URL.fullmatch(url):
        raise Invalid("a cluster's URL is written like https://vmq.example.org:8642")
    return url.rstrip("/")


def is_unencrypted(url: str) -> bool:
    """Whether a token sent there would cross a network unencrypted."""
    parts = urlsplit(url)
    return parts.scheme == "http" and not is_loopback(parts.hostname or "")


def log_in(url: str, token: str, ca_file: Path | None) -> ClusterView:
    """Nothing is saved unless the cluster takes the token."""
    if not re.fullmatch("[!-~]+", token := token.strip()):
        raise Invalid("that is not a token; an admin issues one with `vmq user token NAME`")
    trusted = trusted_file(ca_file)
    with Client(url, token, ca_file=trusted) as client:
        about = client.about()
    make_folder(home())
    save(login_file(), Endpoint(url, token, trusted))
    return about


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
