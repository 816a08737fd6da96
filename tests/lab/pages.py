"""The parts of a dashboard's page, found as a person would find them."""

from pathlib import Path

from playwright.sync_api import expect


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def field(within, label):
    return within.get_by_label(label, exact=True)


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def row(within, text):
    return within.get_by_role("row").filter(has_text=text)


def main(page):
    return page.get_by_role("main")


def title(page):
    return page.get_by_role("heading", level=1)


def notice(page):
    return page.get_by_role("status")


def dialog(page):
    return page.get_by_role("dialog")


def confirm(page, label):
    """Press this button of the dialog, and wait until the change has been made."""
    button(dialog(page), label).click()
    expect(dialog(page)).to_have_count(0)


def options(select):
    return select.locator("option")


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return Path(download.value.path()).read_bytes()


def refresh(page):
    """As when its tab is shown again, so that a test need not wait for the next refresh."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def lose_answers(page, pattern, times=1):
    """The API gets the request, and the page gets no answer."""

    def lose(route):
        route.fetch()
        route.abort()

    page.route(pattern, lose, times=times)


def terminal_text(page):
    return page.locator(".xterm-rows:visible")


def type_line(page, line):
    page.keyboard.type(line)
    page.keyboard.press("Enter")
