"""A real OpenID Connect provider on loopback: Glewlwyd, from the distribution's packages.

They are unpacked and not installed, since installing starts a service with a known password.
"""

import json
import re
import socket
import sqlite3
from contextlib import closing

import httpx2
from joserfc.jwk import RSAKey

from tests.lab.image_cache import cached
from tests.lab.ports import free_port
from tests.lab.process import Process
from tests.lab.programs import run

SECRET = "the-clients-secret"
_PASSWORD = "password"
"""Everyone's. The package's schema gives it to the provider's admin."""


def _unpack(target, scratch):
    """Glewlwyd, and the libraries that it needs and this machine lacks."""
    plan = run("apt-get", "install", "--simulate", "--no-install-recommends", "glewlwyd")
    libraries = re.findall(r"^Inst (lib(?!js-)\S+)", plan, re.M)
    run("apt-get", "download", "glewlwyd", *libraries, cwd=scratch)
    for package in scratch.glob("*.deb"):
        run("dpkg-deb", "--extract", package, target)


class Glewlwyd(Process):
    """Its issuers demand PKCE, and share their people, clients and key."""

    def __init__(self, folder):
        root = cached("glewlwyd", ["glewlwyd"], _unpack)
        self._port, self._database = free_port(), folder / "glewlwyd.db"
        self.url = f"http://127.0.0.1:{self._port}"
        self.key = RSAKey.generate_key(2048)
        with closing(sqlite3.connect(self._database)) as database:
            schema = root / "usr/share/dbconfig-common/data/glewlwyd/install/sqlite3"
            database.executescript(f"PRAGMA journal_mode=WAL; BEGIN; {schema.read_text()}; COMMIT;")
        (folder / "glewlwyd.conf").write_text(self._settings(root / "usr/lib/glewlwyd"))
        libraries = ":".join(str(path) for path in root.glob("**/lib/*-linux-gnu"))
        command = (root / "usr/bin/glewlwyd", "--config-file", folder / "glewlwyd.conf")
        super().__init__(command, folder / "glewlwyd.log", env={"LD_LIBRARY_PATH": libraries})
        self._admin = self._session("admin")
        self._add_properties("groups", "verified", "login")
        self.issuer = self.add_issuer("oidc")

    def start(self):
        super().start()
        self.wait_until(self._is_listening, "Glewlwyd")

    def close(self):
        self._admin.close()
        self.kill()

    def add_issuer(self, name, **options):
        """`options` are those of Glewlwyd's OpenID Connect plugin."""
        issuer = f"{self.url}/api/{name}"
        always = {"mandatory": True}
        boolean = {"type": "boolean", "boolean-value-true": "yes", "boolean-value-false": "no"}
        parameters = {
            "iss": issuer,
            "jwt-type": "rsa",
            "jwt-key-size": "256",
            "key": self.key.as_pem(private=True).decode(),
            "cert": self.key.as_pem(private=False).decode(),
            "access-token-duration": 3600,
            "auth-type-code-enabled": True,
            "auth-type-device-enabled": True,
            "auth-type-refresh-enabled": True,
            "device-authorization-interval": 1,
            "pkce-allowed": True,
            "pkce-required": True,
            "subject-type": "public",
            "email-claim": "mandatory",
            "claims": [
                {"name": "groups", "user-property": "groups", **always},
                {"name": "preferred_username", "user-property": "login", **always},
                {"name": "email_verified", "user-property": "verified", **always, **boolean},
            ],
        }
        plugin = {"module": "oidc", "name": name, "parameters": parameters | options}
        self._ask("POST", "mod/plugin/", plugin)
        return issuer

    def add_client(self, name, redirect_uri, *, confidential=True, devices=True):
        """Add it, or replace it."""
        self._admin.delete(f"client/{name}")
        client = {
            "client_id": name,
            "confidential": confidential,
            "client_secret": SECRET,
            "redirect_uri": [redirect_uri],
            "authorization_type": ["code", "device_authorization"] if devices else ["code"],
            "token_endpoint_auth_method": ["client_secret_basic", "client_secret_post"],
            "scope": [],
        }
        self._ask("POST", "client/", client)

    def set_person(self, person, email, groups=(), *, verified=True, login=None):
        """Add them, or change what the provider says of them. Their subject stays."""
        user = {
            "username": person,
            "email": email,
            "groups": list(groups),
            "verified": "yes" if verified else "no",
            "login": login or person,
            "scope": ["openid", "g_profile"],
        }
        if self._admin.get(f"user/{person}").is_success:
            self._ask("PUT", f"user/{person}", user)
        else:
            self._ask("POST", "user/", user | {"password": _PASSWORD})

    def approve(self, person, client, url):
        """Do what the provider's page does for a person who agrees. Return where it sends them."""
        with closing(self._session(person)) as browser:
            browser.put(f"auth/grant/{client}", json={"scope": "openid"}).raise_for_status()
            return browser.get(f"{url}&g_continue").headers["Location"]

    def deny_devices(self):
        """Its page has no button for that, so this withdraws every device code that waits."""
        with closing(sqlite3.connect(self._database)) as database, database:
            database.execute("DELETE FROM gpo_device_authorization")

    def _session(self, person):
        browser = httpx2.Client(base_url=f"{self.url}/api/", verify=False, trust_env=False)
        browser.post("auth/", json={"username": person, "password": _PASSWORD}).raise_for_status()
        return browser

    def _add_properties(self, *names):
        module = self._ask("GET", "mod/user/database").json()
        for name in names:
            kind = {"multiple": name == "groups", "read": True, "write": True}
            module["parameters"]["data-format"][name] = kind
        module["parameters"]["pbkdf2-iterations"] = 1  # or hashing takes most of the tests' time
        self._ask("PUT", "mod/user/database", module)
        self._ask("PUT", "mod/user/database/reset")

    def _ask(self, method, path, body=None):
        answer = self._admin.request(method, path, json=body)
        assert answer.is_success, (path, answer.text, self.log.read_text())
        return answer

    def _settings(self, modules):
        settings = {
            "port": self._port,
            "bind_address": "127.0.0.1",
            "external_url": self.url,
            "login_url": "login.html",
            "api_prefix": "api",
            "log_mode": "console",
            "log_level": "INFO",
            "cookie_secure": 0,
            "admin_scope": "g_admin",
            "profile_scope": "g_profile",
            "user_module_path": f"{modules}/user",
            "user_middleware_module_path": str(self._database.parent),
            "client_module_path": f"{modules}/client",
            "user_auth_scheme_module_path": f"{modules}/scheme",
            "plugin_module_path": f"{modules}/plugin",
        }
        lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items()]
        return "\n".join([*lines, f'database = {{ type = "sqlite3" path = "{self._database}" }}\n'])

    def _is_listening(self):
        assert self.popen.poll() is None, self.log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0
