"""What the class lists of Canvas, Moodle, Blackboard, Brightspace and their like hold.

A heading is given here in lower case, without spaces, `-` and `_`.
"""

import re
from collections.abc import Mapping

LOGIN_HEADINGS = ("sisloginid", "loginid", "loginname", "netid", "anmeldename")
ADDRESS_HEADING = re.compile(
    r"(student|school|primary|university)?e?mail(ad+res+e?)?"
    r"|(adressede)?courriel|(direcciónde)?correo(electrónico)?"
)

_CANVAS = {"sisloginid", "sisuserid"}
_BRIGHTSPACE = {"orgdefinedid", "endoflineindicator"}
_SUMMARY = re.compile(r"points possible|((overall|group|class) )?average|(grand )?total\b.*")
_HASH = re.compile("[0-9a-f]{40}")
_STAFF = re.compile(
    r"\b(teacher|instructor|lecturer|professor|tutor|ta|assistant|grader|designer|observer"
    r"|manager|staff)(enrollment)?\b"
)


def is_export(headings: set[str]) -> bool:
    """Whether the headings are ones that only such a system writes."""
    return bool(headings & (_CANVAS | _BRIGHTSPACE))


def login_of(cell: str, row: Mapping[str, str]) -> str:
    """Brightspace puts a # before it, so that a spreadsheet keeps it as text."""
    return cell.removeprefix("#") if row.keys() & _BRIGHTSPACE else cell


def name_for(login: str) -> str:
    """An address gives the part before its @, in lower case."""
    address = re.fullmatch(r"(?:mailto:|[^<>@]*<)?([^@\s<>]+)@[^@\s<>]+>?", login)
    return address[1].lower() if address else login


def why_no_student(login: str, row: Mapping[str, str]) -> str | None:
    label = next(filter(None, row.values()), "").lower()
    is_canvas = bool(row.keys() & _CANVAS)
    if not login and (_SUMMARY.fullmatch(label) or (is_canvas and row.get("id") == "")):
        return "no person"
    return "a test student" if _is_for_previews(login.lower(), label, row) else None


def _is_for_previews(login: str, label: str, row: Mapping[str, str]) -> bool:
    """The platforms add a student through whom a teacher can see the course."""
    if row.keys() & _CANVAS:
        return label in ("student, test", "test student") or bool(_HASH.fullmatch(login))
    if row.keys() & _BRIGHTSPACE:
        return login.startswith(("demo.student", "demostudent"))
    return login.endswith("_previewuser")  # Blackboard


def is_staff(row: Mapping[str, str]) -> bool:
    role = (row.get("role") or row.get("roles") or "").lower()
    return bool(_STAFF.search(role)) and "student" not in role
