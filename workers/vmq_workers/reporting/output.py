"""Ships what guests write, such as their serial consoles, to the API."""

import logging
import re
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vmq.messaging.transfers import CHUNK_OVERHEAD_BYTES, MAX_OUTPUT_BYTES, Chunk
from vmq.model.errors import TooLarge, Unreachable, VmqError
from vmq.model.units import MINUTE_S, WEEK_S
from vmq_workers.layout import Layout
from vmq_workers.ports import FileInfo, Ports
from vmq_workers.storage.ledger import Ledger

_log = logging.getLogger(__name__)

# The guest writes to `.log`. virtlogd rotates that to `.log.0` and on to `.log.1`, and in the end
# deletes it, so we rename each rotated file to `.part<n>`, which virtlogd leaves alone.
_NAME = re.compile(r"(?P<log>(?P<vm>[^.]+)\.(?P<number>\d+)\.(?P<stream>[^.]+)\.log)(?P<rest>.*)")
_ROTATED = re.compile(r"\.(\d+)")
_CLAIMED = re.compile(r"\.part(\d+)")
_MIN_BATCH_BYTES = 4096
_PAUSE_AFTER_REFUSAL_S = MINUTE_S
_KEEP_REFUSED_S = WEEK_S
_SLOW_FAILURE_S = 1.0
"""An API that fails more slowly than this would hold up heartbeats."""


class _Segment(NamedTuple):
    vm: str
    stream: str
    number: int
    part: int


class _File(NamedTuple):
    name: str
    info: FileInfo
    is_open: bool


class OutputShipper:
    def __init__(self, ports: Ports, layout: Layout, ledger: Ledger) -> None:
        self._ports = ports
        self._layout = layout
        self._ledger = ledger
        self._lock = threading.Lock()
        self._arrived_bytes: dict[_Segment, int] = {}
        self._refused_at: dict[str, float] = {}
        self._hung_until = 0.0
        self._batch_bytes = MAX_OUTPUT_BYTES

    def ship(self, only: Collection[str] | None = None) -> None:
        """Send what the files hold now, and remove the files that are complete and shipped."""
        with self._lock:
            files = self._find_files(only)
            now = self._ports.clock.monotonic()
            self._refused_at = {
                vm: at for vm, at in self._refused_at.items() if now - at < _PAUSE_AFTER_REFUSAL_S
            }
            while chunks := self._read(files):
                if not self._post(chunks):
                    break
            self._remove_shipped(files)

    def ship_if_possible(self, vms: Collection[str]) -> None:
        """Best effort, so as not to delay a report. `ship` later sends the rest or raises."""
        if self._ports.clock.monotonic() >= self._hung_until:
            with suppress(Unreachable, OSError):
                self.ship(vms)

    def latest_output(self) -> dict[str, int]:
        """For each VM that has written anything here, the number of its latest such files."""
        listing = self._ports.files.listing(self._layout.output)
        written = (_NAME.fullmatch(name) for name, info in listing.items() if info.size_bytes)
        return dict(sorted((match["vm"], int(match["number"])) for match in written if match))

    def _find_files(self, only: Collection[str] | None) -> dict[_Segment, _File]:
        logs: dict[tuple[str, _Segment], dict[str, FileInfo]] = {}
        for name, info in self._ports.files.listing(self._layout.output).items():
            if (match := _NAME.fullmatch(name)) and (only is None or match["vm"] in only):
                first = _Segment(match["vm"], match["stream"], int(match["number"]), 0)
                logs.setdefault((match["log"], first), {})[match["rest"]] = info
        return {
            first._replace(part=part): file
            for (log, first), found in sorted(logs.items(), key=lambda item: item[0][1])
            if not self._ledger.get(first.vm).arriving
            for part, file in self._parts(log, found).items()
        }

    def _parts(self, log: str, found: dict[str, FileInfo]) -> dict[int, _File]:
        if found.keys() == {""}:  # as most are
            return {0: _File(log, found[""], is_open=True)}
        parts = {
            part: _File(f"{log}{rest}", found[rest], is_open=False)
            for part, rest in _numbered(_CLAIMED, found)
        }
        for _, rest in reversed(_numbered(_ROTATED, found)):
            part = max(parts, default=-1) + 1
            parts[part] = _File(f"{log}.part{part}", found[rest], is_open=False)
            self._ports.files.rename(self._layout.output / f"{log}{rest}", self._path(parts[part]))
        if "" in found:
            parts[max(parts, default=-1) + 1] = _File(log, found[""], is_open=True)
        return parts

    def _read(self, files: dict[_Segment, _File]) -> dict[_Segment, Chunk]:
        chunks, room_bytes = {}, self._batch_bytes
        for at, file in files.items():
            offset = self._arrived_bytes.get(at, 0)
            wanted_bytes = min(file.info.size_bytes - offset, room_bytes)
            if wanted_bytes <= 0 or at.vm in self._refused_at:
                continue
            if data := self._read_unless_rotated(file, offset, wanted_bytes):
                chunks[at] = Chunk(at.vm, at.stream, at.number, at.part, offset, data)
                room_bytes -= len(data) + CHUNK_OVERHEAD_BYTES
        return chunks

    def _read_unless_rotated(self, file: _File, offset: int, max_bytes: int) -> bytes:
        path = self._path(file)
        try:
            data = self._ports.files.read(path, offset, max_bytes)
        except FileNotFoundError:
            return b""
        rotated = file.is_open and self._ports.files.exists(Path(f"{path}.0"))
        return b"" if rotated else data

    def _post(self, chunks: dict[_Segment, Chunk]) -> bool:
        """Return whether any progress was made."""
        clock = self._ports.clock
        began = clock.monotonic()
        try:
            lengths = self._ports.api.post_output(list(chunks.values()))
        except Unreachable:
            if clock.monotonic() - began > _SLOW_FAILURE_S:
                self._hung_until = clock.monotonic() + MINUTE_S
            raise
        except VmqError as error:
            if isinstance(error, TooLarge) and self._batch_bytes > _MIN_BATCH_BYTES:
                self._batch_bytes //= 2
                _log.warning("sending output in batches of %d bytes: %s", self._batch_bytes, error)
            else:
                self._isolate_refusal(chunks, error)
            return True
        self._hung_until = 0.0
        self._arrived_bytes.update(zip(chunks, lengths, strict=True))
        return any(self._arrived_bytes[at] != chunk.offset for at, chunk in chunks.items())

    def _isolate_refusal(self, chunks: dict[_Segment, Chunk], error: VmqError) -> None:
        """Keep a VM whose output the API refuses, such as a stray, from blocking the others."""
        vms = sorted({at.vm for at in chunks})
        if len(vms) == 1:
            _log.warning("the API does not take the output of VM %s: %s", vms[0], error)
            self._refused_at[vms[0]] = self._ports.clock.monotonic()
            return
        for vm in vms:
            self._post({at: chunk for at, chunk in chunks.items() if at.vm == vm})

    def _remove_shipped(self, files: dict[_Segment, _File]) -> None:
        now = self._ports.clock.time()
        unshipped = {
            at.vm
            for at, file in files.items()
            if self._arrived_bytes.get(at, 0) < file.info.size_bytes
            and now - file.info.modified_at < _KEEP_REFUSED_S
        }
        shipped = sorted({at.vm for at in files} - unshipped)
        has_left = {vm: not self._ports.files.exists(self._layout.homes / vm) for vm in shipped}
        for at, file in files.items():
            if at.vm in unshipped:
                continue
            # The newest closed part stays, since the open one is numbered from it.
            is_old = not file.is_open and at._replace(part=at.part + 2) in files
            if is_old or (has_left[at.vm] and not self._has_grown(file)):
                self._ports.files.remove(self._path(file))
                self._arrived_bytes.pop(at, None)

    def _has_grown(self, file: _File) -> bool:
        return bool(self._ports.files.read(self._path(file), file.info.size_bytes, 1))

    def _path(self, file: _File) -> Path:
        return self._layout.output / file.name


def _numbered(pattern: re.Pattern[str], names: Collection[str]) -> list[tuple[int, str]]:
    return sorted((int(match[1]), name) for name in names if (match := pattern.fullmatch(name)))
