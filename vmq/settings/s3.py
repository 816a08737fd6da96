"""The settings of an S3 store. `docs/storage.md` explains them."""

import re
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, model_validator

from vmq.model.units import HOUR_S, MINUTE_S
from vmq.settings.loading import Interval, Section


def _check_url(url: str) -> str:
    parts = urlsplit(url := url.strip().rstrip("/"))
    is_bare = not (parts.path or parts.query or parts.fragment or "@" in parts.netloc)
    if parts.scheme not in ("http", "https") or not parts.hostname or not is_bare:
        raise ValueError("write it like https://HOST or https://HOST:PORT, without bucket or key")
    _ = parts.port  # raises if it is no number
    return url


def _check_bucket(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]", name := name.strip()):
        raise ValueError("give only the bucket's name, such as vmq; a folder in it is the prefix")
    return name


def _check_prefix(prefix: str) -> str:
    if not (prefix := prefix.strip().strip("/")):
        return ""
    if not all(re.fullmatch(r"\w[\w.-]*", part, re.ASCII) for part in prefix.split("/")):
        raise ValueError("write it like clusters/lab, in letters, digits, '.', '_' and '-'")
    return f"{prefix}/"


_Url = Annotated[str, AfterValidator(_check_url)]
_Key = Annotated[SecretStr, AfterValidator(lambda key: SecretStr(key.get_secret_value().strip()))]


class S3(Section):
    bucket: Annotated[str, AfterValidator(_check_bucket)] = ""
    """With a bucket, the store is there and not in `data_dir`."""
    prefix: Annotated[str, AfterValidator(_check_prefix)] = ""
    """Empty, or with a slash at its end."""
    endpoint_url: _Url = ""
    public_url: _Url = ""
    """Where hosts and clients reach the store, if not at `endpoint_url`."""
    region: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9-]*$")] = "us-east-1"
    access_key_id: Annotated[str, AfterValidator(str.strip)] = ""
    secret_access_key: _Key = SecretStr("")
    ca_file: Path | None = None
    signed_urls: bool = True
    """If false, all bytes pass through the API."""
    url_lifetime_s: Interval = Field(default=5 * MINUTE_S, alias="url_lifetime", ge=1, le=HOUR_S)

    @property
    def is_on(self) -> bool:
        return bool(self.bucket)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.model_fields_set:
            return self
        for name, what in (
            ("bucket", "the name of a bucket that exists"),
            ("endpoint_url", "the store's URL"),
            ("access_key_id", "the id of a key that may read, write and list the bucket"),
            ("secret_access_key", "that key's secret, here or as VMQ_S3__SECRET_ACCESS_KEY"),
        ):
            if not getattr(self, name):
                raise ValueError(f"{name} is missing; give {what}")
        return self
