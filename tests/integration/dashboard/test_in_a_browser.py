"""The dashboard in headless Chromium, over the real API and simulated hosts."""

import re

from playwright.sync_api import expect

from vmq.cli.main import run
from vmq.model.commands import Command
from vmq.model.units import HOUR_S

HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def row(page, text):
    return page.get_by_role("row").filter(has_text=text)


def test_a_person_signs_in_with_a_token_and_out_again(page, cluster):
    page.goto(cluster.url)
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The token is unknown or revoked")

    page.get_by_label("Token").fill(cluster.tokens["admin"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Hosts up")).to_contain_text("2")
    expect(page.get_by_role("link", name="Flower")).to_have_attribute("href", re.compile(":5555"))

    page.get_by_role("button", name="Sign out").click()
    page.reload()
    expect(page.get_by_label("Token")).to_be_visible()


def test_the_commands_link_signs_in_until_it_expires(page, cluster, monkeypatch, capsys):
    monkeypatch.setenv("VMQ_URL", cluster.url)
    monkeypatch.setenv("VMQ_TOKEN", cluster.add_user("ada", "default"))
    assert run(["dashboard", "--lifetime", "1h"]) == 0
    link = capsys.readouterr().out.strip()
    assert cluster.tokens["ada"] not in link

    page.goto(link)
    expect(page.get_by_role("banner")).to_contain_text("ada")
    assert page.url == f"{cluster.url}/#/"

    cluster.clock.now += HOUR_S
    expect(page.get_by_role("alert")).to_contain_text("The token has expired")


def test_each_page_shows_the_cluster_and_has_a_key(page, cluster, visit):
    cluster.run("long", cpus=4, host="a", time_s=5 * HOUR_S)
    cluster.run("short", cpus=4, host="b", time_s=HOUR_S)
    cluster.submit("exam", cpus=4, host="a", time_s=HOUR_S, at=cluster.time_in(2 * HOUR_S))
    cluster.submit("next", cpus=2, host="b", time_s=HOUR_S)
    cluster.book_maintenance("b", 4 * HOUR_S, HOUR_S, "new disks")
    cluster.advance(60, step_s=60)
    visit("")
    expect(page.get_by_role("link", name="vCPUs booked")).to_contain_text("8 of 8")

    page.keyboard.press("2")
    expect(row(page, "next")).to_contain_text(re.compile("in (59m|1h.*)It needs 2 vCPUs"))
    page.keyboard.press("3")
    expect(row(page, "long")).to_contain_text("1m of 5h")
    page.keyboard.press("4")
    expect(row(page, "4 of 4")).to_have_count(2)
    page.keyboard.press("6")
    expect(row(page, "admin in default")).to_contain_text("100%")
    page.keyboard.press("5")
    expect(page.locator(".bar")).to_have_text(["long", "exam", "short", "next", "new disks"])
    suspension = page.locator(".bar .suspension").bounding_box()
    exam = page.locator(".bar.reservation").bounding_box()
    assert page.locator(".now").bounding_box()["x"] < suspension["x"] <= exam["x"]
    page.locator(".bar.reservation").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("examscheduled")


def test_a_job_is_acted_on_from_its_page(page, cluster, visit):
    cluster.run("web", time_s=HOUR_S)
    visit("jobs/1")
    page.get_by_role("button", name="Extend by 1h").click()
    expect(page.get_by_role("main")).to_contain_text("of 2h")

    with page.expect_response("**/pause"):
        page.get_by_role("button", name="Pause").click()
    page.get_by_role("button", name="Suspend").click()
    expect(page.get_by_role("alert")).to_contain_text("until the pause of web is over")
    cluster.deliver()
    expect(page.get_by_label("Events")).to_contain_text("job web is paused")

    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Shutdown").click()
    page.once("dialog", lambda dialog: dialog.accept())
    with page.expect_response("**/destroy"):
        page.get_by_role("button", name="Destroy").click()
    assert not any("shut down" in event for event in cluster.events())
    cluster.deliver()
    assert cluster.state("web") == "cancelled"


def test_hostile_text_stays_text(page, cluster, visit):
    cluster.run("web", keep=True)
    cluster.print_to_console("web", b"\x1b[31m\xff\x00" + HOSTILE.encode() + b"\r\n")
    cluster.hosts["a"].fail("hypervisor.start", error=OSError(0, HOSTILE), times=9)
    cluster.hosts["b"].fail("hypervisor.start", error=OSError(0, HOSTILE), times=9)
    cluster.submit("broken")
    cluster.advance(5)
    cluster.book_maintenance("b", HOUR_S, HOUR_S, HOSTILE)

    visit("jobs/1")
    expect(page.locator("pre")).to_have_text(f"\N{REPLACEMENT CHARACTER}{HOSTILE}")
    places = {"jobs/2": ".reason >> nth=0", "hosts": "tbody", "timeline": ".bar.maintenance"}
    for path, place in places.items():
        page.goto(f"{cluster.url}/#/{path}")
        expect(page.locator(place)).to_contain_text(HOSTILE)
        expect(page.locator("main img, main script")).to_have_count(0)


def test_the_console_shows_its_end_and_stays_where_it_is_scrolled(page, cluster, visit):
    cluster.run("web")
    cluster.print_to_console("web", b"".join(b"line %d\n" % n for n in range(50_000)))
    visit("jobs/1")
    console = page.locator(".console")
    expect(console).to_contain_text("line 49999")
    assert len(console.inner_text()) < 70_000
    assert console.evaluate("(c) => c.scrollHeight - c.clientHeight - c.scrollTop") < 5

    console.evaluate("(c) => c.scrollTo(0, 300)")
    cluster.print_to_console("web", b"more\n")
    expect(console).to_contain_text("line 49999 more")
    assert console.evaluate("(c) => c.scrollTop") == 300


def test_a_command_shows_its_own_output(page, cluster, visit):
    cluster.add_image("debian")
    cluster.submit("make", image="debian", command=Command(argv=("make", "test")))
    cluster.print_to_console("make", b"all passed", "stdout")
    cluster.print_to_console("make", b"one warning", "stderr")
    visit("jobs/1")
    expect(page.locator("code")).to_have_text("make test")
    expect(page.locator("pre")).to_have_text("all passed")
    page.get_by_label("Stream").select_option("stderr")
    expect(page.locator("pre")).to_have_text("one warning")


def test_other_projects_names_never_reach_the_browser(page, cluster, visit):
    cluster.add_project("other")
    cluster.add_user("secret-user", "other")
    cluster.add_user("ada", "default")
    cluster.run("secret-running", by="secret-user", cpus=4, count=2, time_s=HOUR_S)
    cluster.submit("secret-waiting", by="secret-user", cpus=4, time_s=HOUR_S)
    cluster.deliver()
    answers = []

    def record(route):
        answer = route.fetch()
        answers.append(answer.text())
        route.fulfill(response=answer)

    page.route("**/v1/**", record)
    visit("", "ada")
    for path, text in (
        ("", "a job of other"),
        ("jobs", "None of your projects has such a job"),
        ("shares", "Priority factor"),
        ("jobs/1", "There is no job '1'"),
    ):
        page.goto(f"{cluster.url}/#/{path}")
        expect(page.get_by_role("main")).to_contain_text(text)
    page.unroute_all(behavior="wait")
    assert any('"other"' in answer for answer in answers)
    assert not any("secret" in answer for answer in answers)


def test_it_says_when_the_api_is_down_or_the_scheduler_has_stopped(page, cluster, visit):
    visit("hosts")
    expect(row(page, "0 of 4")).to_have_count(2)
    cluster.stop_api()
    expect(page.get_by_role("alert")).to_contain_text("The API does not answer")
    expect(row(page, "0 of 4")).to_have_count(2)

    cluster.clock.now += 60
    cluster.start_api()
    expect(page.get_by_role("alert")).to_have_text(re.compile("^The scheduler is not ticking"))


def test_a_thousand_hosts_are_paged_and_filtered_while_the_page_refreshes(page, cluster, visit):
    cluster.add_idle_hosts(f"node{number}" for number in range(1, 999))
    visit("hosts")
    expect(page.get_by_role("main")).to_contain_text("50 of 1,000")
    expect(page.locator("tbody tr")).to_have_count(50)
    page.get_by_role("button", name="Next").click()
    expect(row(page, "node49")).to_be_visible()

    page.keyboard.press("/")
    page.keyboard.type("node9")
    expect(page.get_by_role("main")).to_contain_text("50 of 110")
    page.evaluate("scrollTo(0, 400)")
    cluster.drain("node99")
    expect(row(page, "draining")).to_contain_text("node99")
    assert page.evaluate("scrollY") == 400
    page.keyboard.type("98")
    expect(page.locator("tbody tr")).to_contain_text(["node998"])
    expect(page.get_by_label("Filter hosts")).to_have_value("node998")

    page.goto(f"{cluster.url}/#/timeline")
    expect(page.locator(".lane")).to_have_count(50)
    page.get_by_label("State").select_option("draining")
    expect(page.locator(".lane")).to_have_text(["node99draining"])


def test_a_full_disk_shows_on_the_pages_of_the_job_and_the_hosts(page, cluster, visit):
    vm = cluster.run("web").vms[0]
    cluster.hosts[vm.host].volume.size_bytes = 0
    cluster.hosts[vm.host].hypervisor.write(vm.id, b"more")
    cluster.advance(1)
    visit("jobs/1")
    expect(page.locator(".reason")).to_contain_text(f"the disk of {vm.host} is full")
    page.goto(f"{cluster.url}/#/hosts")
    expect(page.get_by_role("row").filter(has_text="unavailable")).to_contain_text("disk is full")


def test_devices_show_on_the_pages_of_the_job_and_the_hosts(page, cluster, visit):
    cluster.add_host("gpus", gpus=3).hypervisor.broken_functions = {"0000:01:00.0"}
    cluster.run("train", devices={"gpu": 1})
    visit("jobs/1")
    expect(page.locator(".facts")).to_contain_text("Devices1 gpu")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    expect(page.get_by_role("button", name="Suspend")).to_have_count(0)
    page.goto(f"{cluster.url}/#/hosts")
    expect(row(page, "gpus")).to_contain_text("1 of 2 gpu, 1 set aside")


def test_an_array_shows_its_counts_and_a_task_its_result(page, cluster, visit):
    cluster.add_image("linux")
    cluster.submit("sweep", image="linux", command=Command(argv=("a",)), array="1-9", throttle=1)
    cluster.deliver()
    cluster.finish("sweep.1", 3)
    visit("jobs")
    for place, text in (
        ("jobs", "1 running, 1 failed, 7 queued"),
        ("jobs/sweep", "1 running, 1 failed, 7 queued"),
        ("jobs/sweep.1", "Resultfailed"),
        ("jobs/sweep.9", "waits for its turn"),
    ):
        page.goto(f"{cluster.url}/#/{place}")
        expect(page.get_by_role("main")).to_contain_text(text)
