"""Users' uploads that go straight to SeaweedFS, and what a signed URL does not let them do."""

import gzip
import hashlib
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from random import Random

import httpx2
import pytest

from tests.lab.waiting import wait_for
from vmq.client import uploading
from vmq.client.retry import Unconfirmed
from vmq.control.files import cleanup, staging
from vmq.model.errors import Invalid, Refused, TooLarge
from vmq.model.tick import tick_image
from vmq.model.units import HOUR_S, MIB
from vmq.settings.s3 import S3
from vmq.store.receivers import each_block

DISK = tick_image() + Random(0).randbytes(MIB)
DISK_BYTES = len(DISK)


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def stored(cluster, sha256):
    return b"".join(cluster.plane.store.read(f"images/{sha256}"))


def assert_nothing_is_staged(cluster):
    store = cluster.plane.store
    assert (list(store.entries("staging/")), store.signer.uploads()) == ([], [])
    assert not any((cluster.plane.settings.data_dir / "incoming").iterdir())
    assert cluster.client().projects.storage("lab").kinds["uploads"] == 0


class Sender:
    """Makes the requests of an upload one by one, as a program in another language would."""

    def __init__(self, cluster, user):
        token = {"Authorization": f"Bearer {cluster.tokens[user]}"}
        self.api = httpx2.Client(base_url=cluster.url, headers=token, verify=False, trust_env=False)
        self.store = httpx2.Client(verify=False, trust_env=False)

    def close(self):
        self.api.close()
        self.store.close()

    def begin(self, size_bytes=DISK_BYTES):
        plan = {"kind": "image", "name": "base", "size_bytes": size_bytes}
        return self.api.post("/v1/uploads", json=plan)

    def sign(self, upload, number=1):
        return self.api.post(f"/v1/uploads/{upload}/parts/{number}")

    def put(self, signed, content=DISK, **headers):
        return self.store.put(signed["url"], content=content, headers=signed["headers"] | headers)

    def finish(self, upload, content=DISK, body=None):
        query = {"upload": upload, "upload_sha256": sha256(content)}
        return self.api.put("/v1/images/base", params=query, content=body)


@pytest.fixture
def ada(cluster):
    with closing(Sender(cluster, "ada")) as sender:
        yield sender


def test_an_image_goes_to_the_store_in_parts_and_one_that_is_cut_short_is_sent_again(
    cluster, public, caplog
):
    caplog.set_level(logging.INFO)
    disk = DISK.ljust(17 * MIB, b"\1")
    public.cut_after_bytes = 16 * MIB + MIB // 2
    image = cluster.client("ada").images.upload("base", [disk], size_bytes=len(disk))
    assert stored(cluster, image.sha256) == disk
    assert [head.split("partNumber=")[1][0] for head in public.requests] == ["1", "2", "2"]
    assert not any(cluster.tokens["ada"] in head for head in public.requests)
    assert "/staging/" in caplog.text
    assert "X-Amz-" not in caplog.text
    assert_nothing_is_staged(cluster)


def test_what_comes_through_the_store_is_checked_and_converted(cluster, public, tmp_path):
    client, page = cluster.client("ada"), b"<html>".ljust(MIB)
    packed = gzip.compress(DISK, 1)
    assert client.images.upload("base", [packed], size_bytes=len(packed)).sha256 == sha256(DISK)
    with pytest.raises(Refused, match="image page is refused: it is a web page"):
        client.images.upload("page", [page], size_bytes=len(page))
    (folder := tmp_path / "corpus").mkdir()
    (folder / "file").write_bytes(DISK)
    assert stored(cluster, client.datasets.add("corpus", folder).sha256)[:4] == b"hsqs"
    assert client.commands.send_folder(folder) == client.commands.send_folder(folder)
    assert len(public.requests) == 4
    with pytest.raises(Invalid, match="does not have the 9000000 bytes that it had"):
        client.images.upload("shrunk", [DISK], size_bytes=9_000_000)
    assert_nothing_is_staged(cluster)


def test_bytes_pass_through_the_api_for_older_clients_or_if_the_site_says_so(cluster, s3, public):
    assert stored(cluster, cluster.client().images.upload("old", [DISK]).sha256) == DISK
    api = cluster.add_api(s3=S3(**s3, signed_urls=False))
    image = cluster.client(api=api).images.upload("new", [DISK + b"!"], size_bytes=len(DISK) + 1)
    assert (stored(cluster, image.sha256), public.requests) == (DISK + b"!", [])


def test_a_url_takes_only_its_own_part_and_changes_nothing_afterwards(cluster, s3, ada):
    upload = ada.begin().json()["id"]
    signed = ada.sign(upload).json()
    assert ada.sign(upload, 2).json() == {"detail": "the upload has the parts 1 to 1"}
    for too_much in (DISK + b"!", iter([DISK, b"!"])):
        with suppress(httpx2.TransportError):  # the store may hang up before all is sent
            assert ada.put(signed, too_much).status_code == 403
    assert ada.store.get(signed["url"], headers=signed["headers"]).status_code == 403
    others = f"/{s3['bucket']}/{s3['prefix']}/images/{sha256(tick_image())}"
    with suppress(httpx2.TransportError):
        assert not ada.put(signed, **{"x-amz-copy-source": others}).is_success
    assert cluster.plane.store.signer.count_parts(*cluster.plane.store.signer.uploads()[0]) == 0

    assert ada.put(signed).is_success
    with closing(Sender(cluster, "admin")) as other:
        assert other.sign(upload).status_code == other.finish(upload).status_code == 404
    assert "has no body" in ada.finish(upload, body=b"both").json()["detail"]
    assert ada.finish(upload).status_code == 201
    with suppress(httpx2.TransportError):
        ada.put(signed, DISK[::-1])
    assert ada.finish(upload, DISK[::-1]).status_code == 404
    assert stored(cluster, sha256(DISK)) == DISK


@pytest.mark.parametrize(
    ("size_bytes", "fault"),
    [(len(DISK), "its checksum is wrong"), (17 * MIB, "has 1048576 bytes, and not 17825792")],
)
def test_an_upload_that_is_damaged_or_lacks_a_part_never_counts(cluster, ada, size_bytes, fault):
    upload, is_large = ada.begin(size_bytes).json()["id"], size_bytes > 16 * MIB
    part = DISK[:MIB] if is_large else DISK[:-1] + b"!"
    assert ada.put(ada.sign(upload, 1 + is_large).json(), part).is_success
    assert fault in ada.finish(upload).json()["detail"]
    assert [image.name for image in cluster.client().images.list()] == ["tick"]
    assert cluster.plane.files.contents() == {sha256(tick_image())}
    assert_nothing_is_staged(cluster)


def test_the_declared_size_counts_against_the_quota_from_the_beginning(cluster, ada, monkeypatch):
    first = ada.begin(15 * MIB).json()["id"]
    assert "while uploads under way hold 15 MiB" in ada.begin(6 * MIB).json()["detail"]
    monkeypatch.setattr(staging, "MAX_OPEN", 1)
    assert "user ada has 1 uploads under way" in (refusal := ada.begin(1)).json()["detail"]
    assert refusal.status_code == 429, "so that the client waits"
    assert ada.begin(-1).status_code == 422
    assert ada.api.delete(f"/v1/uploads/{first}").status_code == 204
    assert_nothing_is_staged(cluster)


def test_any_api_goes_on_with_an_upload_whose_url_has_expired(cluster, s3, ada):
    upload = ada.begin().json()["id"]
    ada.api.base_url = cluster.add_api(s3=S3(**s3, url_lifetime="1s")).url
    signed = ada.sign(upload).json()
    wait_for(lambda: "expired" in ada.put(signed, b"").text, "the URL to expire")
    ada.api.base_url = cluster.url
    assert ada.put(ada.sign(upload).json()).is_success
    assert ada.finish(upload).json()["sha256"] == sha256(DISK)


def test_a_folder_is_sent_though_the_store_is_away_at_first_and_then_an_answer_is_lost(
    cluster, private, public, tmp_path, monkeypatch
):
    client = cluster.client("ada")
    call, lost = client._api.call, []

    def lose_first_answer(*request, **options):
        answer = call(*request, **options)
        if "upload" in options.get("query", ()) and not lost:
            lost.append(answer)
            raise Unconfirmed("no answer")
        return answer

    monkeypatch.setattr(client._api, "call", lose_first_answer)
    (folder := tmp_path / "work").mkdir()
    (folder / "file").write_bytes(b"small")
    private.is_down = True
    with ThreadPoolExecutor() as threads:
        small = threads.submit(client.commands.send_folder, folder)
        wait_for(lambda: cluster.plane.store.failures, "the store to fail")
        private.is_down = False
        assert small.result()
    (folder / "file").write_bytes(DISK)
    assert client.commands.send_folder(folder) != lost[0]
    assert len(public.requests) == 2
    assert_nothing_is_staged(cluster)


def test_others_go_between_the_blocks_of_an_upload_that_is_being_checked(cluster, ada):
    upload = ada.begin().json()["id"]
    assert ada.put(ada.sign(upload).json()).is_success
    staged, blocks = staging.Staged(upload, sha256(DISK)), []
    steps = staging.instead_of_body(cluster.plane, "user ada", staged, each_block(blocks.append))
    assert [len(blocks) for _ in steps] == [0, 0, 1, 2]
    assert b"".join(blocks) == DISK


def test_an_upload_outlasts_its_wait_for_other_conversions(cluster, ada):
    upload = ada.begin().json()["id"]
    assert ada.put(ada.sign(upload).json()).is_success
    staged, blocks = staging.Staged(upload, sha256(DISK)), []
    steps = staging.instead_of_body(cluster.plane, "user ada", staged, each_block(blocks.append))
    next(steps)
    cluster.clock.now += cluster.plane.settings.limits.conversion_s
    cleanup.delete_abandoned_uploads(cluster.plane)
    list(steps)
    assert b"".join(blocks) == DISK


def test_a_refusal_after_a_lost_answer_leaves_the_upload_in_doubt(cluster):
    client = cluster.client("ada")
    answers = [Unconfirmed("no answer"), Refused("the name is taken")]

    def finish():
        raise answers.pop(0)

    client.about()
    with pytest.raises(Unconfirmed):
        uploading._finish(client._api, finish)


def test_the_largest_upload_fits_in_the_parts_that_s3_allows(cluster):
    plane, size_bytes = cluster.plane, 5 * 2**40
    begun = staging.begin(plane, "host a", None, size_bytes, "it")
    assert size_bytes / 10_000 <= begun.part_bytes < 5 * 2**30
    with pytest.raises(TooLarge, match="larger than S3's limit of 5 TiB"):
        staging.begin(plane, "host a", None, size_bytes + 1, "it")


def test_abandoned_uploads_are_deleted_and_those_under_way_are_not(cluster, ada):
    plane, store = cluster.plane, cluster.plane.store
    slow, left, joined = (ada.begin().json()["id"] for _ in range(3))
    for upload in (slow, left, joined):
        assert ada.put(ada.sign(upload).json()).is_success
    ids = dict(store.signer.uploads())
    store.signer.complete(f"staging/{joined}", ids[f"staging/{joined}"])  # and then its API died
    store.signer.begin(of_dead_api := f"images/{sha256(b'disk')}")
    for minutes in range(0, 70, 10):
        cleanup.delete_abandoned_uploads(plane)
        assert (of_dead_api in dict(store.signer.uploads())) == (minutes < 60)
        cluster.clock.now += HOUR_S / 6
        assert ada.sign(slow).is_success
    assert "the upload is over" in ada.finish(left).json()["detail"]
    assert ada.finish(slow).is_success
    assert_nothing_is_staged(cluster)
