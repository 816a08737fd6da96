"""One cluster, with its routes in groups."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeVar

from vmq.client.commands import Commands
from vmq.client.connection import TIMEOUT_S, Connection, path
from vmq.client.discovery import find_endpoint
from vmq.client.jobs import Jobs
from vmq.client.operations import Operations
from vmq.client.retry import OUTAGE_S, Retrier
from vmq.client.vms import Vms

if TYPE_CHECKING:
    from vmq.client.accounts import Projects, Users
    from vmq.client.catalog import Images, Networks
    from vmq.client.data import Caches, Datasets
    from vmq.client.hosts import Hosts
    from vmq.client.limits import Limits
    from vmq.client.monitoring import Monitoring
    from vmq.client.nodes import Nodes
    from vmq.client.reports import Reports
    from vmq.client.reservations import Reservations
    from vmq.client.snapshots import Snapshots
    from vmq.client.templates import Templates
    from vmq.client.zones import Zones
    from vmq.model.views.cluster import ClusterView

_T = TypeVar("_T")


class Client:
    """Every method raises a `VmqError` when it fails. Threads may share a client.

    `url` may be several addresses of the cluster, as a list or with commas between them.

    The methods that wait go on through an outage of up to `outage_s`. `on_outage` is given a line
    for people when a long one begins, and another when it ends.
    """

    def __init__(
        self,
        url: str | Sequence[str] | None = None,
        token: str | None = None,
        *,
        ca_file: str | None = None,
        timeout_s: float = TIMEOUT_S,
        outage_s: float = OUTAGE_S,
        on_outage: Callable[[str], None] = lambda _: None,
    ) -> None:
        urls = url if url is None or isinstance(url, str) else ",".join(url)
        endpoint = find_endpoint(urls, token, ca_file)
        self._api = Connection(endpoint, timeout_s, Retrier(outage_s, on_outage))
        self.url = self._api.url
        self.jobs = Jobs(self._api)
        self.vms = Vms(self._api)
        self.commands = Commands(self._api)
        self.operations = Operations(self._api)

    # These groups are imported when first used, which saves `vmq list` a tenth of its time.

    @cached_property
    def hosts(self) -> "Hosts":
        from vmq.client.hosts import Hosts

        return Hosts(self._api)

    @cached_property
    def images(self) -> "Images":
        from vmq.client.catalog import Images

        return Images(self._api)

    @cached_property
    def snapshots(self) -> "Snapshots":
        from vmq.client.snapshots import Snapshots

        return Snapshots(self._api)

    @cached_property
    def datasets(self) -> "Datasets":
        from vmq.client.data import Datasets

        return Datasets(self._api)

    @cached_property
    def reservations(self) -> "Reservations":
        from vmq.client.reservations import Reservations

        return Reservations(self._api)

    @cached_property
    def caches(self) -> "Caches":
        from vmq.client.data import Caches

        return Caches(self._api)

    @cached_property
    def templates(self) -> "Templates":
        from vmq.client.templates import Templates

        return Templates(self._api)

    @cached_property
    def networks(self) -> "Networks":
        from vmq.client.catalog import Networks

        return Networks(self._api)

    @cached_property
    def projects(self) -> "Projects":
        from vmq.client.accounts import Projects

        return Projects(self._api)

    @cached_property
    def limits(self) -> "Limits":
        from vmq.client.limits import Limits

        return Limits(self._api)

    @cached_property
    def users(self) -> "Users":
        from vmq.client.accounts import Users

        return Users(self._api)

    @cached_property
    def zones(self) -> "Zones":
        from vmq.client.zones import Zones

        return Zones(self._api)

    @cached_property
    def reports(self) -> "Reports":
        from vmq.client.reports import Reports

        return Reports(self._api)

    @cached_property
    def monitoring(self) -> "Monitoring":
        from vmq.client.monitoring import Monitoring

        return Monitoring(self._api)

    @cached_property
    def nodes(self) -> "Nodes":
        from vmq.client.nodes import Nodes

        return Nodes(self._api)

    @property
    def current_url(self) -> str:
        """The one of the cluster's addresses that the next request goes to."""
        return self._api.failover.addresses.current

    def about(self) -> "ClusterView":
        """The cluster's version and time, and who the caller is."""
        from vmq.model.views.cluster import ClusterView

        return self._api.get(ClusterView, path("about"))

    def with_retries(self, request: Callable[[], _T]) -> _T:
        """Make a request that changes nothing, and repeat it through an outage."""
        return self._api.retrier.read(request)

    def close(self) -> None:
        self._api.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
