"""Tables and CSV, with text that users chose."""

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
