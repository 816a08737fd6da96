"""What a teacher and their students do: members, reservations, images, snapshots and keys."""

import csv
import io
import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.lab.browser import open_page
from tests.lab.pages import (
    button,
    card,
    confirm,
    dialog,
    downloaded,
    field,
    link,
    main,
    notice,
    options,
    refresh,
    row,
    title,
)
from tests.lab.ssh_keys import ADA_KEY
from vmq.model.tick import tick_image
from vmq.model.units import MINUTE_S

pytestmark = pytest.mark.slow

ROSTER = "\ufeffName,SIS Login ID,SIS User ID\r\nPoints Possible,,\r\nAda,ada,1\r\nBo,bo,2\r\n"


@pytest.fixture
def course(cluster):
    cluster.add_project("course", isolated=True, rights=("at",))
    cluster.add_user("teacher", "course", role="manager")
    cluster.add_image("debian")


@pytest.mark.usefixtures("course")
def test_a_roster_is_imported_and_each_member_gets_limits_and_a_vm(page, cluster, visit):
    def choose(text):
        file = {"name": "class.csv", "mimeType": "text/csv", "buffer": text.encode()}
        field(page, "Roster").set_input_files(file)
        button(page, "Read it").click()

    visit("members", "teacher")
    button(page, "Import a roster").click()
    choose("name\nnot a name\n")
    expect(field(page, "Roster")).to_have_accessible_description(re.compile("ine 2"))
    choose(ROSTER)
    expect(dialog(page)).to_contain_text(re.compile("Add 2 members.*ada, bo.*line 2"))
    assert len(cluster.client().users.list()) == 2
    button(dialog(page), "Add").click()
    listed = downloaded(page, button(page, "Download the list")).decode()
    tokens = {each["name"]: each["token"] for each in csv.DictReader(io.StringIO(listed))}
    confirm(page, "Close")

    button(row(page, "ada"), "Limits").click()
    field(page, "vCPUs").fill("2")
    field(page, "Memory, in GiB").fill("0.5")
    confirm(page, "Save")
    expect(row(page, "ada")).to_contain_text("0 of 20 of 512 MiB")
    link(page, "New VM").click()
    field(page, "Name").fill("lab")
    field(page, "For").select_option("Each member, one of their own")
    expect(field(page, "Command line")).to_contain_text("--each-member")
    button(page, "Start it").click()
    expect(notice(page)).to_contain_text("2 jobs submitted")

    visit("members", "teacher")
    button(row(page, "bo"), "Role").click()
    expect(options(field(page, "Role"))).to_have_count(2)
    field(page, "Role").select_option("viewer")
    confirm(page, "Save")
    open_page(page, cluster.url, tokens["bo"], "jobs/2")
    expect(main(page).get_by_role("button")).to_have_count(0)
    expect(link(page, "New VM")).to_have_count(0)
    open_page(page, cluster.url, tokens["ada"], "members")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(main(page).get_by_role("button")).to_have_count(0)


@pytest.mark.usefixtures("course")
def test_lessons_are_booked_on_a_calendar_and_one_is_skipped(page, cluster, visit):
    october = datetime(2040, 10, 1, tzinfo=UTC).timestamp()
    cluster.advance(span_s := october - cluster.clock.now, step_s=span_s)
    cluster.add_user("ada", "course")
    visit("reservations", "teacher")
    button(page, "Reserve room").click()
    field(page, "Name").fill("lab")
    field(page, "First start").fill("2040-10-16T10:00")
    field(page, "Last day").fill("2040-11-06")
    field(page, "Memory").select_option("256 MiB")
    field(page, "Seats").fill("99")
    button(dialog(page), "Reserve").click()
    expect(dialog(page)).to_contain_text("Reservation lab is refused")
    field(page, "Seats").fill("4")
    confirm(page, "Reserve")
    entries = card(page, "Calendar").locator(".entry")
    expect(entries).to_have_text(["10:00\N{EN DASH}12:00 lab"] * 3)
    entries.nth(1).click()
    confirm(page, "Skip it")
    expect(entries.nth(1)).to_have_text("10:00 lab, skipped")
    (booked,) = cluster.client().reservations.list()
    assert [(start.day, start.hour) for start in booked.starts] == [(16, 8), (30, 9), (6, 9)]

    visit("reservations", "ada")
    link(page, "Next").click()
    expect(entries).to_have_count(1)
    expect(main(page).get_by_role("button")).to_have_count(0)
    link(page, "New VM in it").click()
    expect(options(field(page, "Memory"))).to_have_text(["128 MiB", "256 MiB"])
    expect(main(page)).to_contain_text(re.compile("That is Tue 16 Oct, (09:5.|10:00)"))
    button(page, "Start it").click()
    expect(card(page, "Details")).to_contain_text("Reservationlab")


def test_a_vm_is_snapshotted_restored_and_resized(page, cluster, visit):
    def settle():
        cluster.deliver()
        refresh(page)

    cluster.add_image("debian")
    (vm,) = cluster.run("desk", image="debian", keep=True).vms
    host = cluster.hosts[vm.host]
    visit("jobs/desk?tab=snapshots")
    button(page, "Take a snapshot").click()
    page.keyboard.type("clean\n")
    expect(row(page, "clean")).to_contain_text("taking")
    settle()
    host.hypervisor.write(vm.id, b"a mistake")
    button(page, "Restore").click()
    expect(dialog(page)).to_contain_text("lost for good, and its running programs stop")
    confirm(page, "Restore")
    settle()
    assert b"a mistake" not in host.disk_of(vm.id)
    button(page, "Remove").click()
    confirm(page, "Remove")
    settle()
    expect(row(page, "clean")).to_have_count(0)

    link(page, "Summary").click()
    host.hypervisor.write(vm.id, b"another")
    button(page, "Rebuild").click()
    confirm(page, "Rebuild")
    settle()
    assert b"another" not in host.disk_of(vm.id)
    button(page, "Resize").click()
    expect(dialog(page)).to_contain_text("Shut it down first")
    confirm(page, "Close")
    cluster.power_off("desk")
    settle()
    expect(title(page)).to_have_text("deskstopped")
    button(page, "Resize").click()
    field(page, "vCPUs").select_option("3")
    field(page, "Disk, in GiB").fill("2")
    confirm(page, "Resize")
    expect(card(page, "Details")).to_contain_text("3 vCPUs, 128 MiBDisk2 GiB")


def test_opening_the_terminal_wakes_an_idle_vm_and_a_missing_library_is_named(page, cluster, visit):
    cluster.add_image("debian")
    cluster.run("desk", image="debian", suspend_idle_s=3 * MINUTE_S)
    cluster.advance(6 * MINUTE_S, step_s=20)
    page.route("**/libraries/**", lambda route: route.fulfill(status=404))
    visit("")
    expect(row(page, "desk")).to_contain_text("asleep")
    link(page, "Terminal").click()
    expect(title(page)).to_have_text("deskwaiting to resume")
    cluster.deliver()
    refresh(page)
    expect(main(page)).to_contain_text("an admin must install npm")


def test_images_datasets_keys_and_tokens_are_added_and_removed(page, cluster, visit, tmp_path):
    (tmp_path / "disk.raw").write_bytes(tick_image())
    (tmp_path / "reads/a").mkdir(parents=True)
    for name in ("one", "a/two"):
        (tmp_path / "reads" / name).write_text(name)
    cluster.add_user("ada", "default")
    client = cluster.client("ada")
    visit("library", "ada")
    button(page, "Add an image").click()
    field(page, "Name").fill("mine")
    field(page, "File").set_input_files(tmp_path / "disk.raw")
    confirm(page, "Add")
    button(page, "Add a dataset").click()
    field(page, "Name").fill("reads")
    field(page, "Folder").set_input_files(tmp_path / "reads")
    confirm(page, "Add")
    assert [(each.name, each.files) for each in client.datasets.list()] == [("reads", 2)]
    for name in ("mine", "reads"):
        button(row(page, name), "Remove").click()
        confirm(page, "Remove")
    assert ([each.name for each in client.images.list()], client.datasets.list()) == (["tick"], [])

    link(page, "ada").click()
    button(page, "Add a key").click()
    field(page, "Public key").fill(f" {ADA_KEY}\n")
    confirm(page, "Add")
    assert [key.key for key in client.users.keys("ada")] == [ADA_KEY]
    button(page, "New token").click()
    button(page, "Make it").click()
    cluster.tokens["new"] = field(page, "Token").text_content()
    assert cluster.client("new").about().user == "ada"
    confirm(page, "Close")
    button(page, "Revoke").nth(1).click()
    confirm(page, "Revoke")
    assert len(client.users.tokens("ada")) == 1
    for licence in main(page).get_by_role("link").all():
        text = page.request.get(f"{cluster.url}/{licence.get_attribute('href')}").text()
        assert re.search("Copyright|Mozilla Public License", text)


def test_a_warm_start_leaves_a_template_that_can_be_removed(page, cluster, visit):
    cluster.add_image("debian")
    visit("new/command")
    field(page, "Command").fill("make")
    page.get_by_text("More options").click()
    field(page, "Start").select_option("true")
    expect(field(page, "Command line")).to_contain_text("--warm")
    button(page, "Run it").click()
    expect(card(page, "Details")).to_contain_text("warm, from a template")
    cluster.deliver()
    link(page, "Images and data").click()
    button(card(page, "Templates"), "Remove").click()
    confirm(page, "Remove")
    assert cluster.client().templates.list() == []


def test_an_admin_adds_a_project_with_limits_and_a_manager(page, cluster, visit):
    visit("members")
    button(page, "New project").click()
    page.keyboard.type("course\n")
    button(card(page, "Project course"), "Settings").click()
    field(page, "Storage, in GiB").fill("10")
    field(page, "Jobs at once").fill("2")
    field(page, "It may reserve room ahead").check()
    confirm(page, "Save")
    button(page, "Add members").click()
    field(page, "Login names").fill("teacher")
    field(page, "Role").select_option("manager")
    button(dialog(page), "Add").click()
    cluster.tokens["teacher"] = field(page, "Token").text_content()
    (course,) = cluster.client("teacher").projects.list()
    assert (course.max_storage_mib, course.user_max_jobs, course.rights) == (10240, 2, ("at",))
    assert cluster.client("teacher").about().access["course"].role == "manager"
