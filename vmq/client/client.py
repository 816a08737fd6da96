"""One cluster, with its routes in groups."""

from typing import Self

from vmq.client.accounts import Projects, Users
from vmq.client.catalog import Images, Networks
from vmq.client.commands import Commands
from vmq.client.connection import TIMEOUT_S, Connection, path
from vmq.client.discovery import find_endpoint
from vmq.client.hosts import Hosts
from vmq.client.jobs import Jobs
from vmq.client.monitoring import Monitoring
from vmq.client.operations import Operations
from vmq.client.reports import Reports
from vmq.client.vms import Vms
from vmq.client.zones import Zones
from vmq.model.views.cluster import ClusterView


class Client:
    """Every method raises a `VmqError` when it fails. Threads may share a client."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        ca_file: str | None = None,
        timeout_s: float = TIMEOUT_S,
    ) -> None:
        self._api = Connection(find_endpoint(url, token, ca_file), timeout_s)
        self.url = self._api.url
        self.jobs = Jobs(self._api)
        self.vms = Vms(self._api)
        self.commands = Commands(self._api)
        self.operations = Operations(self._api)
        self.hosts = Hosts(self._api)
        self.images = Images(self._api)
        self.networks = Networks(self._api)
        self.projects = Projects(self._api)
        self.users = Users(self._api)
        self.zones = Zones(self._api)
        self.reports = Reports(self._api)
        self.monitoring = Monitoring(self._api)

    def about(self) -> ClusterView:
        """The cluster's version and time, and who the caller is."""
        return self._api.get(ClusterView, path("about"))

    def close(self) -> None:
        self._api.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
