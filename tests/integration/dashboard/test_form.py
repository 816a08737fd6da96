"""Asking for a VM, and having a command run."""

import re
import shlex
import tarfile
from dataclasses import replace

from playwright.sync_api import expect

from tests.lab.pages import (
    button,
    card,
    field,
    link,
    lose_answers,
    main,
    options,
    title,
)
from vmq.cli.main import run
from vmq.model.units import HOUR_S
from vmq.store.tables import Folder, Job


def stored_spec(cluster, job):
    with cluster.plane.read() as tx:
        return tx.session.get_one(Job, cluster.job(job).id).spec


def run_shown_command(page, cluster, monkeypatch, user):
    monkeypatch.setenv("VMQ_URL", cluster.url)
    monkeypatch.setenv("VMQ_TOKEN", cluster.tokens[user])
    words = shlex.split(field(page, "Command line").text_content())
    assert run(words[1:]) == 0


def test_the_form_offers_what_is_allowed_and_says_when_and_why(page, cluster, visit, monkeypatch):
    cluster.add_image("debian")
    cluster.add_project("course", ttl_s=2 * HOUR_S, user_max_cpus=3)
    cluster.add_user("ada", "course")
    cluster.add_host("gpus", cpus=1, gpus=1)
    cluster.run("taken", by="ada", host="gpus")
    cluster.run("full", cpus=4, count=2, time_s=HOUR_S)
    visit("", "ada")
    link(page, "New VM").click()
    expect(options(field(page, "vCPUs"))).to_have_text(["1", "2", "3"])
    expect(options(field(page, "Memory")).last).to_have_text("1 GiB")
    expect(options(field(page, "Time limit")).last).to_have_text("2 hours")
    for label in ("Devices", "Reserve a start", "For", "Project"):
        expect(field(page, label)).to_have_count(0)

    field(page, "Name").fill("taken")
    expect(field(page, "Name")).to_have_accessible_description(re.compile("already has a job"))
    field(page, "Name").fill("mine")
    field(page, "vCPUs").select_option("2")
    field(page, "Give it a screen").check()
    expect(main(page)).to_contain_text(re.compile("It would start in 1h.*It needs 2 vCPUs"))
    run_shown_command(page, cluster, monkeypatch, "ada")

    button(page, "Start it").click()
    expect(field(page, "Name")).to_be_focused()
    field(page, "Name").fill("again")
    lose_answers(page, "**/v1/jobs", times=2)
    button(page, "Start it").click()
    expect(main(page).get_by_role("alert")).to_contain_text("No answer came")
    button(page, "Start it").dblclick()
    expect(title(page)).to_have_text("againqueued")
    assert [job.name for job in cluster.client("ada").jobs.list()] == ["taken", "mine", "again"]
    assert stored_spec(cluster, "again") == stored_spec(cluster, "mine")
    assert (cluster.job("again").cpus, cluster.job("again").keep) == (2, True)


def test_a_command_gets_its_folder_and_options(page, cluster, visit, monkeypatch, tmp_path):
    deep = f"{'ü' * 70}/data.bin"
    (tmp_path / "my code" / deep).parent.mkdir(parents=True)
    (tmp_path / "my code" / deep).write_bytes(bytes(range(256)) * 3)
    monkeypatch.chdir(tmp_path)
    cluster.add_image("debian")
    visit("new/command")
    expect(options(field(page, "Image"))).to_have_text(["debian"])
    field(page, "Command").fill("echo 'it''s' $VMQ_INDEX  > out\nwc out")
    field(page, "Folder to send").set_input_files(tmp_path / "my code")
    field(page, "Files to get back").fill(" out \n\n")
    page.get_by_text("More options").click()
    field(page, "Variables").fill("A=b=c d")
    field(page, "Run it many times").fill("3-1")
    expect(field(page, "Run it many times")).to_have_attribute("aria-invalid", "true")
    field(page, "Run it many times").fill("1-3")
    run_shown_command(page, cluster, monkeypatch, "admin")
    button(page, "Run it").click()
    expect(card(page, "Progress")).to_contain_text("0 of 3 tasks")

    typed, clicked = (stored_spec(cluster, job.id) for job in cluster.client().jobs.list())
    assert replace(clicked, command=replace(clicked.command, folder=typed.command.folder)) == typed
    assert (clicked.command.env, clicked.command.results) == ({"A": "b=c d"}, ("out",))
    with cluster.plane.read() as tx:
        sent = tx.session.get_one(Folder, clicked.command.folder).ref
    with tarfile.open(cluster.plane.store.path(f"images/{sent.sha256}")) as tar:
        assert tar.extractfile(f"work/{deep}").read() == bytes(range(256)) * 3
