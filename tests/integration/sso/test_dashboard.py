"""Signing in to the dashboard through the provider, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.lab.browser import chromium, strict_page
from tests.lab.pages import button, field, link
from tests.lab.waiting import wait_for


@pytest.mark.slow
def test_a_person_signs_in_with_one_click_and_signing_out_revokes_the_token(cluster, provider):
    def approve(route):
        """In place of the provider's own pages."""
        answer = route.fetch(max_redirects=0)
        back = provider.approve("ada", "vmq", answer.headers["location"])
        route.fulfill(response=answer, headers=answer.headers | {"location": back})

    with chromium() as browser, strict_page(browser, cluster.url) as page:
        page.route("**/sso/start", approve)
        page.goto(cluster.url)
        page.get_by_role("link", name="Sign in with").click()
        link(page, "ada").click()
        expect(page.get_by_role("main")).to_contain_text("member of course")
        assert len(cluster.client().users.tokens("ada")) == 1

        button(page, "Sign out").click()
        expect(field(page, "Token")).to_be_visible()
        wait_for(lambda: not cluster.client().users.tokens("ada"), "the token to be revoked")
