"""Why a Wiki request can be refused. Maui treats all codes alike; they follow Slurm and Tashi."""

from enum import IntEnum

from vmq.model.errors import VmqError


class Code(IntEnum):
    FAILED = -1
    BAD_FRAME = -240
    CUT_OFF = -244
    TOO_LARGE = -246
    MALFORMED = -300
    STALE = -350
    BAD_CHECKSUM = -422
    UNKNOWN_COMMAND = -810


class WikiError(VmqError):
    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code
