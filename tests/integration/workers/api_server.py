"""The released API's routes for hosts, over real HTTP, in front of the fake."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec

from tests.fakes.network import FakeApi
from tests.integration.workers.lab import TOKEN
from vmq.messaging.transfers import Chunk
from vmq.model.errors import HTTP_STATUS, NotFound, Unauthenticated, VmqError


@contextmanager
def serve(api: FakeApi) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            try:
                status, content = 200, self.route(body)
            except VmqError as error:
                status, content = HTTP_STATUS[type(error)], str(error).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def route(self, body):
            if self.headers["Authorization"] != f"Bearer {TOKEN}":
                raise Unauthenticated("wrong token")
            path = self.path.removeprefix("/v1/host/").partition("?")[0]
            match self.command, path.split("/"):
                case "GET", ["images", sha256]:
                    return b"".join(api.get_image(sha256))
                case "GET", ["operations", operation, "files", name]:
                    return b"".join(api.get_file(int(operation), name))
                case "PUT", ["operations", operation, "files", name]:
                    return msgspec.json.encode(
                        api.put_file(int(operation), name, len(body), [body])
                    )
                case "POST", ["output"]:
                    chunks = msgspec.json.decode(body, type=list[Chunk])
                    return msgspec.json.encode(api.post_output(chunks))
            raise NotFound("Not Found")

        def log_message(self, *_):
            pass

        do_GET = do_PUT = do_POST = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
