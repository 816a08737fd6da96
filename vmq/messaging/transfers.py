"""What a host moves over HTTP, because it is too large for the broker.

A host shows its own token, and may touch only what its present orders and bookings name.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar

from msgspec import Struct

from vmq.model.errors import Invalid

IMAGE_PATH = "/v1/host/images/{sha256}"
"""GET a base image. With `?direct=true` the answer may be a redirection to a signed URL."""
FILE_PATH = "/v1/host/operations/{operation}/files/{name}"
"""PUT a file for EXPORT or SAVE_IMAGE, which answers with a `SentFile`; GET it for IMPORT."""
FILE_UPLOADS_PATH = f"{FILE_PATH}/uploads"
"""POST a `PlannedFile`. The answer is an `UploadInParts`, or null if the API wants the bytes."""
HOST_UPLOAD_PATH = "/v1/host/uploads/{upload}"
"""DELETE one that is given up."""
HOST_PART_PATH = f"{HOST_UPLOAD_PATH}/parts/{{number}}"
"""POST for a `SignedRequest`."""
STORE_PATH = "/v1/host/store"
"""GET a small object as if it were an image, to try the way to the store."""
OUTPUT_PATH = "/v1/host/output"
"""POST a list of `Chunk`. The answer lists how many bytes of each chunk's segment have arrived."""
TUNNEL_PATH = "/v1/host/operations/{operation}/tunnel"
"""A WebSocket, for OPEN_TUNNEL."""

STORE_AWAY_HEADER = "Vmq-Store-Away"
"""Of an answer with status 503, if the cause is the store."""
MIN_DIRECT_BYTES = 512 * 1024
"""A smaller upload is not worth the requests that sending it straight to the store takes."""

CONSOLE = "console"
MAX_OUTPUT_BYTES = 720 * 1024
"""The most data in the chunks of one request. In base64 it fits nginx's default limit of 1 MiB."""
CHUNK_OVERHEAD_BYTES = 256
"""What a chunk's other fields count for against that."""


class Chunk(Struct, frozen=True):
    """A piece of a guest's output.

    A stream, such as the serial console, is a series of segments: one for each file that a host
    wrote it to. They sort by the VM's order number when the file appeared, then by `part`.
    """

    vm: str
    stream: str
    number: int
    part: int
    offset: int
    data: bytes


class UploadKind(StrEnum):
    IMAGE = "image"
    DATASET = "dataset"
    FOLDER = "folder"


@dataclass(frozen=True, kw_only=True)
class PlannedFile:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    size_bytes: int

    def __post_init__(self) -> None:
        if self.size_bytes < 0:
            raise Invalid("size_bytes cannot be negative", field="size_bytes")


@dataclass(frozen=True, kw_only=True)
class PlannedUpload(PlannedFile):
    """A user's. The other fields are those of the request that will end it."""

    kind: UploadKind
    name: str = ""
    project: str | None = None
    shared: bool = False


@dataclass(frozen=True)
class UploadInParts:
    id: str
    part_bytes: int
    """The size of each part but the last."""


@dataclass(frozen=True)
class SignedRequest:
    url: str = field(repr=False)
    headers: dict[str, str]
