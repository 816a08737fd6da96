"""The URLs of one cluster's APIs, which are written as one text, with commas between them."""

import re
from functools import lru_cache

from vmq.model.errors import Invalid

MAX_ADDRESSES = 16

_SEPARATOR = re.compile(r"(?<![\s,])[\s,]++(?=https?://)", re.IGNORECASE)
"""A URL's path may hold a comma."""
_HOST_AND_MORE = re.compile(r"[^/]*//[^/]*,|.*,\s")


def split_urls(text: str) -> list[str]:
    """Each once, and without a slash at its end."""
    urls = _SEPARATOR.split(text.strip(", \t\r\n"), MAX_ADDRESSES)
    if len(urls) > MAX_ADDRESSES:
        raise Invalid(f"a cluster can have at most {MAX_ADDRESSES} addresses")
    if any(map(_HOST_AND_MORE.match, urls)):
        raise Invalid("write each address in full, like https://one:8642,https://two:8642")
    return list(dict.fromkeys(url.rstrip("/") for url in urls))


class Addresses:
    """Stays with one URL until it fails, and then with the next. Threads may share it."""

    def __init__(self, text: str) -> None:
        self.urls = split_urls(text)
        self.current = self.urls[0]

    def in_turn(self) -> list[str]:
        first = self.urls.index(self.current)
        return self.urls[first:] + self.urls[:first]

    def note_failure(self, url: str) -> None:
        if url == self.current:
            self.current = self.urls[(self.urls.index(url) + 1) % len(self.urls)]


@lru_cache(maxsize=256)
def addresses_of(text: str) -> Addresses:
    """The same for a whole process, so that a new client does not begin with a dead API."""
    return Addresses(text)
