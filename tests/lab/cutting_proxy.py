"""A TCP proxy on loopback that records the heads of requests, and can cut a transfer short."""

import re
import select
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit

_HEAD = re.compile(rb"(?:GET|PUT|POST|DELETE) /\S* HTTP/1.1\r\n.*?\r\n\r\n", re.DOTALL)


class CuttingProxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target_url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.target = ("127.0.0.1", urlsplit(target_url).port)
        self.requests = []
        self.cut_after_bytes = None
        """Hang up once, when so many more have passed in either direction."""
        self.is_down = False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02]).start()
        return self

    def __exit__(self, *_):
        self.is_down = True
        self.shutdown()
        self.server_close()

    def lets_pass(self, size_bytes):
        if self.cut_after_bytes is not None:
            self.cut_after_bytes -= size_bytes
            if self.cut_after_bytes < 0:
                self.cut_after_bytes = None
                return False
        return not self.is_down


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        client, proxy = self.request, self.server
        with suppress(OSError), socket.create_connection(proxy.target) as server:
            while True:
                (source, *_), _, _ = select.select([client, server], [], [])
                if not (data := source.recv(1 << 18)) or not proxy.lets_pass(len(data)):
                    return
                if source is client and (head := _HEAD.match(data)):
                    proxy.requests.append(head[0].decode())
                (server if source is client else client).sendall(data)
