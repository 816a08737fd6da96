"""How long to keep away from an API, or a proxy, that has answered 429."""

import random
from collections.abc import Mapping

RETRY_AFTER_S = 2
"""What the API asks for. It also stands in for a proxy's header that is missing or is a date."""
_MIN_S, _MAX_S = 0.1, 60.0


def pause_s(headers: Mapping[str, str]) -> float:
    """Up to half as long again as was asked, so that those refused together come back apart."""
    asked = headers.get("Retry-After", "")
    asked_s = float(asked) if asked.isdecimal() else RETRY_AFTER_S
    return min(max(asked_s, _MIN_S), _MAX_S) * random.uniform(1, 1.5)
