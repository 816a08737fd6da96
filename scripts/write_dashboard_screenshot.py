"""Takes screenshots of a simulated cluster's dashboard.

python -m scripts.write_dashboard_screenshot docs            those that the manual shows
python -m scripts.write_dashboard_screenshot FOLDER --all    every page: wide, and dark on a phone
"""

import argparse
import tempfile
from pathlib import Path

from playwright.sync_api import Page

from tests.lab.browser import chromium, open_page, strict_page
from tests.lab.pages import field
from tests.lab.showcase import PAGES, showcase

_IN_THE_MANUAL = {"overview": "dashboard.png", "new-command": "dashboard-form.png"}
_WIDE = {"width": 1280, "height": 720}
_PHONE = {"width": 390, "height": 800}


def shoot_both(page: Page, folder: Path, name: str) -> None:
    for kind, viewport, scheme in (("phone", _PHONE, "dark"), ("wide", _WIDE, "light")):
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=folder / f"{name}-{kind}.png", full_page=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--all", nargs="*", metavar="PAGE")
    arguments = parser.parse_args()
    names = _IN_THE_MANUAL if arguments.all is None else arguments.all or PAGES
    with (
        tempfile.TemporaryDirectory() as home,
        showcase(Path(home)) as cluster,
        chromium() as browser,
        strict_page(browser, cluster.url) as page,
    ):
        for name in names:
            user, address = PAGES[name]
            open_page(page, cluster.url, cluster.tokens[user], address)
            if name == "new-command":
                field(page, "Command").fill("python3 align.py reads/ > aligned.sam")
                field(page, "Files to get back").fill("aligned.sam")
                page.get_by_text("It would start").wait_for()
            if arguments.all is None:
                page.screenshot(path=arguments.folder / _IN_THE_MANUAL[name], full_page=True)
            else:
                shoot_both(page, arguments.folder, name)


if __name__ == "__main__":
    main()
