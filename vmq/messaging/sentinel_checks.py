"""Checks that the Sentinels could replace Redis's master, and soon."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from redis import RedisError, ResponseError
from redis.exceptions import NoPermissionError

from vmq.messaging.sentinel import SCHEMES, Address, SentinelUrl, name_of
from vmq.model.units import format_span
from vmq.model.views.health import Finding, ok, warning

_CHECK = "sentinel"
_GUIDE = "see docs/high-availability.md"
_MIN_SENTINELS = 3
_MAX_DOWN_AFTER_S = 10


@dataclass(frozen=True)
class _View:
    """What one Sentinel says."""

    master: str
    replicas: int
    """Those that it could promote."""
    sentinels: int
    """Those that it reaches, with itself."""
    needed: int
    """How many Sentinels a failover takes."""
    down_after_s: float
    obeys_login: bool
    """Whether the login in the URL may reconfigure it."""


def check_sentinels(broker_url: str, *, confines_hosts: bool) -> list[Finding]:
    """There are no findings for a URL that names no Sentinel."""
    if urlsplit(broker_url).scheme not in SCHEMES:
        return []
    url = SentinelUrl.parse(broker_url)
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(partial(_ask, url), url.addresses))
    views = [each for each in answers if isinstance(each, _View)]
    findings = [each for each in answers if isinstance(each, Finding)]
    if len(url.addresses) == 1:
        text = "broker_url names one Sentinel, without which no connection can be made"
        findings.append(warning(_CHECK, text, "name them all, with commas between"))
    if views:
        findings += _judge(views, confines_hosts)
    return findings or [ok(_CHECK, f"{len(views)} Sentinels watch the master {views[0].master}")]


def _judge(views: list[_View], confines_hosts: bool) -> Iterator[Finding]:
    if len(masters := {view.master for view in views}) > 1:
        text = f"the Sentinels name different masters: {', '.join(sorted(masters))}"
        yield warning(_CHECK, text, "if that lasts, see that they can reach each other")
    if not any(view.replicas for view in views):
        yield warning(_CHECK, "no replica could take the master's place", "start one")
    best = max(views, key=lambda view: view.sentinels)
    if best.sentinels <= best.needed:
        text = (
            f"a failover takes {best.needed} of the Sentinels, which are down to {best.sentinels}"
        )
        remedy = (
            f"run {_MIN_SENTINELS} or more, on machines of their own, with a majority as quorum"
        )
        yield warning(_CHECK, text, remedy)
    if (wait_s := max(view.down_after_s for view in views)) > _MAX_DOWN_AFTER_S:
        text = f"a dead master is noticed only after {format_span(wait_s)}"
        yield warning(_CHECK, text, f"lower down-after-milliseconds; {_GUIDE}")
    if confines_hosts and any(view.obeys_login for view in views):
        text = "each host is given a login that may reconfigure the Sentinels"
        yield warning(_CHECK, text, f"put a user that may only ask in sentinel_username; {_GUIDE}")


def _ask(url: SentinelUrl, sentinel: Address) -> _View | Finding:
    redis: Any = url.connect(sentinel)
    try:
        with redis:
            master = redis.sentinel_master(url.master_name)
            replicas = redis.sentinel_slaves(url.master_name)
            peers = redis.sentinel_sentinels(url.master_name)
            return _View(
                master=name_of((master["ip"], master["port"])),
                replicas=sum(1 for each in replicas if _is_up(each) and each["slave-priority"]),
                sentinels=1 + sum(map(_is_up, peers)),
                needed=max(master["quorum"], (1 + len(peers)) // 2 + 1),
                down_after_s=master["down-after-milliseconds"] / 1000,
                obeys_login=_may_reconfigure(redis),
            )
    except RedisError as error:
        text = f"cannot ask {name_of(sentinel)}: {str(error).rstrip('.')}"
        return warning(_CHECK, text, f"start that Sentinel, or correct broker_url; {_GUIDE}")


def _is_up(state: dict[str, Any]) -> bool:
    return not (state["is_sdown"] or state["is_disconnected"])


def _may_reconfigure(redis: Any) -> bool:
    """No master has an empty name, so this changes nothing. Rights are checked before names."""
    try:
        redis.execute_command("SENTINEL", "SET", "", "quorum", 1)
    except ResponseError as error:
        return not isinstance(error, NoPermissionError)
    return True
