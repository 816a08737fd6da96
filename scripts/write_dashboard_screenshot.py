"""Takes a screenshot of a simulated cluster's dashboard, for docs/dashboard.png.

python -m scripts.write_dashboard_screenshot docs/dashboard.png
"""

import sys
import tempfile
from pathlib import Path

from tests.lab.browser import chromium
from tests.lab.served_cluster import ServedCluster
from vmq.model.units import HOUR_S, MINUTE_S

_PROJECTS = {"ada": "genomics", "lin": "ci", "omar": "teaching"}


def populate(cluster: ServedCluster) -> None:
    def submit(name: str, by: str, cpus: int, hours: float, **more: object) -> None:
        size = {"cpus": cpus, "memory_mib": cpus * 3072, "time_s": hours * HOUR_S}
        cluster.submit(name, by=by, **size, **more)
        cluster.advance(4 * MINUTE_S, step_s=4 * MINUTE_S)

    for number in range(1, 6):
        cluster.add_host(f"rack{number}", cpus=16, memory="64G", disk="500G")
    for user, project in _PROJECTS.items():
        cluster.add_project(project, rights=("at",))
        cluster.add_user(user, project)
    submit("align-reads", "ada", 8, 3.5, count=2, host="rack1")
    submit("assemble", "ada", 12, 9, host="rack2")
    submit("build-main", "lin", 4, 1.5, host="rack2")
    submit("fuzz-parser", "lin", 8, 12, host="rack3")
    submit("notebooks", "omar", 8, 2, host="rack3")
    submit("test-matrix", "lin", 4, 1.75, count=4, host="rack4")
    submit("call-variants", "ada", 12, 4.5, host="rack5")
    submit("exam", "omar", 2, 2, count=8, at=cluster.time_in(3 * HOUR_S), host="rack3")
    cluster.book_maintenance("rack4", 4 * HOUR_S, 1.5 * HOUR_S, "new memory")
    submit("release-build", "lin", 16, 2)
    submit("phylogeny", "ada", 16, 3)
    submit("grade-labs", "omar", 4, 1, count=3)


def main(screenshot: Path) -> None:
    settings = {"flower": {"url": "http://127.0.0.1:5555"}}
    with (
        tempfile.TemporaryDirectory() as folder,
        ServedCluster(Path(folder), 0, settings=settings) as cluster,
        chromium() as browser,
    ):
        populate(cluster)
        page = browser.new_page(viewport={"width": 1280, "height": 720}, locale="en-GB")
        page.goto(f"{cluster.url}/#token={cluster.tokens['admin']}")
        page.locator(".bar").first.wait_for()
        page.screenshot(path=screenshot, full_page=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
