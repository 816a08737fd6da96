"""Maui's end of the Wiki protocol, over a socket or straight to a bridge."""

import socket
from datetime import UTC, datetime

from vmq.wiki.framing import HEADER_BYTES, body_length, open_envelope, signed_frame

KEY = 424242


class Maui:
    """`exchange` takes the frame of a request and returns that of the reply."""

    def __init__(self, exchange, now=lambda: datetime.now(UTC)):
        self._exchange, self._now = exchange, now

    def ask(self, data):
        return self.read(self._exchange(signed_frame(data, KEY, self._now(), "maui")))

    def read(self, frame):
        """The data of a reply, which must be whole and signed."""
        assert body_length(frame[:HEADER_BYTES]) == len(frame) - HEADER_BYTES
        return open_envelope(frame[HEADER_BYTES:], KEY, self._now())

    def nodes(self, which="0:ALL"):
        return self._records(f"CMD=GETNODES ARG={which}")

    def jobs(self, which="0:ALL"):
        return self._records(f"CMD=GETJOBS ARG={which}")

    def record(self, job):
        return self.jobs()[label(job)]

    def state(self, job):
        return self.record(job)["STATE"]

    def start(self, job, *hosts):
        return self.ask(f"CMD=STARTJOB ARG={label(job)} TASKLIST={':'.join(hosts)}")

    def cancel(self, job, cause="ADMIN"):
        return self.ask(f"CMD=CANCELJOB ARG={label(job)} TYPE={cause}")

    def suspend(self, job):
        return self.ask(f"CMD=SUSPENDJOB ARG={label(job)}")

    def resume(self, job):
        return self.ask(f"CMD=RESUMEJOB ARG={label(job)}")

    def _records(self, request):
        head, *records = self.ask(request).split("#")
        assert head == f"SC=0 ARG={len(records)}"
        named = (record.split(":", 1) for record in records)
        found = {name: dict(f.split("=") for f in text.split(";")[:-1]) for name, text in named}
        assert len(found) == len(records)
        return found


def label(job):
    return f"{job.name}.{job.id}"


def connect(port):
    return socket.create_connection(("127.0.0.1", port), timeout=60)


def reply_on(connection):
    with connection, connection.makefile("rb") as stream:
        header = stream.read(HEADER_BYTES)
        return header + stream.read(body_length(header))


def exchange(port, frame):
    connection = connect(port)
    connection.sendall(frame)
    return reply_on(connection)
