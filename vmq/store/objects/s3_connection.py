"""boto3's clients, set up from vmq's settings alone, and what becomes of their errors."""

import os
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import boto3
import botocore.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from urllib3.exceptions import HTTPError

from vmq.model.errors import NotFound, StoreAway
from vmq.settings.s3 import S3

_CONFIG = Config(
    signature_version="s3v4",
    s3={"addressing_style": "path"},
    connect_timeout=3,
    read_timeout=60,
    retries={"mode": "standard", "total_max_attempts": 2},
    max_pool_connections=64,
    tcp_keepalive=True,
    proxies={},
    # Not every store knows boto3's checksums, and vmq has its own.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
_QUICK = Config(read_timeout=5)
_MISSING = ("NoSuchKey", "NoSuchUpload")
_OF_ANY_TYPE = ("GetObject", "HeadObject")
_CHECK_ENDPOINT = "check s3.endpoint_url"
_making_client = threading.Lock()


@cache
def _session() -> Any:
    """It reads none of AWS's variables and files, which could make it contact other addresses."""
    known = botocore.session.Session.SESSION_VARIABLES
    fixed = {name: (None, None, default, None) for name, (_, _, default, _) in known.items()}
    fixed |= dict.fromkeys(("config_file", "credentials_file"), (None, None, os.devnull, None))
    return boto3.session.Session(botocore_session=botocore.session.Session(fixed))


class Connection:
    """Once the store has failed, one caller at a time tries it, and the others fail at once.

    So a store that hangs does not take all of the API's threads.
    """

    def __init__(self, settings: S3) -> None:
        self.bucket, self.prefix = settings.bucket, settings.prefix
        self.name = f"{settings.endpoint_url}/{self.bucket}/{self.prefix}".rstrip("/")
        self.failures = 0
        self._settings = settings
        self.quick = self.client(settings.endpoint_url, _QUICK)
        self.patient = self.client(settings.endpoint_url)
        """For requests that make the store copy or join large objects."""
        self._outage: str | None = None
        self._trying = threading.Lock()

    def client(self, url: str, changes: Config | None = None) -> Any:
        """Given a URL and a key, boto3 looks for neither."""
        settings = self._settings
        with _making_client:
            client = _session().client(
                "s3",
                endpoint_url=url,
                region_name=settings.region,
                aws_access_key_id=settings.access_key_id,
                aws_secret_access_key=settings.secret_access_key.get_secret_value(),
                verify=str(settings.ca_file) if settings.ca_file else _system_certificates(),
                config=_CONFIG.merge(changes) if changes else _CONFIG,
            )
        client.meta.events.register_first("before-parse.s3.*", self._check_answer)
        return client

    def at(self, key: str) -> dict[str, str]:
        return {"Bucket": self.bucket, "Key": self.prefix + key}

    def under(self, prefix: str) -> dict[str, str]:
        return {"Bucket": self.bucket, "Prefix": self.prefix + prefix}

    @contextmanager
    def calling(self, key: str) -> Iterator[None]:
        """Around each use of a client. `key` is what `NotFound` names."""
        if outage := self._outage:
            self._try_again(outage)
        with self._translating(key):
            yield

    def failure(self, cause: str) -> StoreAway:
        self.failures += 1
        return StoreAway(f"cannot use the store at {self.name}: {cause}")

    def _check_answer(self, response_dict: Any, operation_model: Any, **_: object) -> None:
        """When redirected, boto3 would guess at a region, without end if the answer names none."""
        status = response_dict["status_code"]
        is_page = response_dict["headers"].get("Content-Type", "").startswith("text/html")
        if 300 <= status < 400:
            raise self.failure(f"it answered with a redirection; {_CHECK_ENDPOINT} and s3.region")
        if status <= 500 and is_page and operation_model.name not in _OF_ANY_TYPE:
            # boto3 has turned 200 into 500. A higher status is a proxy's, and is tried again.
            raise self.failure(f"it answered with a web page; {_CHECK_ENDPOINT}")

    def _try_again(self, outage: str) -> None:
        if not self._trying.acquire(blocking=False):
            raise self.failure(outage)
        try:
            with self._translating(""):
                self.quick.list_objects_v2(**self.under(""), MaxKeys=1)
            self._outage = None
        finally:
            self._trying.release()

    @contextmanager
    def _translating(self, key: str) -> Iterator[None]:
        try:
            yield
        except ClientError as error:
            # Only the code is passed on, since the message may quote a signature.
            if (code := error.response.get("Error", {}).get("Code", "an error")) in _MISSING:
                raise NotFound(f"{key} is missing from the store") from None
            raise self.failure(f"it answered {error.operation_name} with {code}") from None
        except (BotoCoreError, HTTPError) as error:
            self._outage = _cause(error)
            raise self.failure(self._outage) from None


def _system_certificates() -> str | bool:
    """boto3 would trust a list of its own, and not what the site has added to the system's."""
    return ssl.get_default_verify_paths().cafile or True


def _cause(error: Exception) -> str:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "its certificate is not trusted; name the CA that signed it in s3.ca_file"
    return f"it does not answer ({type(error).__name__})"
