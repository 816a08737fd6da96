"""Writes the ledger of this version's worker. Run it once for each release:

python -m tests.compatibility.ledger
"""

import re
from contextlib import closing

from tests.compatibility.ledger.scenario import LEDGERS, build
from tests.unit.workers.rig import Rig
from vmq import __version__


def _as_text(blob):
    text = bytes.fromhex(blob[1]).decode().replace("'", "''")
    return f"CAST('{text}' AS BLOB)"


with closing(Rig()) as rig, (LEDGERS / f"{__version__}.sql").open("x") as file:
    build(rig, host := rig.host())
    for line in host._database.iterdump():
        print(re.sub(r"X'([0-9A-F]+)'", _as_text, line), file=file)
