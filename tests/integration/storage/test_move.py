"""`vmq storage move`, from a folder as the first release wrote it."""

import hashlib
from random import Random

import pytest
import tomli_w
from click.testing import CliRunner

from tests.lab.served_cluster import ServedCluster
from vmq.cli.storage import move
from vmq.model.errors import Refused, StoreAway, VmqError
from vmq.model.units import MIB
from vmq.settings.s3 import S3

IMAGE = Random(0).randbytes(MIB)
IMAGE_KEY = f"images/{hashlib.sha256(IMAGE).hexdigest()}"
SEGMENT = "output/vm/console/00000000000000000007.000000000{}"


@pytest.fixture
def cluster(tmp_path):
    with ServedCluster(tmp_path, hosts=0) as cluster:
        for key, content in {
            IMAGE_KEY: IMAGE,
            "transfers/9/memory": b"saved",
            SEGMENT.format(0): b"first ",
            SEGMENT.format(1): b"second",
            "incoming/tmp1234": b"half",
        }.items():
            (tmp_path / "data" / key).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "data" / key).write_bytes(content)
        yield cluster


@pytest.fixture
def run(cluster, tmp_path, s3):
    def run(s3=s3):
        database_url = cluster.plane.settings.database_url.get_secret_value()
        table = {"database_url": database_url, "broker_url": "redis://", "s3": s3}
        config = tmp_path / "control.toml"
        config.write_text(tomli_w.dumps(table | {"data_dir": str(tmp_path / "data")}))
        return CliRunner().invoke(move, ["--config", config], catch_exceptions=False).output

    return run


def test_a_move_goes_on_after_an_outage_and_then_copies_only_what_is_new(
    cluster, run, s3, private, tmp_path, monkeypatch
):
    def go_down_at_a_large_file(size_bytes):
        private.is_down |= size_bytes > 10_000
        return not private.is_down

    with monkeypatch.context() as patch:
        patch.setattr(private, "lets_pass", go_down_at_a_large_file)
        with pytest.raises(StoreAway, match="cannot use the store at"):
            run()
    private.is_down = False
    assert "you may delete images, transfers and output" in run()
    with (tmp_path / "data" / SEGMENT.format(1)).open("ab") as segment:
        segment.write(b" and more")
    assert "checked: 1 (1 KiB); there already: 4" in run()

    moved = cluster.add_api(s3=S3(**s3), data_dir=tmp_path / "scratch").server.plane
    assert b"".join(moved.store.read(IMAGE_KEY)) == IMAGE
    assert b"".join(moved.store.read("transfers/9/memory")) == b"saved"
    assert b"".join(moved.output.blocks("vm", "console")) == b"first second and more"
    assert (tmp_path / "data" / IMAGE_KEY).read_bytes() == IMAGE
    moved.store.delete([IMAGE_KEY])
    assert "checked: 1 (1 MiB)" in run()


def test_a_damaged_file_is_named_and_the_rest_is_moved(run, s3, seaweedfs, tmp_path):
    (tmp_path / "data" / IMAGE_KEY).write_bytes(IMAGE[:-1])
    with pytest.raises(Refused, match="files not moved: 1;"):
        run()
    assert IMAGE_KEY not in seaweedfs.keys(s3)
    assert "transfers/9/memory" in seaweedfs.keys(s3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"secret_access_key": "wrong"}, "it answered GetObject with SignatureDoesNotMatch"),
        ({"bucket": "missing"}, "with NoSuchBucket"),
        ({"bucket": "s3://vmq/lab"}, "s3.bucket: give only the bucket's name"),
        ({"endpoint_url": "s3.example"}, "s3.endpoint_url: write it like https://HOST"),
        ({"secret_access_key": " "}, "secret_access_key is missing"),
        ({"ca_file": "/missing.pem"}, "s3.ca_file: there is no file"),
    ],
)
def test_wrong_settings_are_named(run, s3, change, message):
    with pytest.raises(VmqError, match=message):
        run(s3 | change)
