"""Users' tokens, of which only hashes are kept.

Whoever issues a token can keep a copy. So a manager's is confined to their project, where it gives
them nothing that they lack, and so is any token that it issues in turn.
"""

from collections.abc import Sequence

from sqlalchemy import insert

from vmq.control.core import access
from vmq.control.core.access import Caller
from vmq.control.core.transaction import Transaction
from vmq.model.errors import Forbidden, NotFound
from vmq.model.roles import Permission, Role
from vmq.model.units import optional_time, to_datetime
from vmq.model.views.accounts import IssuedToken, TokenView
from vmq.store.tables import Token, User

Scope = tuple[str, ...] | None
"""The projects in which a token works. None stands for the whole cluster."""


def issue_for(tx: Transaction, caller: Caller, name: str, lifetime_s: float | None) -> IssuedToken:
    user, scope = _find(tx, caller, name)
    if scope is not None and name != caller.name and not is_managers_to_issue(user, scope):
        raise Forbidden(
            f"user {name} is more than a member of your projects, so only they or an admin may "
            "issue their tokens"
        )
    return issue_all(tx, [user], lifetime_s, last_expiry(caller), scope)[0]


def issue_all(
    tx: Transaction,
    users: Sequence[User],
    lifetime_s: float | None,
    not_after: float | None = None,
    scope: Scope = None,
) -> list[IssuedToken]:
    ends = [end for end in (lifetime_s and tx.now + lifetime_s, not_after) if end]
    secrets = {user.name: access.new_secret(tx) for user in users}
    same = {"created_at": tx.now, "expires_at": min(ends, default=None), "confined_to": scope}
    rows = [{"user": name, "digest": access.digest(each), **same} for name, each in secrets.items()]
    if not rows:
        return []
    added = {
        token.user: token for token in tx.session.scalars(insert(Token).returning(Token), rows)
    }
    for user in users:
        tx.session.expire(user, ["tokens"])
        tx.record("account", f"user {user.name} was issued token {added[user.name].id}")
    return [_issued(user, added[user.name], secrets[user.name]) for user in users]


def list_tokens(tx: Transaction, caller: Caller, name: str) -> list[TokenView]:
    return [
        TokenView(
            id=token.id,
            user=name,
            created_at=to_datetime(token.created_at),
            expires_at=optional_time(token.expires_at),
            confined_to=token.confined_to,
        )
        for token in _within(*_find(tx, caller, name))
    ]


def revoke(tx: Transaction, caller: Caller, name: str, number: int) -> None:
    user, scope = _find(tx, caller, name)
    token = next((token for token in _within(user, scope) if token.id == number), None)
    if token is None:
        raise NotFound(f"user {name} has no token {number}; see `vmq user tokens`")
    user.tokens.remove(token)
    tx.record("account", f"token {number} of user {name} was revoked")


def last_expiry(caller: Caller) -> float | None:
    """A new token lasts no longer than the one that asks for it, unless that is an admin's."""
    return None if caller.admin else caller.expires_at


def has_unconfined(tx: Transaction, user: User) -> bool:
    return any(
        token.confined_to is None and (token.expires_at is None or token.expires_at > tx.now)
        for token in user.tokens
    )


def is_managers_to_issue(user: User, managed: Sequence[str]) -> bool:
    """Someone in other projects too qualifies only if all their tokens came from managers."""
    if user.admin or Role.MANAGER in user.memberships.values():
        return False
    has_only_confined = bool(user.tokens) and all(token.confined_to for token in user.tokens)
    return has_only_confined or set(user.projects) <= set(managed)


def _find(tx: Transaction, caller: Caller, name: str) -> tuple[User, Scope]:
    """Also return how far the caller's say over the user's tokens goes."""
    user = tx.session.get(User, name)
    if caller.admin or name == caller.name:
        if user is None:
            raise NotFound(f"there is no user {name!r}; see `vmq user list`")
        return user, caller.confined_to
    theirs = user.projects if user else ()
    managed = tuple(project for project in theirs if caller.may(Permission.MANAGE_MEMBERS, project))
    if user is None or not managed:
        raise Forbidden("only an admin, or a manager of their project, may act for another user")
    return user, managed


def _within(user: User, scope: Scope) -> list[Token]:
    if scope is None:
        return user.tokens
    return [
        each for each in user.tokens if each.confined_to and set(each.confined_to) <= set(scope)
    ]


def _issued(user: User, token: Token, secret: str) -> IssuedToken:
    """It shows of the user what the token gives."""
    holder = access.Caller(user.name, user.admin, user.projects, roles=user.memberships)
    if token.confined_to is not None:
        holder = holder.confined(token.confined_to)
    return IssuedToken(
        name=user.name,
        admin=holder.admin,
        projects=holder.projects,
        roles={project: holder.roles.get(project, Role.MEMBER) for project in holder.projects},
        token=secret,
        token_id=token.id,
        expires_at=optional_time(token.expires_at),
        confined_to=token.confined_to,
    )
