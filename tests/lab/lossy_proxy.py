"""A TCP proxy on loopback that delivers every request, and can lose the replies."""

import select
import socket
import socketserver
import threading
from contextlib import suppress
from enum import Enum, auto
from urllib.parse import urlsplit


class Loss(Enum):
    SILENCE = auto()
    HANG_UP = auto()
    GATEWAY_TIMEOUT = auto()


class LossyProxy(socketserver.ThreadingTCPServer):
    """`losses` is what becomes of the next replies, one each."""

    def __init__(self, target_url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.target = ("127.0.0.1", urlsplit(target_url).port)
        self.losses = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05]).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        client, losses = self.request, self.server.losses
        with suppress(OSError), socket.create_connection(self.server.target) as server:
            while True:
                (source, *_), _, _ = select.select([client, server], [], [])
                if not (data := source.recv(1 << 16)):
                    return None
                if source is server and losses:
                    return self._lose(losses.pop(0))
                (server if source is client else client).sendall(data)

    def _lose(self, how):
        if how is Loss.SILENCE:
            self.request.recv(1)  # until the client hangs up
        elif how is Loss.GATEWAY_TIMEOUT:
            head = "HTTP/1.1 504 Gateway Timeout\r\nConnection: close\r\nContent-Length: 0"
            self.request.sendall(f"{head}\r\n\r\n".encode())
