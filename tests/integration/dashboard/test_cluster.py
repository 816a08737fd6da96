"""Signing in, outages, and the pages about the whole cluster."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.lab.pages import (
    button,
    card,
    confirm,
    dialog,
    field,
    link,
    main,
    notice,
    refresh,
    row,
    title,
)
from vmq.cli.main import run
from vmq.model.jobs import JobSpec
from vmq.model.operations import Verb
from vmq.model.selectors import Selector
from vmq.model.units import DAY_S, HOUR_S

HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def test_signing_in_and_out_by_token_and_by_link(page, cluster, monkeypatch, capsys):
    monkeypatch.setenv("VMQ_URL", cluster.url)
    monkeypatch.setenv("VMQ_TOKEN", cluster.add_user("ada", "default"))
    assert run(["dashboard", "--lifetime", "1h"]) == 0
    signing_link = capsys.readouterr().out.strip()
    page.goto(signing_link)
    expect(card(page, "Your VMs and commands")).to_contain_text("You have none now")
    expect(link(card(page, "Your VMs and commands"), "Run a command")).to_be_visible()
    assert page.url == f"{cluster.url}/#/"

    cluster.clock.now += HOUR_S
    refresh(page)
    expect(page.get_by_role("alert")).to_contain_text("The token has expired")
    expect(field(page, "Token")).to_be_focused()
    page.keyboard.type("wrong\n")
    expect(page.get_by_role("alert")).to_contain_text("The token is unknown or revoked")
    field(page, "Token").fill(cluster.tokens["admin"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Flower")).to_have_attribute("href", re.compile(":5555"))

    page.goto(signing_link)
    expect(notice(page)).to_contain_text("You are still signed in")
    expect(link(page, "admin")).to_be_visible()
    button(page, "Sign out").click()
    page.reload()
    expect(field(page, "Token")).to_be_focused()


def test_an_empty_cluster_shows_how_to_add_a_host(page, cluster, visit):
    for host in "ab":
        cluster.client().hosts.remove(host)
    visit("")
    button(page, "Add a host").click()
    page.keyboard.type("node1\n")
    expect(dialog(page)).to_contain_text(f'api_url = "{cluster.url}"')
    assert [host.name for host in cluster.client().hosts.list()] == ["node1"]


def test_an_outage_is_told_and_what_it_caused_goes_with_it(page, cluster, visit):
    cluster.run("web")
    visit("jobs/web")
    cluster.stop_api()
    button(page, "Pause").click()
    expect(notice(page)).to_contain_text("No answer came")
    expect(page.get_by_role("alert")).to_contain_text("The API does not answer")
    expect(title(page)).to_have_text("webrunning")

    cluster.clock.now += 60
    cluster.start_api()
    expect(page.get_by_role("alert")).to_have_text(re.compile("^The scheduler is not running"))
    assert notice(page).text_content() == ""

    for status, detail in ((500, "a fault"), (429, "no room")):
        answer = {"status": status, "json": {"detail": detail}}
        page.route("**/v1/about", lambda route, _, answer=answer: route.fulfill(**answer))
        expect(page.get_by_role("alert")).to_contain_text(detail.capitalize())
        expect(title(page)).to_have_text("webrunning")


def test_the_queue_is_plain_and_pages_go_back_and_follow_a_shrinking_list(page, cluster, visit):
    cluster.add_project("other")
    cluster.add_user("ada", "other")
    cluster.run("full", cpus=4, count=2, time_s=HOUR_S)
    cluster.submit_together(*[JobSpec(image="tick", name=f"j{n}", time_s=60) for n in range(102)])
    cluster.submit("exam", time_s=60, at=cluster.time_in(DAY_S))
    visit("jobs")
    link(page, "Older").click()
    expect(row(page, "j52 ")).to_be_visible()
    link(page, "Older").click()
    expect(row(page, "full")).to_be_visible()
    page.go_back()
    expect(row(page, "j52 ")).to_be_visible()

    page.keyboard.press("2")
    expect(row(page, "j0 ")).to_contain_text(re.compile(r"#2in 1h.*you.*It needs 1 vCPU"))
    visit("queue?offset=100")
    expect(page.locator("tbody tr").last).to_contain_text("exam")
    cluster.client().jobs.act_on(Selector(name="j[5-9]?"), Verb.DESTROY)
    refresh(page)
    expect(main(page)).to_contain_text("51\N{EN DASH}53 of 53")
    visit("queue", "ada")
    expect(row(page, "#2in")).to_contain_text("Not enough vCPUs are free")


def test_the_timeline_has_real_states_names_at_a_month_and_true_days(page, cluster, visit):
    before_the_clocks_go_back = datetime(2040, 10, 25, 12, tzinfo=UTC).timestamp()
    cluster.advance(span_s := before_the_clocks_go_back - cluster.clock.now, step_s=span_s)
    cluster.run("long", cpus=4, host="a", time_s=5 * HOUR_S)
    cluster.run("lonely", host="b")
    cluster.submit("exam", cpus=4, host="a", time_s=HOUR_S, at=cluster.time_in(2 * HOUR_S))
    cluster.book_maintenance("a", 4 * DAY_S + 11 * HOUR_S, HOUR_S, "new disks")
    visit("timeline")
    suspension = page.locator(".bar .suspension").bounding_box()
    exam = page.locator(".bar.reservation").bounding_box()
    assert page.locator(".now").bounding_box()["x"] < suspension["x"] <= exam["x"]

    cluster.act("long", "pause")
    cluster.hosts["b"].cut_off()
    cluster.advance(120, step_s=20)
    field(page, "Span").select_option("Next 7 days")
    expect(row(card(page, "On these hosts now"), "long")).to_contain_text("paused")
    expect(row(card(page, "On these hosts now"), "lonely")).to_contain_text("host is silent")
    expect(row(card(page, "Booked on these hosts"), "new disks")).to_contain_text("30 Oct, 00:00")
    midnight = page.locator(".tick", has_text="30 Oct").bounding_box()
    assert midnight["x"] == pytest.approx(
        page.locator(".bar.maintenance").bounding_box()["x"], abs=1
    )

    field(page, "Span").select_option("Next 30 days")
    expect(page.locator(".axis")).not_to_contain_text("30 Oct31 Oct")
    assert page.locator(".bar .name").evaluate_all(
        "(names) => names.map((name) => name.clientWidth >= name.scrollWidth && name.textContent)"
    ) == ["long", "exam", "new disks", "lonely"]


def test_a_host_is_drained_and_booked_for_maintenance(page, cluster, visit):
    cluster.add_host("gpus", gpus=3).hypervisor.broken_functions = {"0000:01:00.0"}
    cluster.run("train", devices={"gpu": 1}, time_s=60)
    cluster.add_user("ada", "default")
    visit("jobs/train")
    expect(card(page, "Details")).to_contain_text("Devices1 gpu")
    expect(button(page, "Suspend")).to_have_count(0)
    page.keyboard.press("4")
    expect(row(page, "gpus")).to_contain_text("1 of 2 gpu, 1 set aside")
    link(page, "gpus").click()
    expect(card(page, "Devices").locator(".badge")).to_have_text(["set aside", "in use", "free"])

    button(page, "Drain").click()
    confirm(page, "Drain")
    expect(title(page)).to_have_text("gpusdraining")
    button(page, "Take jobs again").click()
    expect(title(page)).to_have_text("gpusup")
    button(page, "Book maintenance").click()
    field(page, "From").fill("2100-07-01T08:00")
    field(page, "Until").fill("2100-07-01T09:00")
    confirm(page, "Book")
    (booked,) = cluster.client().hosts.maintenance()
    assert booked.start == datetime(2100, 7, 1, 6, tzinfo=UTC)
    button(page, "Call off").click()
    expect(card(page, "Maintenance")).to_contain_text("None is booked")
    visit("hosts/gpus", "ada")
    expect(main(page).get_by_role("button")).to_have_count(0)


def test_hostile_text_stays_text_and_others_names_never_reach_the_browser(page, cluster, visit):
    cluster.add_project("other")
    cluster.add_user("secret-user", "other")
    cluster.add_user("ada", "default")
    cluster.run("web", keep=True)
    cluster.print_to_console("web", b"\x1b[31m\xff\x00" + HOSTILE.encode() + b"\r\n")
    cluster.run("secret-running", by="secret-user", time_s=HOUR_S)
    for host in cluster.hosts.values():
        host.fail("hypervisor.start", error=OSError(0, HOSTILE), times=9)
    cluster.submit("broken")
    cluster.advance(5)
    cluster.submit("secret-waiting", by="secret-user", cpus=4, count=2, time_s=HOUR_S)
    cluster.book_maintenance("b", HOUR_S, HOUR_S, HOSTILE)
    answers = []

    def record(route):
        answer = route.fetch()
        answers.append(answer.body())
        route.fulfill(response=answer)

    page.route("**/v1/**", record)
    for address, text in (
        ("jobs/web", f"\N{REPLACEMENT CHARACTER}{HOSTILE}"),
        ("jobs/broken", HOSTILE),
        ("hosts/b", HOSTILE),
        ("", "a job of other"),
        ("shares", "Priority factor"),
        ("jobs/2", "There is no job '2'"),
    ):
        visit(address, "ada")
        expect(main(page)).to_contain_text(text)
        expect(page.locator("main img, main script")).to_have_count(0)
    page.unroute_all(behavior="wait")
    assert any(b'"other"' in answer for answer in answers)
    assert not any(b"secret" in answer for answer in answers)


def test_a_thousand_hosts_are_paged_and_filtered_while_the_page_refreshes(page, cluster, visit):
    cluster.add_idle_hosts(f"node{number}" for number in range(1, 999))
    visit("hosts")
    expect(main(page)).to_contain_text("50 of 1,000")
    link(page, "Next").click()
    expect(row(page, "node49")).to_be_visible()

    page.keyboard.press("/")
    page.keyboard.type("node9")
    expect(main(page)).to_contain_text("50 of 110")
    page.evaluate("scrollTo(0, 400)")
    cluster.drain("node99")
    refresh(page)
    expect(row(page, "draining")).to_contain_text("node99")
    assert page.evaluate("scrollY") == 400
    page.keyboard.type("98")
    expect(page.locator("tbody tr")).to_contain_text(["node998"])

    visit("timeline?offset=5000&state=draining")
    expect(page.locator(".lane")).to_have_text(["node99draining"])


def test_a_full_disk_shows_on_the_pages_of_the_job_and_the_hosts(page, cluster, visit):
    vm = cluster.run("web").vms[0]
    cluster.hosts[vm.host].volume.size_bytes = 0
    cluster.hosts[vm.host].hypervisor.write(vm.id, b"more")
    cluster.advance(1)
    visit("jobs/web")
    expect(page.locator(".callout")).to_contain_text(f"the disk of {vm.host} is full")
    visit("hosts")
    expect(row(page, "unavailable")).to_contain_text("disk is full")
    visit("timeline")
    expect(row(page, "web")).to_contain_text("paused")
