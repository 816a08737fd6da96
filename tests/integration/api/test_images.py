import gzip
import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from vmq.control.files.cleanup import delete_unused_files
from vmq.model.errors import NotFound
from vmq.store.file_leases import LEASE_S

DISK = b"a raw disk".ljust(4096, b"\0")
SHA256 = hashlib.sha256(DISK).hexdigest()
PACKED = gzip.compress(DISK)


class LikeApache(SimpleHTTPRequestHandler):
    def end_headers(self):
        if self.path.endswith(".gz"):
            self.send_header("Content-Encoding", "gzip")
        super().end_headers()


def stored_images(cluster):
    return {path.name for path in (cluster.plane.settings.data_dir / "images").iterdir()}


def clean_up_later(cluster, api):
    cluster.clock.now += LEASE_S + cluster.plane.settings.timing.retry_window_s
    delete_unused_files(cluster.plane)


@pytest.fixture
def web_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    (folder / "disk.img").write_bytes(DISK)
    (folder / "disk.img.gz").write_bytes(PACKED)
    handler = partial(LikeApache, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_an_image_is_fetched_from_a_url_and_checked(api, web_folder):
    def fetch(url, **query):
        return api.post("/v1/images/disk/fetch", json={"url": url}, params=query).json()

    assert "404" in fetch(f"{web_folder}/missing")["detail"]
    assert "must begin with http" in fetch("file:///disk.img")["detail"]
    assert f"checksum is {SHA256}" in fetch(f"{web_folder}/disk.img", sha256="0" * 64)["detail"]
    added = fetch(f"{web_folder}/disk.img", sha256=SHA256.upper())
    assert (added["sha256"], added["format"], added["shared"]) == (SHA256, "raw", True)


@pytest.mark.parametrize("algorithm", ["sha256", "sha512"])
@pytest.mark.parametrize("is_fetched", [False, True])
def test_the_checksum_is_of_the_file_as_given(cluster, api, web_folder, algorithm, is_fetched):
    def add(checked):
        query = {algorithm: hashlib.new(algorithm, checked).hexdigest()}
        if is_fetched:
            body = {"url": f"{web_folder}/disk.img.gz"}
            return api.post("/v1/images/disk/fetch", json=body, params=query).json()
        return api.put("/v1/images/disk", content=PACKED, params=query).json()

    before = stored_images(cluster)
    assert f"checksum is {hashlib.new(algorithm, PACKED).hexdigest()}" in add(DISK)["detail"]
    added = add(PACKED)
    assert (added["sha256"], added["size_bytes"]) == (SHA256, len(DISK))
    assert stored_images(cluster) - before == {SHA256}


@pytest.mark.parametrize(
    ("content", "query", "status"),
    [
        pytest.param(DISK, {"sha256": "0" * 64}, 409, id="wrong checksum"),
        pytest.param(DISK, {"sha256": SHA256, "sha512": "0" * 128}, 409, id="one of two"),
        pytest.param(DISK, {"sha256": "abc"}, 422, id="no checksum"),
        pytest.param(DISK, {"sha512": SHA256}, 422, id="the other checksum"),
        pytest.param(DISK * 513, {}, 413, id="too large"),
        pytest.param(gzip.compress(DISK * 513), {}, 413, id="too large once unpacked"),
        pytest.param(PACKED[:-1], {}, 409, id="cut short"),
    ],
)
def test_a_refused_upload_leaves_nothing(cluster, api, content, query, status):
    before = stored_images(cluster)
    assert api.put("/v1/images/disk", content=content, params=query).status_code == status
    assert [image["name"] for image in api.get("/v1/images").json()] == ["tick"]
    assert stored_images(cluster) == before
    assert not any((cluster.plane.settings.data_dir / "incoming").iterdir())


def test_an_image_is_private_to_its_project_until_it_is_shared(cluster, api):
    for project, user in (("one", "ada"), ("two", "bob")):
        cluster.add_project(project)
        cluster.add_user(user, project)
    as_ada = {"Authorization": f"Bearer {cluster.tokens['ada']}"}
    api.put("/v1/images/base", content=DISK, headers=as_ada)
    assert cluster.submit(image="base", by="ada").image == "base"
    with pytest.raises(NotFound, match="no image 'base'"):
        cluster.submit(image="base", by="bob")
    api.post("/v1/images/base/share", headers=as_ada)
    assert cluster.submit(image="base", by="bob").image == "base"


def test_the_file_of_a_removed_image_stays_while_a_job_needs_it(cluster, api):
    api.put("/v1/images/base", content=DISK)
    cluster.submit("web", image="base")
    cluster.act("web", "hold")
    api.delete("/v1/images/base")
    clean_up_later(cluster, api)
    assert SHA256 in stored_images(cluster)
    cluster.act("web", "destroy")
    clean_up_later(cluster, api)
    assert SHA256 not in stored_images(cluster)


def test_tick_is_built_in(api):
    assert "built in" in api.delete("/v1/images/tick").json()["detail"]
