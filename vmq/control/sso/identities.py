"""Binds people to users, by the provider's issuer and subject, and gives them their groups' roles.

A name matters only at a person's first sign-in.
"""

from collections.abc import Mapping

from sqlalchemy import func, select

from vmq.control.accounts import users
from vmq.control.core import access
from vmq.control.core.transaction import Transaction
from vmq.control.sso import claims as meaning
from vmq.control.sso.claims import Claims
from vmq.model.errors import Forbidden, NotFound, Refused
from vmq.model.roles import Grant, Role, highest
from vmq.model.units import optional_time
from vmq.model.views.accounts import IssuedToken
from vmq.model.views.sso import IdentityView
from vmq.store.tables import Identity, Project, Token, User


def sign_in(tx: Transaction, claims: Claims) -> IssuedToken | Forbidden:
    """A refusal is returned when there is something to commit: the roles that were taken away."""
    settings, subject = tx.settings.sso, str(claims["sub"])
    wanted = meaning.roles(settings, claims).items()
    roles = {project: role for project, role in wanted if tx.session.get(Project, project)}
    user = _bound_to(tx, subject)
    if user is None:
        user = _match_or_make(tx, claims)
        if not (roles or user.projects):
            raise _in_no_project(user, settings.groups_claim)
        tx.session.add(user)
    tx.actor = user.name
    identity = user.identity or _bind(tx, user, subject)
    _give_roles(tx, user, roles)
    if not (user.projects or user.admin):
        return _in_no_project(user, settings.groups_claim)
    identity.signed_in_at = tx.now
    user.tokens = [token for token in user.tokens if not _is_over(tx, token)]
    issued = users.issue_token(tx, user, settings.session_s)
    tx.session.get_one(Token, issued.token_id).is_session = True
    return issued


def sign_out(tx: Transaction, secret: str) -> None:
    """Any other token than a session's may be in use elsewhere, and stays."""
    token = tx.session.scalar(select(Token).where(Token.digest == access.digest(secret)))
    if token and token.is_session:
        tx.session.delete(token)
        tx.record("account", f"user {token.user} signed out of token {token.id}")


def list_identities(tx: Transaction) -> list[IdentityView]:
    linked = select(User, Identity).join(User.identity).order_by(User.name)
    return [_view(user, identity) for user, identity in tx.session.execute(linked)]


def link(tx: Transaction, user: User, subject: str) -> IdentityView:
    if not tx.settings.sso.is_on:
        raise Refused("this cluster has no single sign-on; set it up under [sso] in its settings")
    if holder := user if user.identity else _bound_to(tx, subject):
        raise Refused(f"user {holder.name} is linked already; see `vmq user unlink`")
    return _view(user, _bind(tx, user, subject))


def unlink(tx: Transaction, user: User) -> None:
    """Their sessions end, and they lose the roles that their groups gave."""
    if user.identity is None:
        raise NotFound(f"user {user.name} is not linked; see `vmq user links`")
    _give_roles(tx, user, {})
    user.identity = None
    user.tokens = [token for token in user.tokens if not token.is_session]
    tx.record("account", f"user {user.name} was unlinked")


def _bound_to(tx: Transaction, subject: str) -> User | None:
    same = (Identity.issuer == tx.settings.sso.issuer, Identity.subject == subject)
    return tx.session.scalar(select(User).join(User.identity).where(*same))


def _bind(tx: Transaction, user: User, subject: str) -> Identity:
    issuer = tx.settings.sso.issuer
    user.identity = Identity(user=user.name, issuer=issuer, subject=subject)
    tx.record("account", f"user {user.name} was linked to the subject {subject} of {issuer}")
    return user.identity


def _match_or_make(tx: Transaction, claims: Claims) -> User:
    """The user who has this person's name, or else a new one, who is not yet stored."""
    way_out = f"an admin can link you to a user by your subject, {claims['sub']}"
    try:
        name = meaning.user_name(tx.settings.sso, claims)
    except Forbidden as error:
        raise Forbidden(f"{error}; {way_out}") from None
    found = tx.session.scalars(select(User).where(func.lower(User.name) == name)).all()
    is_taken = len(found) > 1 or any(user.admin or user.identity for user in found)
    if is_taken or name in tx.settings.sso.reserved_names:
        raise Forbidden(f"the name {name} is taken, or is not given out at a sign-in; {way_out}")
    return found[0] if found else User(name=name, admin=False, projects=())


def _give_roles(tx: Transaction, user: User, roles: Mapping[str, Role]) -> None:
    """Replace what their groups gave before. What was given by hand is never lowered."""
    before = user.memberships
    by_hand = before | {project: grant.by_hand for project, grant in (user.grants or {}).items()}
    after = by_hand | {
        project: highest(role, by_hand.get(project)) for project, role in roles.items()
    }
    users.set_roles(tx, user, {project: role for project, role in after.items() if role})
    user.grants = {
        project: Grant(role, by_hand.get(project))
        for project, role in user.memberships.items()
        if role is not by_hand.get(project)
    }
    if user.memberships != before:
        now = ", ".join(f"{role} of {project}" for project, role in user.memberships.items())
        tx.record("account", f"by their groups, user {user.name} is now {now or 'in no project'}")


def _is_over(tx: Transaction, token: Token) -> bool:
    return bool(token.is_session) and (token.expires_at or 0) <= tx.now


def _in_no_project(user: User, groups_claim: str) -> Forbidden:
    return Forbidden(
        f"the provider knows you, but nothing in your claim {groups_claim!r} gives a project here; "
        f"ask a project's manager or an admin to add the user {user.name}"
    )


def _view(user: User, identity: Identity) -> IdentityView:
    return IdentityView(
        user=identity.user,
        issuer=identity.issuer,
        subject=identity.subject,
        signed_in_at=optional_time(identity.signed_in_at),
        roles={project: grant.role for project, grant in (user.grants or {}).items()},
    )
