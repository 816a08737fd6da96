"""Clusters in memory, each with its real API on loopback. Nothing happens until `sync`."""

from contextlib import ExitStack
from functools import cached_property
from itertools import count

import pytest

from tests.lab.served_cluster import ServedCluster
from vmq.client import JobSpec
from vmq.federation import handover, polling
from vmq.model.views.zones import ZoneChange


class Site(ServedCluster):
    def __init__(self, folder, hosts, *, seed, **options):
        super().__init__(folder, hosts, **options)
        self.plane.random.seed(f"site {seed}")
        with self.plane.write() as tx:
            tx.cluster.id = tx.random.randbytes(16).hex()

    @cached_property
    def admin(self):
        return self.client()

    def add_zone(self, name, child, **weights):
        child.admin.zones.summary()  # its first answer can take longer than a zone may
        token = child.add_user(f"parent{len(child.tokens)}", "default")
        return self.admin.zones.add(name, ZoneChange(url=child.url, token=token, **weights))

    def send(self, name=None, *, zone="east", by="admin", image="tick", **fields):
        return self.client(by).jobs.submit(JobSpec(image=image, name=name, zone=zone, **fields))

    def sync(self, *children, polls=1):
        """Deliver the children's messages, and run the parent's periodic tasks for zones."""
        for _ in range(polls):
            self.clock.now += self.plane.settings.zones.poll_s
            for host in self.hosts.values():
                host.beat()
            self.deliver()
            handover.run_due(self.plane)
            for child in children:
                child.deliver()
            polling.poll_due(self.plane)


@pytest.fixture
def site(tmp_path):
    seeds = count()

    def site(hosts=1, **options):
        folder = tmp_path / str(seed := next(seeds))
        folder.mkdir()
        return stack.enter_context(Site(folder, hosts, seed=seed, **options))

    with ExitStack() as stack:
        yield site


@pytest.fixture
def east(site):
    return site(cpus=2)


@pytest.fixture
def parent(site, east):
    parent = site(cpus=2)
    parent.add_zone("east", east)
    return parent
