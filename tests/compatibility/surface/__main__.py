"""Writes the record of this version's public surface. Run it once for each release:

python -m tests.compatibility.surface
"""

import sys
import tempfile
from pathlib import Path

from tests.compatibility.surface.present import RECORDS, present_surface
from tests.compatibility.surface.python_names import PythonNames, documented_paths
from tests.compatibility.surface.record import to_text
from vmq import __version__

record = RECORDS / f"{__version__}.txt"
if record.exists():
    sys.exit(f"{record} exists, and a release's record never changes; raise the version first")
names = PythonNames(documented_paths())
with tempfile.TemporaryDirectory() as folder:
    surface = present_surface(Path(folder), names)
if names.unlisted:
    sys.exit(f"add these to docs/compatibility.md first: {', '.join(sorted(names.unlisted))}")
record.write_text(to_text(surface))
