"""A cluster in memory behind its real API, and a real provider."""

import time
from contextlib import closing
from dataclasses import replace

import httpx2
import pytest

from tests.lab.glewlwyd import SECRET, Glewlwyd
from tests.lab.served_cluster import ServedCluster
from vmq.client import Client
from vmq.settings.sso import Sso

GROUPS = {"Students": {"course": "member"}, "staff": {"course": "manager", "default": "viewer"}}


class Campus(ServedCluster):
    def __init__(self, folder, provider):
        super().__init__(folder, 0)
        self.provider = provider
        self.add_project("course", isolated=True)
        provider.add_client("vmq", f"{self.url}/sso/callback")
        self.configure()

    def configure(self, **changes):
        """The API's URL is known only once it runs, so the settings are given afterwards."""
        client = {"issuer": self.provider.issuer, "client_id": "vmq", "client_secret": SECRET}
        people = {"email_domains": ["example.edu"], "groups": GROUPS}
        sso = Sso(**client | people | {"public_url": self.url} | changes)
        self.plane = replace(
            self.plane, settings=self.plane.settings.model_copy(update={"sso": sso})
        )
        self.api._app.state.server = self.server = replace(self.server, plane=self.plane)

    def browser(self):
        return closing(httpx2.Client(base_url=self.url, verify=False, trust_env=False))

    def go_to_provider(self, browser, person):
        """Return the URL to which the provider sends the browser back."""
        self.clock.now = max(self.clock.now, time.time())
        return self.provider.approve(person, "vmq", browser.get("/sso/start").headers["Location"])

    def visit(self, person):
        """Return the API's last answer to a browser that signs in."""
        with self.browser() as browser:
            return browser.get(self.go_to_provider(browser, person))

    def sign_in(self, person):
        answer = self.visit(person)
        assert answer.status_code == 303, answer.text
        url, token = answer.headers["Location"].split("/#token=")
        self._clients.append(Client(url, token))
        return self._clients[-1]

    def roles(self):
        return {user.name: user.roles for user in self.client().users.list() if not user.admin}


@pytest.fixture(scope="package")
def provider(tmp_path_factory):
    with closing(Glewlwyd(tmp_path_factory.mktemp("provider"))) as provider:
        yield provider


@pytest.fixture
def cluster(tmp_path, provider, monkeypatch):
    provider.set_person("ada", "ada@example.edu", ["Students", "choir"])
    with Campus(tmp_path, provider) as cluster:
        monkeypatch.setenv("VMQ_HOME", str(tmp_path / "home"))
        yield cluster
