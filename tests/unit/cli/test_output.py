"""Tables and CSV, with text that users chose."""

from operator import itemgetter

import click
import pytest

from vmq.cli.output import print_csv, printable, table

COLUMNS = {"note": lambda row: row[0], "n": lambda row: row[1], "last": lambda row: None}


def test_text_is_aligned_left_and_numbers_right():
    assert click.unstyle(table([("a", 5), ("longer", 100)], COLUMNS)).splitlines() == [
        "NOTE    N    LAST",
        "a         5  -",
        "longer  100  -",
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("[bold]née[/]", "[bold]née[/]"),
        ("\x1b[2Jgone", r"\x1b[2Jgone"),
        ("\x9b31m", r"\x9b31m"),
        ("two\r\nlines", "two lines"),
        ("\u202eright to left", r"\u202eright to left"),
    ],
)
def test_text_cannot_control_the_terminal(text, shown):
    assert printable(text) == shown
    assert shown in table([(text, 1)], COLUMNS)


def test_a_spreadsheet_takes_no_text_for_a_formula(capsys):
    print_csv([("=1+1", -2), ("a,b", 0.5)], COLUMNS)
    assert capsys.readouterr().out == 'note,n,last\n\'=1+1,-2,\n"a,b",0.5,\n'


def test_each_kind_of_column_is_aligned_and_takes_its_text_as_it_is():
    rows = [(-100, "5%s", "", None, ""), (7, "wider", "x\ty", 1.5, "%d")]
    columns = {name: itemgetter(place) for place, name in enumerate("nbcde")}
    assert click.unstyle(table(rows, columns)).splitlines() == [
        "N     B      C    D     E",
        "-100  5%s    -    -     -",
        "   7  wider  x y  1.50  %d",
    ]
    assert click.unstyle(table([], columns)) == "N  B  C  D  E"
