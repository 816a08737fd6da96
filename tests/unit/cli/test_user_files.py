"""A class of users from CSV."""

import pytest

from vmq.cli.user_file import read_user_file
from vmq.model.errors import Invalid
from vmq.model.views.accounts import UserView

CLASS = (
    UserView(name="ada", projects=("physics", "biology"), admin=True),
    UserView(name="bo", projects=("cs101",)),
)


@pytest.fixture
def read(tmp_path):
    def read(text, default_projects=("cs101",)):
        path = tmp_path / "class.csv"
        path.write_bytes(text.encode())
        return read_user_file(path, default_projects)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "name,project,admin\nada,physics biology,yes\nbo,,no\n",
        '\ufeffName;Projects;Admin\r\nada;"physics;biology";TRUE\r\n;;\r\nbo;;\r\n',
        "Class of 2030\n\nadmin\tuser\tproject\nx\t ada \tphysics, biology\n\tbo\n",
        'sep=,\nName,User name,Project,Admin\n"Lovelace, Ada",ada,"physics,biology",1\nBo,bo,,0',
    ],
    ids=["plain", "semicolons", "title and tabs", "full names"],
)
def test_a_list_reads_the_same_however_it_was_saved(read, text):
    assert read(text).users == CLASS


def test_ignored_columns_are_reported(read):
    assert read("name,email\nada,ada@example.org").ignored_columns == ("email",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ada,physics\nbo,physics", "no column called name"),
        ("name,project\n", "no users"),
        ("name,project\nAda Lovelace,a", "line 2: 'Ada Lovelace' is not a valid user name"),
        ("name,project\nada,a\n\nada,b", "line 4: ada is there twice"),
        ("name,project\nada,a,b", "line 2: it has more cells than the header"),
        ("name,project,admin\nada,a,maybe", "line 2: admin must be yes or no"),
        ("name\nada", "line 2: ada has no project"),
    ],
)
def test_an_error_is_named_with_its_line(read, text, cause):
    with pytest.raises(Invalid, match=cause):
        read(text, default_projects=())
