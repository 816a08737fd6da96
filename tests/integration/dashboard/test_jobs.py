"""Looking after jobs, and reading what they say."""

import io
import re
import tarfile
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.lab.pages import (
    button,
    card,
    confirm,
    dialog,
    downloaded,
    field,
    link,
    lose_answers,
    main,
    notice,
    options,
    refresh,
    row,
    title,
)
from vmq.model.commands import Command
from vmq.model.units import HOUR_S


def test_the_time_left_is_shown_and_extended_within_what_is_allowed(page, cluster, visit):
    cluster.run("default")
    cluster.run("web", cpus=4, time_s=HOUR_S, host="b", preemptible=False)
    cluster.submit("exam", cpus=4, time_s=HOUR_S, host="b", at=cluster.time_in(2.5 * HOUR_S))
    visit("jobs/default")
    expect(card(page, "Time")).to_contain_text("the longest that project default allows")
    expect(button(page, "Extend")).to_have_count(0)

    visit("jobs/web")
    end = cluster.time_in(HOUR_S).astimezone(ZoneInfo("Europe/Berlin"))
    expect(card(page, "Time")).to_contain_text(re.compile(f"1h left of 1h.*{end:%H:%M}"))
    button(page, "Extend").click()
    expect(options(field(page, "Add")).last).to_contain_text("1 hour, until")
    lose_answers(page, "**/extend")
    button(dialog(page), "Extend").click()
    expect(dialog(page)).to_contain_text("may or may not have been done")
    confirm(page, "Extend")
    expect(card(page, "Time")).to_contain_text("2h left of 2h")
    expect(button(page, "Extend")).to_be_focused()

    button(page, "Extend").click()
    field(page, "Add").select_option(index=0)
    cluster.extend("web", 20 * 60)
    confirm(page, "Extend")
    cluster.extend("web", 7 * 60)
    button(page, "Extend").click()
    expect(dialog(page)).to_contain_text(re.compile(r"booked from \w+ \d+ \w+, \d\d:\d\d\."))


def test_an_action_is_done_once_with_progress_and_a_failure_is_told(page, cluster, visit):
    host = cluster.hosts[cluster.run("web").vms[0].host]
    visit("jobs/web")
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    button(page, "Pause").dblclick()
    expect(main(page)).to_contain_text("The pause of web is under way")
    expect(button(page, "Suspend")).to_be_disabled()
    assert len(posts) == 1

    host.fail("hypervisor.pause")
    cluster.deliver()
    refresh(page)
    expect(main(page)).to_contain_text("The pause of web failed: libvirt: hypervisor.pause went")

    expect(button(page, "Pause")).to_be_enabled()
    button(page, "Pause").press("Enter")
    expect(main(page)).to_contain_text("under way")
    cluster.deliver()
    refresh(page)
    expect(title(page)).to_have_text("webpaused")
    expect(page.locator(".callout")).to_have_count(0)
    page.keyboard.press("Tab")
    expect(button(page, "Unpause")).to_be_focused()


def test_a_resume_that_waits_can_be_called_off_and_each_question_is_true(page, cluster, visit):
    cluster.run("kept", keep=True, cpus=4)
    cluster.act("kept", "suspend")
    cluster.deliver()
    cluster.run("full", cpus=4, count=2)
    visit("jobs/kept")
    expect(card(page, "Details")).to_contain_text("kept until it is destroyed")
    button(page, "Resume").click()
    expect(title(page)).to_have_text("keptwaiting to resume")
    button(page, "Stop waiting").click()
    expect(title(page)).to_have_text("keptsuspended")
    assert not cluster.job("kept").in_queue

    visit("jobs/full")
    button(page, "Shut down").click()
    expect(dialog(page)).to_contain_text("its files are deleted for good")
    expect(button(page, "Cancel")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "Shut down")).to_be_focused()
    assert cluster.state("full") == "running"
    cluster.act("full", "destroy")
    cluster.act("kept", "resume")
    cluster.deliver()

    visit("jobs/kept")
    button(page, "Shut down").click()
    expect(dialog(page)).to_contain_text("Its files stay")
    confirm(page, "Cancel")
    button(page, "Destroy").click()
    confirm(page, "Destroy")
    cluster.deliver()
    refresh(page)
    expect(card(page, "Details")).to_contain_text("Diskdeleted")


def test_output_follows_its_end_until_it_is_scrolled_or_selected(page, cluster, visit):
    lines = b"".join(b"line %d\n" % n for n in range(600_000))
    cluster.run("web")
    cluster.print_to_console("web", lines)
    visit("jobs/web")
    console = page.locator("pre")
    expect(console).to_contain_text("line 599999")
    assert len(console.text_content()) < 70_000
    assert console.evaluate("(c) => c.scrollHeight - c.clientHeight - c.scrollTop") < 5

    page.evaluate("getSelection().selectAllChildren(document.querySelector('pre'))")
    seen = (
        "(c) => [c.scrollTop, getSelection().toString().trim().length, c.textContent.slice(0, 99)]"
    )
    before = console.evaluate(seen)
    cluster.print_to_console("web", more := b"x" * 300_000 + b"selected\n")
    expect(console).to_contain_text("xselected")
    assert console.evaluate(seen) == before

    console.evaluate("(c) => { getSelection().empty(); c.scrollTo(0, 300) }")
    cluster.print_to_console("web", b"scrolled\n")
    expect(console).to_contain_text("scrolled")
    assert console.evaluate(seen) == [300, 0, before[2]]
    button(page, "Show earlier lines").click()
    expect(console).to_contain_text("line 580000")
    assert downloaded(page, button(page, "Download")) == lines + more + b"scrolled\n"


def test_an_array_shows_its_progress_and_failures_and_is_retried(page, cluster, visit):
    cluster.add_image("linux")
    command = Command(argv=("simulate",), results=("out",))
    cluster.submit("sweep", image="linux", command=command, array="1-9", throttle=1)
    cluster.submit("report", image="linux", command=command, after=("sweep",))
    cluster.deliver()
    for task, status in (("sweep.1", 0), ("sweep.2", 3)):
        cluster.print_to_console(task, f"files of {task}".encode(), "results")
        cluster.print_to_console(task, f"{task} computes".encode(), "stdout")
        cluster.print_to_console(task, f"{task} complains".encode(), "stderr")
        cluster.finish(task, status)
    visit("jobs/report")
    expect(row(card(page, "What it waits for"), "sweep")).to_contain_text("to succeedno result")
    link(page, "sweep").click()
    expect(card(page, "Progress")).to_contain_text("2 of 9 tasks have ended")
    expect(card(page, "Failed tasks")).to_contain_text(re.compile("status 3.*sweep.2 complains"))
    with tarfile.open(
        fileobj=io.BytesIO(downloaded(page, button(page, "Download results")))
    ) as tar:
        assert tar.getnames() == ["sweep/sweep.1.tar.gz", "sweep/sweep.2.tar.gz"]
        assert tar.extractfile("sweep/sweep.2.tar.gz").read() == b"files of sweep.2"

    link(page, "1 failed").click()
    expect(card(page, "Tasks").locator("tbody tr")).to_have_count(1)
    link(card(page, "Tasks"), "sweep.2").click()
    expect(main(page)).to_contain_text("The command failed with exit status 3")
    expect(page.locator("pre")).to_have_text(["sweep.2 computes", "sweep.2 complains"])
    page.go_back()
    button(card(page, "Failed tasks"), "Retry").click()
    expect(card(page, "Failed tasks")).to_have_count(0)
    assert cluster.job("sweep").tasks == {"succeeded": 1, "running": 1, "queued": 7}


def test_jobs_are_filtered_selected_and_acted_on(page, cluster, visit):
    for name, host in (("one", "a"), ("two", "b"), ("gone", "b")):
        cluster.run(name, host=host, cpus=2)
    cluster.power_off("gone")
    cluster.submit("waits", cpus=4)
    cluster.advance(1)
    visit("jobs")
    names = page.locator("tbody td.first a")
    page.keyboard.press("/")
    page.keyboard.type("running")
    expect(names).to_have_text(["two", "one"])
    page.get_by_role("searchbox").fill("b")
    expect(names).to_have_text(["two"])
    page.get_by_role("searchbox").clear()
    field(page, "Result").select_option("succeeded")
    expect(names).to_have_text(["gone"])
    field(page, "Result").select_option("")
    field(page, "State").select_option("queued")
    expect(names).to_have_text(["waits"])
    field(page, "State").select_option("")
    expect(names).to_have_count(3)

    page.get_by_role("checkbox", name="Select all").check()
    cluster.act("one", "reboot")
    button(page, "Pause (2)").click()
    expect(notice(page)).to_contain_text("1 accepted, 1 refused: cannot pause job one")
    field(page, "Select waits").check()
    field(page, "Select two").check()
    button(page, "Destroy").click()
    expect(dialog(page)).to_contain_text("Destroy 2 jobs?")
    confirm(page, "Destroy")
    cluster.deliver()
    assert [job.name for job in cluster.client().jobs.list()] == ["one"]
