"""What a host moves over HTTP, because it is too large for the broker.

A host shows its own token, and may touch only what its present orders and bookings name.
"""

from msgspec import Struct

IMAGE_PATH = "/v1/host/images/{sha256}"
"""GET a base image."""
FILE_PATH = "/v1/host/operations/{operation}/files/{name}"
"""PUT a file for EXPORT or SAVE_IMAGE, which answers with a `SentFile`; GET it for IMPORT."""
OUTPUT_PATH = "/v1/host/output"
"""POST a list of `Chunk`. The answer lists how many bytes of each chunk's segment have arrived."""
TUNNEL_PATH = "/v1/host/operations/{operation}/tunnel"
"""A WebSocket, for OPEN_TUNNEL."""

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
