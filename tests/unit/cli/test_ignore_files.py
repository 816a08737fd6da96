"""`.vmqignore`, held to what git does with the same lines."""

import os
import subprocess

import pytest

from tests.lab.tars import files_in
from vmq.client.packing import FolderTar
from vmq.model.errors import Invalid

FILES = (
    *("a.log", "keep.log", "main.c", "#note", "naïve name", "build/out", "build/keep.log"),
    *("src/main.c", "src/b.log", "src/build", "src/deep/main.c", "src/deep/build/out"),
)


@pytest.fixture
def folder(tmp_path):
    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    return tmp_path


def sent(folder):
    tar = FolderTar(folder, "work")
    content = b"".join(tar.blocks())
    assert len(content) == tar.size_bytes
    return {name.removeprefix("work/") for name in files_in(content)}


@pytest.mark.parametrize(
    ("top", "inner"),
    [
        ("*.log\n!keep.log\n", ""),
        ("build/\n!build/keep.log\n", ""),
        ("/build\n/main.c\n", ""),
        ("build/*\n!build/keep.log", ""),
        ("build/**\n!build/keep.log", ""),
        ("*\n!*/\n!*.c\n", ""),
        ("/*\n!/src\n", "deep/\n"),
        ("*.log\n!src\n", ""),
        ("*.log\n", "!b.log\n/main.c\n"),
        ("build\n", "!deep/\n"),
        ("src/**/main.c\n**/out\n", ""),
        ("\ufeff*.log  \r\n\r\n# main.c\r\n\\#note\r\nnaïve name\r\n", ""),
        ("src/*/\n**/\n!src\n", ""),
        ("src/**/\n", "**\n!*.c\n"),
        ("[ab].l?g\n[\n", ""),
    ],
)
def test_the_same_files_are_left_out_as_by_git(folder, tmp_path_factory, top, inner):
    (folder / ".vmqignore").write_bytes(top.encode())
    (folder / "src" / ".vmqignore").write_text(inner)
    git = ["git", "--git-dir", tmp_path_factory.mktemp("git"), "--work-tree", folder]
    subprocess.run([*git, "init", "-q"], check=True)
    listing = ["ls-files", "-z", "--others", "--exclude-per-directory=.vmqignore"]
    kept = subprocess.check_output([*git, *listing], cwd=folder, text=True)
    assert sent(folder) == set(kept.split("\0")[:-1])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("*.log".encode("utf-16"), "not UTF-8"),
        ("*.log".encode("utf-16-le"), "not UTF-8"),
        (b"build\\\n", "build"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(folder, content, cause):
    (folder / ".vmqignore").write_bytes(content)
    with pytest.raises(Invalid, match=rf"\.vmqignore.*{cause}"):
        sent(folder)


def test_gitignore_is_not_read_and_a_files_time_counts_as_a_change(folder):
    (folder / ".gitignore").write_text("*\n")
    assert sent(folder) == {*FILES, ".gitignore"}
    before = list(FolderTar(folder).blocks())
    os.utime(folder / "main.c", (1, 1))
    assert list(FolderTar(folder).blocks()) != before
