"""A class of users, as a spreadsheet saves it."""

import re
from dataclasses import dataclass
from pathlib import Path

from vmq.cli.text_files import read_text
from vmq.model.errors import BadLine, Invalid
from vmq.model.names import check_name
from vmq.model.spreadsheets import HEADER_LINES, SEPARATORS, rows
from vmq.model.views.accounts import UserView

# A class list often has both a login and a full name, so the first heading that is there wins.
_HEADINGS = {
    "name": ("username", "login", "user", "name"),
    "projects": ("projects", "project"),
    "admin": ("admin",),
}
_BOOLEANS = {
    **dict.fromkeys(("yes", "y", "true", "1", "x"), True),
    **dict.fromkeys(("no", "n", "false", "0", ""), False),
}


@dataclass(frozen=True)
class UserFile:
    users: tuple[UserView, ...]
    ignored_columns: tuple[str, ...]


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    cells: list[str]
    columns: dict[str, int]


def read_user_file(path: Path, default_projects: tuple[str, ...]) -> UserFile:
    text = read_text(path)
    try:
        header = _find_header(path, text)
        users = _read_users(text, header, default_projects)
    except BadLine as error:
        raise Invalid(f"{path}, {error}") from None
    if not users:
        raise Invalid(f"{path} has no users under its header")
    used = header.columns.values()
    ignored = (cell for index, cell in enumerate(header.cells) if cell and index not in used)
    return UserFile(users, tuple(ignored))


def _find_header(path: Path, text: str) -> _Header:
    top = "\n".join(text.split("\n", HEADER_LINES)[:HEADER_LINES])
    headers = [
        _Header(line, separator, cells, columns)
        for separator in SEPARATORS
        for line, cells in rows(top, separator)
        if "name" in (columns := _columns(cells))
    ]
    if not headers:
        raise Invalid(f"{path} has no column called name; begin it with the header name,project")
    return min(headers, key=lambda header: (-len(header.columns), header.line))


def _columns(cells: list[str]) -> dict[str, int]:
    folded = [re.sub(r"[\s_-]", "", cell.lower()) for cell in cells]
    columns: dict[str, int] = {}
    for field, headings in _HEADINGS.items():
        if heading := next((each for each in headings if each in folded), None):
            columns[field] = folded.index(heading)
    return columns


def _read_users(
    text: str, header: _Header, default_projects: tuple[str, ...]
) -> tuple[UserView, ...]:
    users: dict[str, UserView] = {}
    for line, cells in rows(text, header.separator):
        if line <= header.line or not any(cells) or cells == header.cells:
            continue
        try:
            user = _read_user(cells, header, default_projects)
        except Invalid as error:
            raise BadLine(line, str(error)) from None
        if user.name in users:
            raise BadLine(line, f"{user.name} is there twice; put all their projects in one row")
        users[user.name] = user
    return tuple(users.values())


def _read_user(cells: list[str], header: _Header, default_projects: tuple[str, ...]) -> UserView:
    if any(cells[len(header.cells) :]):
        raise Invalid("it has more cells than the header; put spaces between several projects")
    row = {field: cells[index] for field, index in header.columns.items() if index < len(cells)}
    if not row.get("name"):
        raise Invalid("the name is empty")
    name = check_name("user", row["name"])
    written = re.findall(r"[^\s,;|]+", row.get("projects", ""))
    projects = tuple(check_name("project", project) for project in written) or default_projects
    admin = _BOOLEANS.get(row.get("admin", "").lower())
    if admin is None:
        raise Invalid(f"admin must be yes or no, not {row['admin']!r}")
    if not projects and not admin:
        raise Invalid(f"{name} has no project; add a column called project, or give --project")
    return UserView(name=name, admin=admin, projects=projects)
