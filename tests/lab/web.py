"""Plain HTTP requests to a test's own servers."""

from functools import partial

import httpx2

get = partial(httpx2.get, trust_env=False, timeout=90)
"""The default of five seconds would be an assertion about the speed of the machine."""
post = partial(httpx2.post, **get.keywords)
