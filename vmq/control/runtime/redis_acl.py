"""Each host's Redis user: its rules, and how users are read and written.

Users belong to the whole server, while each cluster that shares a server has a database number of
its own. So a user carries that number, as a key pattern that no command is allowed on.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from redis import Redis, ResponseError

from vmq.control.core.broker import HostUser, UserChanges
from vmq.messaging.celery_internals.queues import binding_keys
from vmq.messaging.queues import REPORTS_QUEUE, host_queue

USER_PREFIX = "vmq-host."

_DATABASE_MARK = "~vmq.database."
_SELECTOR = re.compile(r"\((.*?)\)")
_DEFAULTS = {"reset", "resetchannels", "-@all", "sanitize-payload", "alldbs"}
"""What a user has after `reset`. Versions of Redis differ in which of these they list."""


def _rules(host: str, database: int) -> list[str]:
    """A host may use its own queue, add to the reports, and publish task events for Flower."""
    own = host_queue(host)
    return [
        *("on", f"{_DATABASE_MARK}{database}", "+ping", "+select", "+multi", "+exec"),
        *("+publish", "&/*.celeryev/*"),
        f"(+brpop +rpop +lpush +rpush +llen +exists ~{own})",
        f"(+lpush +llen ~{REPORTS_QUEUE})",
        # Apart from the queues: SADD would turn an empty queue into a set, which nobody can pop.
        f"(+sadd +smembers {_bindings(own)} {_bindings(REPORTS_QUEUE)})",
    ]


def _bindings(queue: str) -> str:
    return " ".join(f"~{key}" for key in binding_keys(queue))


def user_names(redis: Redis) -> set[str]:
    names = (name.decode(errors="replace") for name in _acl(redis, "USERS"))
    return {name.removeprefix(USER_PREFIX) for name in names if name.startswith(USER_PREFIX)}


def read_users(redis: Redis) -> dict[str, HostUser]:
    database, prefix = _database(redis), f"user {USER_PREFIX}"
    lines = (line.decode(errors="replace") for line in _acl(redis, "LIST"))
    listed = [line.removeprefix(prefix) for line in lines if line.startswith(prefix)]
    # Earlier releases left users unmarked. Those are ours, unless the server may be shared.
    is_shared = any(_DATABASE_MARK not in line for line in listed) and _is_shared(redis)
    return dict(_parse_user(line, database, is_shared) for line in listed)


def check_can_change_users(redis: Redis) -> None:
    """DRYRUN came with Redis 7, as did the selectors in the rules, so this checks both."""
    own_name = _acl(redis, "WHOAMI")
    for words in (("SETUSER", USER_PREFIX), ("DELUSER", USER_PREFIX), ("LIST",)):
        if (answer := _acl(redis, "DRYRUN", own_name, "ACL", *words)) != b"OK":
            raise ResponseError(answer.decode(errors="replace"))


def change_users(redis: Redis, changes: UserChanges) -> None:
    database = _database(redis)
    with redis.pipeline(transaction=True) as batch:
        for host in changes.delete:
            _acl(batch, "DELUSER", USER_PREFIX + host)
        for host, digest in changes.write.items():
            rules = _rules(host, database)
            _acl(batch, "SETUSER", USER_PREFIX + host, "reset", f"#{digest}", *rules)
        batch.execute()


@lru_cache(maxsize=16384)
def _parse_user(line: str, database: int, is_shared: bool) -> tuple[str, HostUser]:
    """The line is the host's name and then its user's rules, as ACL LIST gives them."""
    host, *words = line.split()
    marks = [word for word in words if word.startswith(_DATABASE_MARK)]
    rules = [word for word in words if not word.startswith("#")]
    return host, HostUser(
        password_digests=frozenset(word[1:] for word in words if word.startswith("#")),
        has_current_rules=_normalized(rules) == _normalized(_rules(host, database)),
        is_foreign=f"{_DATABASE_MARK}{database}" not in marks if marks else is_shared,
    )


def _normalized(rules: Sequence[str]) -> list[list[str]]:
    """Redis lists rules in an order of its own, and adds the defaults."""
    text = " ".join(rules)
    selectors = [_SELECTOR.sub("", text), *_SELECTOR.findall(text)]
    return sorted(sorted(set(selector.split()) - _DEFAULTS) for selector in selectors)


def _is_shared(redis: Redis) -> bool:
    """Whether any other database has keys, as that of a cluster does once it has run."""
    try:
        return bool(redis.info("keyspace").keys() - {f"db{_database(redis)}"})
    except ResponseError:
        return True


def _database(redis: Redis) -> int:
    return int(redis.connection_pool.connection_kwargs.get("db") or 0)


def _acl(redis: Redis, *words: str) -> Any:
    return redis.execute_command("ACL", *words)  # type: ignore[no-untyped-call]
