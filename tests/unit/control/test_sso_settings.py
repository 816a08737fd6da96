"""The settings of single sign-on, and the shapes in which providers give claims."""

import pytest

from vmq.control.sso import claims
from vmq.model.errors import Forbidden
from vmq.settings.control import ControlSettings
from vmq.settings.loading import BadSettings

GOOD = """
database_url = "sqlite://"
broker_url = "redis://127.0.0.1"
[sso]
issuer = "https://login.example.edu"
client-id = "vmq"
public_url = "https://vmq.example.edu/"
email_domains = ["@Example.edu"]
[sso.groups]
"/CS-101/Staff" = { CS-101 = "Manager" }
"""


@pytest.fixture
def load(tmp_path):
    def load(text=GOOD):
        (path := tmp_path / "control.toml").write_text(text)
        return ControlSettings.load(path).sso

    return load


def test_names_of_groups_and_projects_stay_as_written(load, monkeypatch):
    monkeypatch.setenv("VMQ_SSO__CLIENT_SECRET", "hidden")
    sso = load()
    assert sso.groups == {"/CS-101/Staff": {"CS-101": "manager"}}
    assert sso.email_domains == ("example.edu",)
    assert sso.redirect_uri == "https://vmq.example.edu/sso/callback"
    assert sso.client_secret.get_secret_value() == "hidden"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("issuer =", "#", "sso: issuer is missing"),
        ("client-id =", "#", "sso: client_id is missing"),
        ("public_url =", "#", "sso: public_url is missing"),
        ("email_domains =", "#", "nothing says where users' names come from"),
        ("issuer =", "isuer =", "did you mean sso.issuer"),
        ("https://login", "http://login", "sso.issuer: .* only on loopback"),
        ("https://vmq", "vmq", "sso.public_url: write it like https://"),
        ("login.example.edu", "login.example.edu/.well-known/openid-configuration", "leave out"),
        ("Manager", "admin", "'viewer', 'member' or 'manager'"),
        ("{ CS-101", '{ "CS 101"', "not a valid project name"),
    ],
)
def test_a_wrong_setting_is_named(load, old, new, message):
    with pytest.raises(BadSettings, match=message):
        load(GOOD.replace(old, new))


@pytest.mark.parametrize(
    ("claim", "given", "is_found"),
    [
        ("groups", {"groups": "/CS-101/Staff"}, True),
        ("realm_access.roles", {"realm_access": {"roles": [{}, "/CS-101/Staff"]}}, True),
        ("https://example.edu/groups", {"https://example.edu/groups": ["/CS-101/Staff"]}, True),
        ("groups", {"groups": "/CS-101/Staff-alumni"}, False),
        ("groups", {"groups": {"/CS-101/Staff": False}}, False),
        ("realm_access.roles", {"realm_access": "/CS-101/Staff"}, False),
    ],
)
def test_groups_are_found_wherever_the_provider_puts_them(load, claim, given, is_found):
    settings = load().model_copy(update={"groups_claim": claim})
    assert claims.roles(settings, given) == ({"CS-101": "manager"} if is_found else {})


def test_one_address_is_not_verified_by_another(load):
    token = {"email": "eve@example.edu", "email_verified": True}
    assert claims.user_name(load(), claims.merged(token, {"groups": []})) == "eve"
    with pytest.raises(Forbidden, match="has not verified"):
        claims.user_name(load(), claims.merged(token, {"email": "ada@example.edu"}))
