import pytest

from vmq.model.commands import Command
from vmq.model.errors import Invalid
from vmq.model.jobs import JobSpec


def asked(**fields):
    return [str(each) for each in JobSpec(image="x", command=Command(argv=("x",)), **fields).data]


def test_a_path_is_told_from_a_project_by_its_slash():
    datasets = ("a", "lab:b", "lab:c:/mnt//c/", ":d:/work/a b:c")
    assert asked(datasets=datasets, inputs=("17", "sweep.3:/work"), caches=("k:/root/.k",)) == [
        *("a:/data/a", "lab:b:/data/b", "lab:c:/mnt/c", ":d:/work/a b:c"),
        *("17:/input/17", "sweep.3:/work", "k:/root/.k"),
    ]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        *(({"datasets": (text,)}, "absolute path") for text in ("", ":/a", "a:./b", "a:", "a:~")),
        ({"caches": ("pip",)}, "needs an absolute path"),
        ({"caches": ("a b:/c",)}, "not a valid cache name"),
        ({"caches": ("a:/a", "a:/b")}, "key of its own"),
        ({"inputs": ("a:/b/../c",)}, "holds '..'"),
        ({"inputs": ("a:/b\n",)}, "control character"),
        ({"inputs": ("a:/\udcff",)}, "control character"),
        *(
            ({"datasets": (f"a:{p}",)}, "for itself")
            for p in ("/", "//", "/usr", "/work", "/run/a")
        ),
        ({"datasets": ("a", "lab:a")}, "lies in dataset a:/data/a"),
        ({"datasets": ("a:/work/a",), "caches": ("b:/work",)}, "lies in cache b:/work"),
        ({"datasets": tuple("abcdefghi")}, "at most 8 datasets"),
    ],
)
def test_what_cannot_work_is_refused_with_the_cause(fields, cause):
    with pytest.raises(Invalid, match=cause):
        asked(**fields)


def test_data_needs_a_command():
    with pytest.raises(Invalid, match="--dataset needs a command"):
        JobSpec(image="x", datasets=("a",))
