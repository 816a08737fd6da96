"""The S3 library contacts the configured endpoint alone, whatever it is told elsewhere."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from vmq.model.errors import StoreAway
from vmq.settings.s3 import S3
from vmq.store.objects import s3_connection
from vmq.store.objects.s3 import S3Store

ELSEWHERE = "http://127.0.0.1:1"
EMPTY_LIST = (200, {}, b"<ListBucketResult/>")


class Answering(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.server.answer
        self.server.signers.append(self.headers["Authorization"].split("=")[1].split("/")[0])
        self.send_response_only(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def endpoint(monkeypatch):
    """Any other address is refused before it is looked up, and fails the test."""
    others, look_up = [], socket.getaddrinfo

    def look_up_only_ours(host, port, *more):
        if (host, port) != server.server_address:
            others.append((host, port))
            raise socket.gaierror
        return look_up(host, port, *more)

    with HTTPServer(("127.0.0.1", 0), Answering) as server:
        server.answer, server.signers = EMPTY_LIST, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(socket, "getaddrinfo", look_up_only_ours)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()
    assert others == []


def store_at(endpoint):
    key = {"access_key_id": "ours", "secret_access_key": "secret"}
    return S3Store(S3(endpoint_url=endpoint.url, bucket="vmq", **key))


def test_awss_variables_and_files_count_for_nothing(endpoint, tmp_path, monkeypatch):
    (tmp_path / ".aws").mkdir()
    (tmp_path / ".aws/config").write_text("not a file that boto3 can read")
    for name, value in {
        "HOME": str(tmp_path),
        "AWS_PROFILE": "missing",
        "AWS_ACCESS_KEY_ID": "theirs",
        "AWS_SECRET_ACCESS_KEY": "theirs",
        "AWS_DEFAULTS_MODE": "auto",  # which asks the metadata service for the region
        "AWS_EC2_METADATA_SERVICE_ENDPOINT": ELSEWHERE,
        "AWS_ENDPOINT_URL": ELSEWHERE,
        "AWS_USE_FIPS_ENDPOINT": "true",
        "http_proxy": ELSEWHERE,
    }.items():
        monkeypatch.setenv(name, value)
    s3_connection._session.cache_clear()
    store = store_at(endpoint)
    assert (store.size("key"), endpoint.signers) == (None, ["ours"])
    assert store.signer.sign_get("key").startswith(f"{endpoint.url}/vmq/key?")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((301, {"Location": ELSEWHERE}, b""), "with a redirection; check s3.endpoint_url"),
        ((307, {"x-amz-bucket-region": "eu-west-1"}, b""), "with a redirection"),
        ((200, {"Content-Type": "text/html"}, b"<p>Sign in"), "with a web page; check s3"),
        ((404, {}, b""), "it answered ListObjectsV2 with 404"),
    ],
)
def test_an_endpoint_that_is_not_the_store_is_named_and_not_followed(endpoint, answer, message):
    endpoint.answer = answer
    with pytest.raises(StoreAway, match=message):
        store_at(endpoint).size("key")
    assert len(endpoint.signers) == 1


def test_there_is_no_default_endpoint_or_key():
    whole = {"bucket": "vmq", "endpoint_url": ELSEWHERE}
    whole |= {"access_key_id": "id", "secret_access_key": "secret"}
    for missing in whole:
        with pytest.raises(ValueError, match=f"{missing} is missing"):
            S3(**{name: value for name, value in whole.items() if name != missing})
