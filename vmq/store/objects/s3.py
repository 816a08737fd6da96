"""The store as an S3 bucket. It asks for nothing that only some stores offer."""

from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from boto3.s3.transfer import TransferConfig

from vmq.messaging.transfers import SignedRequest
from vmq.model.errors import NotFound
from vmq.model.units import MIB
from vmq.settings.s3 import S3
from vmq.store.objects import Entry
from vmq.store.objects.pieces import PieceSegments
from vmq.store.objects.s3_connection import Connection

_NO_COPYING = {"x-amz-copy-source-if-match": '"none"'}
"""Some stores, such as SeaweedFS, obey an `x-amz-copy-source` that was added to a signed PUT, and
so would copy any object into the sender's upload. This condition is signed, and fails the copy."""


def _in_parts(part_mib: int) -> Any:
    """boto3 takes larger parts if there would be more than S3 allows."""
    size = part_mib * MIB
    return TransferConfig(size, 4, size, preferred_transfer_client="classic")


class S3Store:
    is_remote = True

    def __init__(self, settings: S3) -> None:
        self._s3 = Connection(settings)
        self.name = self._s3.name
        self.segments = PieceSegments(self)
        self.signer = _Signer(self, self._s3, settings)

    @property
    def failures(self) -> int:
        return self._s3.failures

    def put(self, key: str, file: Path) -> None:
        with file.open("rb") as opened, self._s3.calling(key):
            self._s3.patient.upload_fileobj(opened, **self._s3.at(key), Config=_in_parts(16))

    def put_bytes(self, key: str, data: bytes) -> None:
        with self._s3.calling(key):
            self._s3.quick.put_object(**self._s3.at(key), Body=data)

    def size(self, key: str) -> int | None:
        """By a listing, since the answer to HEAD is the same if the whole bucket is missing."""
        with self._s3.calling(key):
            found = self._s3.quick.list_objects_v2(**self._s3.under(key), MaxKeys=1)
        return next((each.size_bytes for each in self._entries(found) if each.key == key), None)

    def read(self, key: str) -> Iterator[bytes]:
        with self._s3.calling(key):
            answer = self._s3.quick.get_object(**self._s3.at(key))
            with closing(answer["Body"]) as body:
                yield from body.iter_chunks(MIB)

    def path(self, key: str) -> None:
        return None

    def entries(self, prefix: str, after: str = "") -> Iterator[Entry]:
        start = {"StartAfter": self._s3.prefix + after} if after else {}
        pages = self._s3.quick.get_paginator("list_objects_v2")
        with self._s3.calling(prefix):
            for page in pages.paginate(**self._s3.under(prefix), **start):
                yield from self._entries(page)

    def delete(self, keys: Collection[str]) -> None:
        """One by one, since stores differ on the checksum that a request for several needs."""
        for key in keys:
            with suppress(NotFound), self._s3.calling(key):
                self._s3.quick.delete_object(**self._s3.at(key))

    def _entries(self, page: Any) -> Iterator[Entry]:
        for each in page.get("Contents", ()):
            if not (key := each["Key"].removeprefix(self._s3.prefix)).endswith("/"):
                yield Entry(key, each["Size"], each["LastModified"].timestamp())


class _Signer:
    def __init__(self, store: S3Store, s3: Connection, settings: S3) -> None:
        self.lifetime_s = settings.url_lifetime_s
        self._store, self._s3 = store, s3
        self._public = s3.client(settings.public_url or settings.endpoint_url)  # it only signs
        self._public.meta.events.register("before-sign.s3.UploadPart", _forbid_copying)

    def sign_get(self, key: str) -> str:
        return self._sign("get_object", key)

    def begin(self, key: str) -> str:
        with self._s3.calling(key):
            return str(self._s3.quick.create_multipart_upload(**self._s3.at(key))["UploadId"])

    def sign_part(self, key: str, upload: str, number: int, size_bytes: int) -> SignedRequest:
        part = {"UploadId": upload, "PartNumber": number, "ContentLength": size_bytes}
        return SignedRequest(self._sign("upload_part", key, **part), _NO_COPYING)

    def complete(self, key: str, upload: str) -> None:
        if self._store.size(key) is not None:
            return
        # Of a part that was sent twice, SeaweedFS lists both.
        in_order = sorted(self._parts(key, upload), key=lambda part: part["LastModified"])
        tags = sorted({part["PartNumber"]: part["ETag"] for part in in_order}.items())
        if not tags:
            raise NotFound(f"{key} is missing from the store")
        parts = {"Parts": [{"PartNumber": number, "ETag": tag} for number, tag in tags]}
        with self._s3.calling(key):
            self._s3.patient.complete_multipart_upload(
                **self._s3.at(key), UploadId=upload, MultipartUpload=parts
            )

    def abort(self, key: str, upload: str) -> None:
        with suppress(NotFound), self._s3.calling(key):
            self._s3.quick.abort_multipart_upload(**self._s3.at(key), UploadId=upload)

    def uploads(self) -> list[tuple[str, str]]:
        pages = self._s3.quick.get_paginator("list_multipart_uploads")
        with self._s3.calling(""):
            found = list(pages.paginate(**self._s3.under("")).search("Uploads[]"))
        return [(u["Key"].removeprefix(self._s3.prefix), u["UploadId"]) for u in found if u]

    def count_parts(self, key: str, upload: str) -> int:
        with suppress(NotFound):
            return len(self._parts(key, upload))
        return 0

    def copy(self, key: str, new_key: str) -> None:
        with self._s3.calling(key):
            self._s3.patient.copy(self._s3.at(key), **self._s3.at(new_key), Config=_in_parts(256))

    def _parts(self, key: str, upload: str) -> list[Any]:
        pages = self._s3.quick.get_paginator("list_parts")
        with self._s3.calling(key):
            found = pages.paginate(**self._s3.at(key), UploadId=upload).search("Parts[]")
            return [part for part in found if part]

    def _sign(self, operation: str, key: str, **more: object) -> str:
        given = self._s3.at(key) | more
        return str(self._public.generate_presigned_url(operation, given, int(self.lifetime_s)))


def _forbid_copying(request: Any, **_: object) -> None:
    for name, value in _NO_COPYING.items():
        request.headers[name] = value
