"""Changes the local time zone of the test's own process."""

import os
import time
from contextlib import contextmanager
from unittest.mock import patch


@contextmanager
def local_zone(name):
    try:
        with patch.dict(os.environ, TZ=name):
            time.tzset()
            yield
    finally:
        time.tzset()
