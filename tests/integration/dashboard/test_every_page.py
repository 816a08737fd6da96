"""Every page of a busy cluster: on a phone, in the dark, and by keyboard."""

import pytest
from playwright.sync_api import expect

from tests.lab.pages import button, card, link, row, title
from tests.lab.showcase import PAGES, showcase

_OFF_SCREEN = """() => [...document.querySelectorAll("main *")]
  .filter((each) => each.checkVisibility() && each.getBoundingClientRect().right > innerWidth)
  .map((each) => each.outerHTML.slice(0, 80))"""
_OVERPRINTED = """() => [...document.querySelectorAll(".axis span, .chart .period")]
  .map((each) => each.getBoundingClientRect())
  .sort((one, other) => one.left - other.left)
  .some((box, index, all) => index > 0 && box.left < all[index - 1].right)"""
_UNREACHABLE = """() => [...document.querySelectorAll("main *")]
  .filter((each) => each.onclick || each.matches("input, select, textarea"))
  .filter((each) => each.tabIndex < 0
    || !(each.labels?.length || each.ariaLabel || each.title || each.matches("button:not(:empty)")))
  .map((each) => each.outerHTML.slice(0, 80))"""


@pytest.fixture
def cluster(tmp_path):
    with showcase(tmp_path) as cluster:
        yield cluster


@pytest.mark.slow
def test_every_page_fits_a_phone_and_names_its_controls(page, visit):
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    for name, (user, address) in sorted(PAGES.items(), key=lambda each: each[1]):
        visit(address, user)
        expect(title(page)).to_be_visible()
        faults = [page.evaluate(check) for check in (_OFF_SCREEN, _OVERPRINTED, _UNREACHABLE)]
        assert faults == [[], False, []], name
    expect(page.locator("html")).to_have_css("background-color", "rgb(16, 19, 24)")

    visit("", "admin")
    button(page, "Menu").click()
    link(page, "Usage").click()
    expect(link(page, "Usage")).to_be_hidden()
    page.locator(".column").nth(-2).press("Enter")
    expect(row(card(page, "Over time"), "genomics").locator("td")).to_have_count(3)
    page.keyboard.press("2")
    expect(title(page)).to_have_text("Queue")
    page.keyboard.press("Tab")
    expect(page.locator("tbody a").first).to_be_focused()
