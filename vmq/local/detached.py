"""The supervisor in the background.

It reads its plan from standard input, and answers with one line: `READY`, or why not. It has
inherited the lock, and holds it until it ends.
"""

import logging
import sys
from pathlib import Path

import msgspec

from vmq.local.home import Home
from vmq.local.plan import Plan
from vmq.local.startup import run_cluster
from vmq.model.errors import VmqError

READY = "ready"


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    plan = msgspec.json.decode(sys.stdin.buffer.read(), type=Plan)
    try:
        run_cluster(Home(Path(sys.argv[1])), plan, lambda: print(READY, flush=True))
    except VmqError as error:
        print(error, flush=True)
        sys.exit(1)


if __name__ == "__main__":
    main()
