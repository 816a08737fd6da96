"""A class of users from CSV."""

import pytest

from vmq.cli.users import read_user_file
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


ROSTERS = {
    "Canvas gradebook": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (11)\n"
        ",,,,,Manual Posting\n"
        "    Points Possible,,,,,10.00\n"
        '"Example, Ada",501,U1001,ada,CS101,9.00\n'
        '"Sample, Bo",502,U1002,Bo@example.org,CS101,7.00\n'
        f'"Student, Test",599,,{"0f" * 20},CS101,\n',
        {2: "no person", 3: "no person", 6: "a test student"},
    ),
    "Canvas, in French": (
        "Étudiant;ID;SIS Login ID\nPoints possibles;;\nAda E;1;ada\nBo S;2;bo\n"
        f"Étudiant test;3;{'0f' * 20}",
        {2: "no person", 5: "a test student"},
    ),
    "Canvas groups": (
        'name,canvas_user_id,user_id,login_id,group_name\n"E, Ada",1,U1,ada,A\n"S, Bo",2,U2,bo,A',
        {},
    ),
    "Moodle participants": (
        '\ufeff"First name","Last name","Email address",Groups\n'
        'Ada,Example,ada@example.org,\nBo,Sample,bo@example.org,"Lab A"\n',
        {},
    ),
    "Moodle grades, in German": (
        "Vorname;Nachname;ID-Nummer;E-Mail-Adresse\nAda;E;;ada@example.org\nBo;S;;bo@example.org",
        {},
    ),
    "Blackboard": (
        '"Last Name","First Name","Username","Student ID"\n"E","Ada","ada","1"\n"S","Bo","bo","2"\n'
        '"T_PreviewUser","Cy","cy_previewuser",""',
        {4: "a test student"},
    ),
    "Brightspace": (
        "OrgDefinedId,Username,Last Name,Email,Role,End-of-Line Indicator\n"
        "#1,#ada,E,a.e@example.org,Student,#\n#2,#bo,S,b.s@example.org,Learner,#\n"
        "#3,#cy,T,cy@example.org,Instructor,#",
        {4: "staff"},
    ),
    "full names and roles": (
        "Name,Email,Role\nAda Example,ada@example.org,Student\nCy T,cy@example.org,TA\n"
        "Bo,Bo Sample <bo@example.org>,\nOverall average,,",
        {3: "staff", 5: "no person"},
    ),
    "a preamble": (
        "Name,CS101,\nEmail,cy@example.org,\nFirst,Last,Email\nA,E,ada@a.example\nB,S,bo@a.example",
        {},
    ),
    "an unnamed column": (",login,kind\n0,ada,user\n1,bo,user", {}),
    "no usernames": ("Username,Email\n,ada@example.org\n,bo@example.org", {}),
}


@pytest.mark.parametrize("platform", ROSTERS)
def test_a_roster_gives_its_students_and_counts_the_other_rows(read, platform):
    text, skipped = ROSTERS[platform]
    found = read(text)
    assert found.users == tuple(UserView(name=name, projects=("cs101",)) for name in ("ada", "bo"))
    assert found.skipped == skipped


def test_in_a_plain_list_the_name_comes_before_the_address_and_roles_do_not_count(read):
    found = read("name,email,role\nAda,a.e@example.org,teacher")
    assert [user.name for user in found.users] == ["Ada"]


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
        (
            "email,project\nada@one.example,a\nAda@two.example,a",
            "line 3: Ada@two.example gives the name ada, as does ada@one.example on line 2",
        ),
        ("Student,ID,SIS Login ID,project\nAda,1,ada,a\nBo,2,,a", "line 3: the name is empty"),
        ("email,project\no'neil@example.org,a", "line 2: .* is not a valid user name"),
        ("name\nada", "line 2: ada has no project"),
    ],
)
def test_an_error_is_named_with_its_line(read, text, cause):
    with pytest.raises(Invalid, match=cause):
        read(text, default_projects=())
