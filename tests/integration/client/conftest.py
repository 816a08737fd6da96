import io
import tarfile
import threading

import pytest

from tests.lab.served_cluster import ServedCluster


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    with ServedCluster(tmp_path) as cluster:
        cluster.add_image("debian")
        monkeypatch.setenv("VMQ_URL", cluster.url)
        monkeypatch.setenv("VMQ_TOKEN", cluster.tokens["admin"])
        monkeypatch.chdir(tmp_path)
        yield cluster


@pytest.fixture
def statuses(cluster):
    """Plays the guests. Given for a job's name, the statuses of its attempts; others succeed."""
    statuses, is_over = {}, threading.Event()

    def finish(job):
        status = (statuses.get(job.name) or [0]).pop(0)
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            text, member = (job.entry or job.name).encode(), tarfile.TarInfo("out")
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text))
        cluster.print_to_console(job.id, f"{job.name} says {status}\n".encode(), "stdout")
        cluster.print_to_console(job.id, archive.getvalue(), "results")
        cluster.finish(job.id, status)

    def play():
        while not is_over.wait(0.02):
            cluster.clock.now += 0.01
            cluster.deliver()
            for job in client.jobs.list(flat=True, state="running"):
                cluster.clock.now += 0.01
                finish(job)

    client, guests = cluster.client(), threading.Thread(target=play)
    guests.start()
    yield statuses
    is_over.set()
    guests.join()
