"""Finds the cluster to talk to."""

import os
from pathlib import Path

import msgspec

from vmq.model.addresses import split_urls
from vmq.model.errors import Unreachable


class Endpoint(msgspec.Struct, frozen=True):
    url: str
    """Several are separated by commas."""
    token: str
    ca_file: str | None = None


class NoCluster(Unreachable):
    """Nothing says which cluster to talk to."""


def home() -> Path:
    """Where a local cluster keeps its state."""
    if given := os.environ.get("VMQ_HOME"):
        return Path(given).expanduser().absolute()
    return Path("/var/lib/vmq") if os.geteuid() == 0 else Path.home() / ".local/state/vmq"


def endpoint_file() -> Path:
    """What `vmq up` leaves for clients: an `Endpoint` as JSON."""
    return home() / "client.json"


def login_file() -> Path:
    """What `vmq login` saves, in the same form."""
    return home() / "login.json"


def find_endpoint(url: str | None, token: str | None, ca_file: str | None) -> Endpoint:
    """Take what is given, then the environment, then the login, then the local cluster.

    A login wins even while a local cluster is up, so that `vmq up` and `vmq down` never change
    where the next command goes.
    """
    url = url or os.environ.get("VMQ_URL")
    token = token or os.environ.get("VMQ_TOKEN")
    ca_file = ca_file or os.environ.get("VMQ_CA_FILE")
    if url and token:
        return Endpoint(url, token, ca_file)
    for saved in map(read_endpoint, (login_file(), endpoint_file())):
        # A saved token goes only to the cluster that issued it.
        if saved and set(split_urls(url or saved.url)) <= set(split_urls(saved.url)):
            return Endpoint(
                (url or saved.url).rstrip("/"), token or saved.token, ca_file or saved.ca_file
            )
    if url:
        raise Unreachable(f"there is no token for {url}; set VMQ_TOKEN, or run `vmq login {url}`")
    raise NoCluster(
        f"there is no cluster in {home()}; start one with `vmq up --detach`, "
        "run `vmq login URL`, or set VMQ_URL and VMQ_TOKEN"
    )


def read_endpoint(path: Path) -> Endpoint | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Endpoint)
    except FileNotFoundError:
        return None
    except (OSError, msgspec.DecodeError) as error:
        raise Unreachable(f"cannot read {path}: {error}") from None
