"""Datasets, inputs and caches through the real API, with stand-ins for the guests."""

import gzip
import subprocess
import tarfile

import httpx2
import pytest

from tests.fakes.orders import make_vm
from tests.integration.client.guests import end_command
from tests.lab.programs import run
from tests.lab.served_cluster import ServedCluster
from tests.lab.tars import files_in, tar_of
from vmq.cli.main import run as vmq
from vmq.client import Command, folders
from vmq.messaging.transfers import Chunk
from vmq.model.commands import RESULTS
from vmq.model.errors import Forbidden, Invalid, NotFound, Refused, TooLarge
from vmq.model.units import DAY_S
from vmq.store.files import image_key
from vmq_workers.guest.nocloud import write_seed

COMMAND = Command(argv=("work",), results=("report", "out"))
LIMITS = dict.fromkeys(("dataset", "input", "cache", "folder"), "1M")
LIMITS |= {"files": 20, "caches_per_project": 2}


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    with ServedCluster(tmp_path, 2, settings={"limits": LIMITS}) as cluster:
        cluster.add_image("debian")
        for project, user in (("lab", "ada"), ("other", "eve")):
            cluster.add_project(project)
            cluster.add_user(user, project)
        monkeypatch.setenv("VMQ_URL", cluster.url)
        monkeypatch.setenv("VMQ_TOKEN", cluster.tokens["ada"])
        yield cluster


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "folder" / "deep").mkdir(parents=True)
    (tmp_path / "folder" / "deep" / "file").write_text("content")
    return tmp_path / "folder"


def submit(cluster, name, by="ada", **fields):
    return cluster.submit(name, by=by, image="debian", **{"command": COMMAND} | fields)


def stored(cluster):
    return {path.name: path for path in (cluster.plane.settings.data_dir / "images").iterdir()}


def settle(cluster):
    """Let the API do its part, and the hosts theirs. They fetch from a copy of its files."""
    for _ in range(3):
        cluster.tick_api()
        cluster.api_storage.images |= {n: path.read_bytes() for n, path in stored(cluster).items()}
        cluster.advance(1)


def end(cluster, vm, status=0, **streams):
    """The guest sends these, or else a file `report` with its name."""
    for stream, data in streams.items():
        cluster.server.output.add(Chunk(cluster.vm_id(vm), stream, 0, 0, 0, data))
    if RESULTS in streams:
        cluster.finish(vm, status)
    else:
        end_command(cluster, vm, status)


def attached(cluster, vm):
    """The content of each of the guest's attachments, as its host has it."""
    (name,) = cluster.running_on(vm)
    host = cluster.hosts[name]
    guest = host.hypervisor.guests[cluster.vm_id(vm)]
    files = [each.file for each in guest.vm.attachments]
    return [file and host.files.get(guest.paths.image(file).path) for file in files]


def packed(*members):
    return tar_of(*members, mode="w:gz")


def put_dataset(cluster, content):
    headers = {"Authorization": f"Bearer {cluster.tokens['ada']}"}
    return httpx2.put(f"{cluster.url}/v1/datasets/set", content=content, headers=headers)


# Datasets


def test_a_dataset_is_stored_once_and_only_its_project_can_use_it(cluster, folder):
    ada, eve, before = cluster.client("ada"), cluster.client("eve"), stored(cluster)
    first = ada.datasets.add("set", folder)
    assert (first.project, first.files, eve.datasets.list()) == ("lab", 1, [])
    for ref in ("set", "lab:set", first.sha256):
        with pytest.raises(NotFound, match="no dataset"):
            submit(cluster, "job", by="eve", datasets=(ref,))

    (folder / "deep" / "file").write_text("content")
    assert eve.datasets.add("mine", folder).sha256 == first.sha256
    assert stored(cluster).keys() - before.keys() == {first.sha256}
    with pytest.raises(Refused, match="already"):
        ada.datasets.add("set", folder)
    with pytest.raises(Refused, match="has the dataset set"):
        cluster.client().projects.remove("lab")


def test_only_an_admin_shares_a_dataset_and_a_projects_own_comes_first(cluster, folder):
    ada = cluster.client("ada")
    with pytest.raises(Forbidden):
        ada.datasets.add("set", folder, shared=True)
    shared = cluster.client().datasets.add("set", folder, shared=True)
    (folder / "more").touch()
    own = ada.datasets.add("set", folder)
    submit(cluster, "job", datasets=("set", ":set:/shared"))
    settle(cluster)
    files = stored(cluster)
    assert attached(cluster, "job") == [files[each.sha256].read_bytes() for each in (own, shared)]
    assert cluster.job("job").datasets == ("set:/data/set", ":set:/shared")
    ada.datasets.remove("set")
    with pytest.raises(Forbidden):
        ada.datasets.remove("set")


def test_a_removed_dataset_lasts_while_a_job_may_be_retried(cluster, folder):
    ada = cluster.client("ada")
    sha256 = ada.datasets.add("set", folder).sha256
    submit(cluster, "job", datasets=("set",), array="0")
    ada.datasets.remove("set")
    settle(cluster)
    end(cluster, "job.0", 3)
    cluster.advance(2 * DAY_S)
    cluster.tick_api()
    assert sha256 in stored(cluster)
    cluster.act("job", "retry")
    settle(cluster)
    assert attached(cluster, "job.0") == [stored(cluster)[sha256].read_bytes()]
    end(cluster, "job.0")
    cluster.advance(60)
    cluster.tick_api()
    assert sha256 not in stored(cluster)


def test_a_host_may_fetch_a_dataset_only_for_its_own_order(cluster, folder):
    sha256 = cluster.client("ada").datasets.add("set", folder).sha256
    submit(cluster, "job", datasets=("set",), host="a")
    cluster.tick()
    for host, status in (("a", 200), ("b", 403)):
        token = cluster.hosts[host].settings.host_token.get_secret_value()
        headers = {"Authorization": f"Bearer {token}"}
        answer = httpx2.get(f"{cluster.url}/v1/host/images/{sha256}", headers=headers)
        assert answer.status_code == status


def test_a_dataset_that_cannot_be_taken_is_refused_and_leaves_nothing(cluster, folder):
    before, whole = stored(cluster), tar_of(("a", bytes(2000)), ("b", b"b"))
    link = {"type": tarfile.SYMTYPE, "linkname": "/etc"}
    for content, status, cause in (
        (b"", 409, "not a whole tar"),
        (gzip.compress(whole), 409, "not a whole tar"),
        (whole[:1000], 409, "not a whole tar"),
        (whole[:2560], 409, "not a whole tar"),
        (tar_of(), 409, "no files"),
        (tar_of(("x" * 300, b"")), 409, "too long"),
        (tar_of(("a", link), ("a/passwd", b"x")), 409, "mksquashfs"),
        (tar_of(*((str(n), b"") for n in range(21))), 413, "limit of 20 files"),
        (iter([tar_of(("a", bytes(2**20)))]), 413, "limit of 1 MiB"),
    ):
        answer = put_dataset(cluster, content)
        assert (answer.status_code, cause in answer.text) == (status, True), answer.text

    (folder / "out").symlink_to("../elsewhere")
    with pytest.raises(Invalid, match="no guest will have"):
        cluster.client("ada").datasets.add("set", folder)
    (folder / "out").unlink()
    (folder / "large").write_bytes(bytes(2**20))
    sent = []
    with pytest.raises(TooLarge):
        cluster.client("ada").datasets.add("set", folder, on_progress=lambda *n: sent.append(n))
    assert (sent, stored(cluster)) == ([], before)
    assert list((cluster.plane.settings.data_dir / "incoming").iterdir()) == []


def test_a_dataset_holds_only_files_folders_and_links_with_plain_modes(cluster):
    members = [("./tool", {"mode": 0o4700}), ("../up", b""), ("/top", b"")]
    members += [("null", {"type": tarfile.CHRTYPE}), ("a/secret", {"mode": 0o600, "uid": 7})]
    path = cluster.plane.store.path(
        image_key(put_dataset(cluster, tar_of(*members)).json()["sha256"])
    )
    lines = subprocess.check_output(["unsquashfs", "-lln", "-d", "", path], text=True).splitlines()
    assert [(*line.split()[:2], line.split()[-1]) for line in lines[1:]] == [
        ("drwxr-xr-x", "0/0", "/a"),
        ("-rw-r--r--", "0/0", "/a/secret"),
        ("-rwxr-xr-x", "0/0", "/tool"),
    ]


# Inputs


def test_an_input_awaits_success_and_is_of_the_attempt_that_succeeded(cluster):
    submit(cluster, "first")
    submit(cluster, "second", inputs=("first",), retries=1)
    settle(cluster)
    end(cluster, "first", 3)
    settle(cluster)
    assert "waits for job first to succeed" in cluster.job("second").reason
    cluster.act("first", "retry")
    settle(cluster)
    end(cluster, "first", results=packed(("report", b"new")))
    assert cluster.job("second").reason == "its inputs are being packed"
    for _ in range(2):
        settle(cluster)
        assert files_in(*attached(cluster, "second")) == {"input/first/report": b"new"}
        end(cluster, "second", 3)


def test_an_array_gives_a_folder_for_each_task_or_to_each_task_its_counterpart(cluster):
    submit(cluster, "base", count=2)
    array = submit(cluster, "map", array="2,5")
    submit(cluster, "all", inputs=("map:/in", "map.5:/one"), after_any=(str(array.id),))
    submit(cluster, "each", array="2,5", inputs=("map", "base:/b"), after_each=("map",))
    settle(cluster)
    for vm in ("base-0", "base-1", "map.2"):
        end(cluster, vm)
    settle(cluster)
    assert [files_in(each) for each in attached(cluster, "each.2")] == [
        {"b/base-0/report": b"base-0", "b/base-1/report": b"base-1"},
        {"input/map/2/report": b"map.2"},
    ]
    end(cluster, "map.5", 3)
    settle(cluster)
    assert files_in(*attached(cluster, "all")) == {
        "in/2/report": b"map.2",
        "in/5/report": b"map.5",
        "one/report": b"map.5",
    }
    assert cluster.state("each.5") == "queued"


def test_a_step_names_a_later_one_and_finds_its_files_under_that_name(cluster, tmp_path):
    steps = '[steps.test]\ninput = "build"\n[steps.build]\nfetch = "report"\n'
    (tmp_path / "ci.toml").write_text(f'name = "ci"\nimage = "debian"\ncommand = "make"\n{steps}')
    assert vmq(["submit", "-f", str(tmp_path / "ci.toml")]) == 0
    settle(cluster)
    end(cluster, "ci.build")
    settle(cluster)
    assert files_in(*attached(cluster, "ci.test")) == {"input/build/report": b"ci.build"}


def test_of_what_a_guest_wrote_only_the_fetched_files_are_passed_on(cluster):
    def link(kind, target):
        return {"type": kind, "linkname": target}

    submit(cluster, "first")
    submit(cluster, "second", inputs=("first:/in",))
    settle(cluster)
    members = [("out/good", b"good"), ("out/../../etc/passwd", b""), ("/out/top", b"")]
    members += [("unasked", b""), ("out/null", {"type": tarfile.CHRTYPE})]
    members += [("out/etc", link(tarfile.SYMTYPE, "/etc")), ("out/etc/file", b"here")]
    for number, target in enumerate(("out/good", "/etc/shadow", "../x", "unasked", "out/etc")):
        members.append((f"out/{number}", link(tarfile.LNKTYPE, target)))
    end(cluster, "first", results=packed(*members))
    settle(cluster)
    expected = {"in/out/good": b"good", "in/out/etc/file": b"here", "in/out/0": b"good"}
    assert files_in(*attached(cluster, "second")) == expected


def test_no_file_among_the_inputs_makes_their_disk_pass_for_a_seed(cluster, tmp_path):
    write_seed(tmp_path / "seed", make_vm(cluster.api_storage.add_image(b"image")))
    forged = (tmp_path / "seed").read_bytes()[tarfile.BLOCKSIZE :]
    (tmp_path / "plain").write_bytes(tar_of(("report", forged)))
    submit(cluster, "first")
    submit(cluster, "second", inputs=("first",))
    settle(cluster)
    end(cluster, "first", results=packed(("report", forged)))
    settle(cluster)
    (tmp_path / "disk").write_bytes(*attached(cluster, "second"))
    assert "cidata" in run("blkid", "-p", tmp_path / "plain")
    assert run("blkid", "-s", "LABEL", tmp_path / "plain", tmp_path / "disk").count("cidata") == 1


def test_inputs_that_cannot_be_packed_end_the_job_with_the_cause(cluster):
    causes = {
        "not a whole tar": packed(("out", b"text"))[:-6],
        "limit of 1 MiB": packed(("unasked", bytes(2**21))),
        "header is too long": packed(("out/" * 20_000, b"")),
        "never arrived": b"",
    }
    for number, (cause, results) in enumerate(causes.items()):
        submit(cluster, f"first{number}")
        array = "0-1" if number % 2 else None
        job = submit(cluster, None, inputs=(f"first{number}",), array=array)
        cluster.deliver()
        end(cluster, f"first{number}", results=results)
        cluster.tick_api()
        assert (cluster.job(job.id).result, cause in cluster.job(job.id).reason) == ("lost", True)

    cluster.server.output.add(Chunk(cluster.vm_id("first3"), RESULTS, 0, 0, 0, packed()))
    cluster.act(job.id, "retry")
    settle(cluster)
    assert cluster.job(job.id).tasks == {"running": 2}


def test_an_input_must_have_files_that_the_owner_may_read(cluster):
    first = submit(cluster, "first")
    submit(cluster, "bare", command=Command(argv=("true",)))
    for ref in ("first", "lab:first", str(first.id)):
        with pytest.raises(NotFound):
            submit(cluster, "job", by="eve", inputs=(ref,))
    with pytest.raises(Refused, match="not given --fetch"):
        submit(cluster, "job", inputs=("bare",))

    cluster.add_user("bo", "other", "lab")
    submit(cluster, "job", by="bo", inputs=("lab:first",))
    cluster.client().users.remove("bo")
    settle(cluster)
    end(cluster, "first")
    settle(cluster)
    assert "bo may no longer read job first" in cluster.job("job").reason


# Caches


def test_a_cache_is_saved_after_success_for_the_next_job_of_its_project(cluster):
    def build(name, status, by="ada", **sent):
        submit(cluster, name, by, caches=("deps:/deps",))
        settle(cluster)
        (found,) = attached(cluster, name)
        end(cluster, name, status, **sent)
        return found and files_in(found)

    assert build("first", 0, cache0=packed(("file", b"first"))) is None
    assert submit(cluster, "next", caches=("deps:/x",)).reason == "its cache deps is being saved"
    assert build("failing", 3, cache0=packed(("file", b"failing"))) == {"file": b"first"}
    assert build("outsider", 3, by="eve") is None
    assert build("cut", 0, cache0=packed(("file", b"cut"))[:-6]) == {"file": b"first"}
    assert build("large", 0, cache0=packed(("file", bytes(2**20)))) == {"file": b"first"}
    assert build("last", 0, cache0=packed(("file", b"last"))) == {"file": b"first"}
    settle(cluster)
    assert "did not save cache deps: its folder arrived damaged" in "".join(cluster.events("cut"))
    assert "limit of 1 MiB" in "".join(cluster.events("large"))
    assert files_in(*attached(cluster, "next")) == {"file": b"first"}
    assert cluster.server.output.read(cluster.vm_id("last"), "cache0", 0, 1) == (b"", 0)

    ada = cluster.client("ada")
    assert [(each.key, each.job) for each in ada.caches.list()] == [
        ("deps", cluster.job("last").id)
    ]
    ada.caches.remove("deps")
    assert build("anew", 3) is None


def test_a_project_has_only_so_many_caches_and_unused_ones_expire(cluster):
    submit(cluster, "job", caches=("a:/a", "b:/b", "c:/c"))
    settle(cluster)
    end(cluster, "job", **{f"cache{n}": packed(("file", b"")) for n in range(3)})
    settle(cluster)
    assert "cache c: project lab has 2 caches" in "".join(cluster.events("job"))
    cluster.advance(20 * DAY_S)
    submit(cluster, "user", caches=("b:/b",))
    cluster.advance(20 * DAY_S)
    cluster.tick_api()
    assert [each.key for each in cluster.client("ada").caches.list()] == ["b"]

    for path in stored(cluster).values():  # as when an older database is restored
        path.unlink()
    cluster.advance(60)
    cluster.tick_api()
    assert cluster.client("ada").caches.list() == []


# Isolated projects


@pytest.fixture
def course(cluster):
    cluster.add_project("course", isolated=True)
    for user, role in (("ann", "member"), ("bo", "member"), ("mae", "manager")):
        cluster.add_user(user, "course", role=role)
    return [cluster.client(user) for user in ("ann", "bo", "mae")]


def test_a_members_dataset_is_their_own_and_hides_the_projects_from_nobody_else(
    cluster, course, folder
):
    ann, bo, mae = course
    own = ann.datasets.add("set", folder)
    assert (own.owner, bo.datasets.list(), mae.datasets.list()) == ("ann", [], [own])
    for ref in ("set", "ann~set", "course:ann~set"):
        with pytest.raises(NotFound):
            submit(cluster, "job", by="bo", datasets=(ref,))

    (folder / "more").touch()
    published = mae.datasets.add("set", folder)
    submit(cluster, "job", by="ann", datasets=("set", "~set:/published"))
    submit(cluster, "job", by="bo", datasets=("set",))
    settle(cluster)
    files = [stored(cluster)[each.sha256].read_bytes() for each in (own, published)]
    assert (attached(cluster, "ann~job"), attached(cluster, "bo~job")) == (files, files[1:])
    with pytest.raises(Forbidden):
        bo.datasets.remove("set")
    ann.datasets.remove("set")
    assert ann.datasets.list() == [published]


def test_each_member_has_caches_of_their_own_and_their_own_limit(cluster, course):
    ann, bo, mae = course
    caches = ("deps:/deps", "more:/more")
    for user in ("ann", "bo"):
        job = submit(cluster, "job", by=user, caches=caches).id
        settle(cluster)
        assert attached(cluster, job) == [None, None]
        sent = gzip.compress(tar_of((user, b"text")))
        end(cluster, str(job), cache0=sent, cache1=sent)
        settle(cluster)
    job = submit(cluster, "job", by="mae", user="ann", caches=caches[:1]).id
    settle(cluster)
    assert list(files_in(attached(cluster, job)[0])) == ["ann"]
    assert [cache.owner for cache in bo.caches.list()] == ["bo", "bo"]
    bo.caches.remove("deps")
    mae.caches.remove("ann~more")
    assert [(c.owner, c.key) for c in mae.caches.list()] == [("ann", "deps"), ("bo", "more")]
    with pytest.raises(NotFound):
        ann.caches.remove("bo~more")


def test_a_member_gets_anothers_files_only_from_a_manager(cluster, course):
    source = submit(cluster, "handout", by="mae").id
    settle(cluster)
    end(cluster, "handout")
    for ref in ("handout", "mae~handout", str(source)):
        with pytest.raises(NotFound, match="there is no job"):
            submit(cluster, "job", by="ann", inputs=(ref,))
    job = submit(cluster, "job", by="mae", user="ann", inputs=("mae~handout",))
    settle(cluster)
    assert "input/handout/report" in files_in(attached(cluster, job.id)[0].lstrip(b"\0"))


# Folders, and what holds for all


def test_an_unchanged_folder_is_not_sent_again_but_its_hash_gives_others_nothing(cluster, folder):
    ada, eve = cluster.client("ada"), cluster.client("eve")
    (folder / ".vmqignore").write_text("*.log\n")
    first = ada.commands.send_folder(folder)
    for _ in range(3):
        cluster.advance(0.9 * DAY_S)
        (folder / "deep" / f"{cluster.clock.now}.log").touch()
        assert ada.commands.send_folder(folder) == first

    digest = vars(folders.digest_of(folders.for_command(folder)))
    headers = {"Authorization": f"Bearer {cluster.tokens['eve']}"}
    assert (
        httpx2.post(f"{cluster.url}/v1/folders/reuse", json=digest, headers=headers).json() is None
    )
    assert eve.commands.send_folder(folder) != first
    (folder / "deep" / "file").write_text("changed")
    assert ada.commands.send_folder(folder) != first
    (folder / "large").write_bytes(bytes(2**20))
    with pytest.raises(TooLarge, match="vmqignore"):
        ada.commands.send_folder(folder)


def test_a_host_whose_worker_is_older_is_given_no_job_with_data(cluster, monkeypatch):
    monkeypatch.setattr("vmq_workers.reporting.heartbeats._FEATURES", ())
    cluster.advance(1)
    with pytest.raises(Refused, match="support for datasets, inputs and caches"):
        submit(cluster, "job", caches=("deps:/deps",))


def test_the_command_line_adds_lists_and_removes(cluster, folder, capsys):
    for words in (["add", "set", str(folder)], ["list"], ["remove", "set"], ["list"]):
        assert vmq(["dataset", *words]) == 0
    assert vmq(["cache", "remove", "deps"]) == 1
    printed = capsys.readouterr()
    assert "added dataset set: 1 file," in printed.out
    assert "no datasets" in printed.out + printed.err
    assert "there is no cache 'deps'" in printed.err
