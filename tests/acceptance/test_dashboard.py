"""A person who has only a browser, on real guests. `test_sessions.py` has the terminal itself."""

import io
import os
import re
import signal
import tarfile

import pytest
from playwright.sync_api import expect

from tests.lab.browser import chromium, open_page, strict_page
from tests.lab.cluster import local_cluster
from tests.lab.pages import (
    button,
    card,
    confirm,
    downloaded,
    field,
    link,
    lose_answers,
    main,
    notice,
    terminal_text,
    title,
    type_line,
)
from tests.lab.sshd_guest import sshd_image
from tests.lab.waiting import wait_for

pytestmark = pytest.mark.slow

_LIT_PIXELS = """(canvas) => {
  const [width, height] = [canvas.width || 1, canvas.height || 1];
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  return data.filter((value, index) => index % 4 === 0 && value > 0).length;
}"""


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("home"), hosts=1, host_memory="512M") as cluster:
        cluster.vmq("image", "add", "sshd", sshd_image(), "--memory", "128M")
        yield cluster


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, cluster):
    with strict_page(browser, cluster.client.url) as page:
        yield page


@pytest.fixture
def visit(page, cluster):
    token = cluster.client.users.issue_token("admin").token
    return lambda address: open_page(page, cluster.client.url, token, address)


def test_a_vm_is_asked_for_used_suspended_and_used_again(page, cluster, visit):
    visit("new/vm")
    field(page, "Name").fill("desk")
    field(page, "Give it a screen").check()
    expect(main(page)).to_contain_text("It would start at once")
    lose_answers(page, "**/v1/jobs")
    button(page, "Start it").click()
    link(page, "Terminal").click()
    expect(terminal_text(page)).to_contain_text("#", timeout=240_000)
    assert [job.name for job in cluster.client.jobs.list()] == ["desk"]
    type_line(page, "echo $((6 * 7)) > /run/answer; echo written$?")
    expect(terminal_text(page)).to_contain_text("written0")

    link(page, "Console").click()
    expect(terminal_text(page)).to_contain_text("count")
    type_line(page, "echo serial$(cat /run/answer)")
    wait_for(lambda: "serial42" in cluster.output("desk"), "the console to answer")
    link(page, "Terminal").click()
    expect(terminal_text(page)).to_contain_text("written0")

    button(page, "Suspend").click()
    expect(main(page)).to_contain_text("The VM is suspended")
    button(page, "Resume").click()
    expect(page.locator(".guest:visible")).to_contain_text("Connected")
    type_line(page, "echo still$(cat /run/answer)")
    expect(terminal_text(page)).to_contain_text("still42")


def test_a_screen_is_shown_and_takes_keys(page, cluster, visit):
    cluster.submit("box", vnc=True)
    visit("jobs/box?tab=screen")
    screen = page.locator("vmq-screen canvas")
    wait_for(lambda: screen.evaluate(_LIT_PIXELS) > 100, "the BIOS's text to be drawn")
    cluster.wait_for_more_counts("box")
    page.keyboard.press("a")
    button(page, "Type text").click()
    field(page, "Text").fill("Hi!")
    confirm(page, "Type")
    # The BIOS keeps each key that nobody has read, as its scan code and its character.
    keys = "0x1e61 0x2348 0x1769 0x0221"
    wait_for(lambda: keys in cluster.vmq("monitor", "box", "xp /4hx 0x41e"), "the keys")
    button(page, "Ctrl+Alt+Del").click()
    wait_for(lambda: cluster.counts("box").count(0) == 2, "the BIOS to boot again")
    screen.press("Control+]")
    expect(button(page, "Type text")).to_be_focused()


def test_a_command_has_two_streams_and_sends_files_back(page, cluster, visit, tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/run.sh").write_text("#!/bin/sh\necho to out; echo to err >&2; echo 7 > n\n")
    visit("new/command")
    field(page, "Command").fill("./run.sh; exit 3")
    field(page, "Folder to send").set_input_files(tmp_path / "code")
    field(page, "Files to get back").fill("n")
    button(page, "Run it").click()
    expect(main(page)).to_contain_text("The command failed with exit status 3", timeout=240_000)
    expect(page.locator("pre")).to_have_text(["to out", "to err"])
    results = downloaded(page, button(card(page, "Results"), "Download"))
    with tarfile.open(fileobj=io.BytesIO(results)) as tar:
        assert [tar.extractfile(each).read() for each in tar if each.isfile()] == [b"7\n"]


def test_an_operation_that_the_host_fails_is_told(page, cluster, visit):
    (vm,) = cluster.wait_for_state(cluster.submit("web").id, "running").vms
    visit("jobs/web")
    button(page, "Suspend").click()
    expect(title(page)).to_have_text("websuspended")
    (memory,) = cluster.state_dir(vm.host).glob(f"*/{vm.id}/memory")
    memory.write_bytes(bytes(4096))
    button(page, "Resume").click()
    expect(page.locator(".notes")).to_contain_text(re.compile("resum.*libvirt"))


def test_an_api_that_hangs_is_told_and_gets_each_action_once(page, cluster, visit):
    cluster.wait_for_state(cluster.submit("web").id, "running")
    visit("jobs/web")
    (api,) = cluster.pids("api")
    os.kill(api, signal.SIGSTOP)
    try:
        button(page, "Pause").click()
        expect(button(page, "Pause")).to_have_attribute("aria-busy", "true")
        button(page, "Pause").click(force=True)
        expect(page.get_by_role("alert")).to_contain_text("The API is slow to answer")
        expect(page.get_by_role("banner")).to_contain_text("offline")
    finally:
        os.kill(api, signal.SIGCONT)
    expect(title(page)).to_have_text("webpaused")
    expect(page.get_by_role("alert")).to_be_empty()
    expect(notice(page)).to_be_empty()
