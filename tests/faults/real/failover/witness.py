"""Notes each line that a guest sends to its host's loopback, apart from anything in vmq.

python -m tests.faults.real.failover.witness FILE
"""

import socketserver
import sys

PORT = 7000


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        with open(sys.argv[1], "ab") as file:  # noqa: PTH123
            file.write(self.rfile.readline())
        self.wfile.write(b"noted\n")


if __name__ == "__main__":
    socketserver.ThreadingTCPServer(("127.0.0.1", PORT), _Handler).serve_forever()
