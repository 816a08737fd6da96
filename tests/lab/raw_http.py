"""Requests to a test's own API that are sent by hand, so that they can stop halfway."""

import json
import socket
from http.client import HTTPResponse
from urllib.parse import urlsplit


class RawRequest:
    def __init__(self, url, data=b""):
        address = urlsplit(url)
        self.socket = socket.create_connection((address.hostname, address.port), timeout=60)
        self.socket.sendall(data)

    @classmethod
    def begin(cls, url, token, line, size_bytes=0, sent=b""):
        """`line` is like "PUT /v1/images/base". Of a body of `size_bytes`, only `sent` is sent."""
        head = f"{line} HTTP/1.1\r\nHost: vmq\r\n"
        head += f"Authorization: Bearer {token}\r\n" if token else ""
        head += f"Content-Type: application/json\r\nContent-Length: {size_bytes}\r\n\r\n"
        return cls(url, head.encode() + sent)

    def answer(self):
        """The status, and the JSON of the body."""
        with HTTPResponse(self.socket) as response:
            response.begin()
            self.headers = response.headers
            return response.status, json.loads(response.read() or "null")

    def await_close(self):
        """Return how many more bytes came before the server closed the connection."""
        size_bytes = 0
        try:
            while block := self.socket.recv(1 << 20):
                size_bytes += len(block)
        except ConnectionResetError:
            pass
        return size_bytes

    def close(self):
        self.socket.close()
