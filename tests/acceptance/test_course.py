"""A term on real guests, with the commands of docs/course.md and each person's own login.

The cluster has room for two guests, and another project's jobs fill it. The tests run in order.
"""

import csv
import re
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.lab.cluster import VMQ, local_cluster
from tests.lab.counts import assert_unbroken
from tests.lab.sshd_guest import sshd_image
from tests.lab.waiting import wait_for

pytestmark = pytest.mark.slow

PAGE = Path(__file__).parents[2] / "docs/course.md"
COMMANDS = "".join(re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.DOTALL)).splitlines()
ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (7)
,,,,,Manual Posting
    Points Possible,,,,,20.00
"Lovelace, Ada",11,S11,ada,CS101,18.00
"Peep, Bo",12,S12,bo,CS101,
"Student, Test",19,,fedcba9876543210fedcba9876543210fedcba98,CS101,
"""
LABS = ("ada~lab", "bo~lab")
RESEARCH = ("research-1", "research-2")
# With these, the gap between two lessons is worth resuming the research for.
SETTINGS = {"scheduler": {"lead": "1s", "margin": "1s"}, "timing": {"shutdown_grace": "20s"}}
PATIENCE_S = 240  # on a busy machine, a step may take several lessons


def in_seconds(count):
    return (datetime.now(UTC) + timedelta(seconds=count)).isoformat(timespec="seconds")


class Person:
    """Has a `$VMQ_HOME` of their own, and a shell in the folder that all share."""

    def __init__(self, cluster, home):
        self.cluster = cluster
        path = f"{VMQ.parent}:{cluster.environment['PATH']}"
        self.environment = cluster.environment | {"VMQ_HOME": str(home), "PATH": path}
        self.folder = cluster.home.parent

    def run(self, line, typed=""):
        options = {"cwd": self.folder, "env": self.environment, "timeout": PATIENCE_S}
        return subprocess.run(
            line, shell=True, input=typed, capture_output=True, text=True, **options
        )

    def types(self, line, typed=""):
        result = self.run(line, typed)
        assert result.returncode == 0, f"{line}: {result.stderr}"
        return result.stdout

    def follows(self, beginning, *, adding="", typed=""):
        """Run the page's one command that begins so, in the small."""
        (line,) = {line for line in COMMANDS if line.startswith(beginning)}
        for written, meant in {
            "https://vmq.example.edu": self.cluster.client.url,
            "2030-02-04T10:00": in_seconds(0),
            "--time 2h --every 7d": "--time 30s --every 70s",
            "2030-05-27": in_seconds(3600),
            "--count 30": "--count 2",
            "--memory 2G": "--memory 128M",
        }.items():
            line = line.replace(written, meant)
        return self.types(f"{line} {adding}", typed)

    def is_refused(self, line):
        result = self.run(line)
        assert (result.returncode, len(result.stderr.splitlines())) == (1, 1), result
        return result.stderr

    def reads(self, vm, script):
        """The end of a lesson cuts a session, so the script must bear repeating."""
        line = f"vmq exec --stdin {vm} -- sh"

        def attempt():
            result = self.run(line, script)
            return result.returncode == 0 and result

        return wait_for(attempt, line, PATIENCE_S).stdout.split()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("course") / "admin"
    with local_cluster(home, control=SETTINGS, hosts=2, host_memory="128M") as cluster:
        cluster.vmq("image", "add", "debian", sshd_image(), "--memory", "128M")
        yield cluster


@pytest.fixture(scope="module")
def people(cluster):
    """The class is imported, has its image, and its first lesson is beginning."""
    folder = cluster.home.parent
    people = {name: Person(cluster, folder / name) for name in ("admin", "grace", "ada", "bo")}
    admin, grace = people["admin"], people["grace"]
    (folder / "roster.csv").write_text(ROSTER, newline="\r\n")
    (folder / "setup.sh").write_text("echo exercises > /data/handout\n")

    admin.follows("vmq project add")
    grace.follows("vmq login", typed=re.search(r"vmq_\w+", admin.follows("vmq user add"))[0])
    grace.follows("vmq user import roster.csv --csv > tokens.csv")
    for row in csv.DictReader((folder / "tokens.csv").read_text().splitlines()):
        people[row["name"]].follows("vmq login", typed=row["token"])

    grace.follows("vmq submit --image debian")
    for step in ("exec --stdin draft", "shutdown draft", "image save draft", "destroy draft"):
        grace.follows(f"vmq {step}")

    for name in RESEARCH:
        cluster.submit(name)
    await_turn(cluster, RESEARCH, others=())
    grace.follows("vmq reservation add")
    grace.follows("vmq submit --image cs101")
    return people


def await_turn(cluster, jobs, *, others):
    """Until the jobs run, and count on from their first boot, while the others are suspended."""
    before = {job: len(cluster.counts(job)) for job in jobs}

    def has_come():
        return (
            all(cluster.client.jobs.get(job).state == "running" for job in jobs)
            and all(cluster.client.jobs.get(job).state == "suspended" for job in others)
            and all(len(cluster.counts(job)) > before[job] for job in jobs)
        )

    wait_for(has_come, f"the turn of {' and '.join(jobs)}", PATIENCE_S)
    for job in (*jobs, *others):
        assert_unbroken(cluster.counts(job))


def test_the_first_lesson_gives_each_student_a_vm_from_the_saved_image(cluster, people):
    await_turn(cluster, LABS, others=RESEARCH)
    for name in ("ada", "bo"):
        write = f"echo {name} | tee /data/work > /tmp/unsaved; cat /data/handout"
        assert people[name].reads("lab", write) == ["exercises"]
    assert re.findall(r" lab .* (ada|bo) ", people["grace"].follows("vmq list")) == ["ada", "bo"]
    assert "count 0" in people["grace"].follows("vmq logs")


def test_between_the_lessons_the_research_goes_on(cluster, people):
    await_turn(cluster, RESEARCH, others=LABS)


def test_a_student_can_do_the_class_no_harm(cluster, people):
    refusal = people["bo"].is_refused
    ada = cluster.client.jobs.get("ada~lab")
    for lab in (ada.id, "ada~lab"):
        assert "there is no job" in refusal(f"vmq destroy {lab}")

    for change in ("remove lessons", f"skip lessons {in_seconds(600)[:10]}"):
        assert "may not make and change standing" in refusal(f"vmq reservation {change}")

    for change in (f"add debian {sshd_image()}", "save lab debian", "remove cs101"):
        assert "may not add, save, share and remove images" in refusal(f"vmq image {change}")

    booking = f"--at {in_seconds(7200)} --count 2 --memory 128M"
    assert "may not make" in refusal(f"vmq reservation add mine {booking} --time 120d")
    assert "at most 1d" in refusal(f"vmq submit --image debian {booking} --time 120d")
    assert "may have 24" in refusal(f"vmq submit --image debian {booking} --time 1d")


def test_the_second_lesson_finds_each_vm_as_it_was_left(cluster, people):
    await_turn(cluster, LABS, others=RESEARCH)
    for name in ("ada", "bo"):
        assert people[name].reads("lab", "cat /data/work /tmp/unsaved") == [name, name]


def test_the_teacher_resets_one_vm(cluster, people):
    """Between two lessons, where no step can be cut short by the end of one."""
    grace = people["grace"]
    grace.types("vmq reservation remove lessons")
    await_turn(cluster, RESEARCH, others=LABS)
    grace.follows("vmq snapshot add")
    grace.follows("vmq rebuild", adding="--yes")

    grace.follows("vmq reservation add", adding="--time 10m --every 20m")
    files = people["ada"].reads("lab", "ls /data /tmp")
    assert {"handout", "work", "unsaved"} & {*files} == {"handout"}
    assert cluster.counts("ada~lab").count(0) == 2
    assert "load average" in grace.follows("vmq exec ada~lab")
    await_turn(cluster, ["bo~lab"], others=RESEARCH)


def test_a_late_joiner_gets_the_seat_of_a_student_who_leaves(cluster, people):
    grace = people["grace"]
    (grace.folder / "roster.csv").write_text(f'{ROSTER}"Twombly, Cy",13,S13,cy,CS101,\n')
    grace.follows("vmq user import roster.csv --csv > new-tokens.csv")
    assert "2 members have the job already" in grace.follows("vmq submit --image cs101")
    assert "none of the 2 seats" in grace.types("vmq why cy~lab")

    grace.follows("vmq destroy bo~lab")
    grace.follows("vmq user remove")
    cluster.wait_for_state("cy~lab", "running")
    assert "revoked" in people["bo"].is_refused("vmq list")


def test_closing_the_project_leaves_only_the_research(cluster, people):
    people["admin"].follows("vmq project close", adding="--yes")
    await_turn(cluster, RESEARCH, others=())
    assert len(cluster.guest_pids()) == len(RESEARCH)
    users = {user.name: user.projects for user in cluster.client.users.list()}
    assert users == {"admin": ("default",), "bo": ()}, (
        "bo had left the course, so the account stays"
    )
    assert {image.name for image in cluster.client.images.list()} == {"debian", "tick"}
