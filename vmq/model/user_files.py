"""A class of users, as a spreadsheet or a learning platform saves it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vmq.model import rosters
from vmq.model.errors import BadLine, Invalid
from vmq.model.names import check_name
from vmq.model.spreadsheets import HEADER_LINES, SEPARATORS, rows
from vmq.model.views.accounts import MemberChange, UserView

_NAME_HEADINGS = ("username", "login", "user", "name")
_PROJECT_HEADINGS = ("projects", "project")
_ADMIN_HEADING = "admin"
_BOOLEANS = {
    **dict.fromkeys(("yes", "y", "true", "1", "x"), True),
    **dict.fromkeys(("no", "n", "false", "0", ""), False),
}

_Row = Mapping[str, str]
"""The cells by their headings."""


@dataclass(frozen=True)
class UserFile:
    users: tuple[UserView, ...]
    name_column: str
    ignored_columns: tuple[str, ...]
    skipped: Mapping[int, str]
    """What each line that holds no student is."""

    def members_of(self, project: str) -> tuple[MemberChange, ...]:
        """For an import that can do no more than put users in this one project."""
        for user in self.users:
            if user.admin or user.projects != (project,):
                raise Invalid(
                    f"the row of {user.name} asks for more than to join project {project}; "
                    "delete the columns project and admin"
                )
        return tuple(MemberChange(name=user.name) for user in self.users)


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    cells: list[str]
    headings: list[str]
    """The cells in lower case, without spaces, `-` and `_`."""

    @property
    def width(self) -> int:
        """A spreadsheet pads a title with empty cells."""
        return max(index for index, cell in enumerate(self.cells, 1) if cell)

    @property
    def for_names(self) -> list[str]:
        """The columns that could give the names, best first."""
        known = (*_NAME_HEADINGS, *rosters.LOGIN_HEADINGS)
        addresses = filter(rosters.ADDRESS_HEADING.fullmatch, self.headings)
        return [*(heading for heading in known if heading in self.headings), *addresses]

    @property
    def for_rights(self) -> list[str]:
        projects = [heading for heading in _PROJECT_HEADINGS if heading in self.headings]
        return projects[:1] + [_ADMIN_HEADING] * (_ADMIN_HEADING in self.headings)


def parse_user_file(path: str, text: str, default_projects: tuple[str, ...]) -> UserFile:
    """`path` is what errors call the file."""
    try:
        header = _find_header(path, text)
        found = _read_users(header, _rows_under(header, text), default_projects)
    except BadLine as error:
        raise Invalid(f"{path}, {error}") from None
    if not found.users:
        raise Invalid(f"{path} has no users under its header")
    return found


def _find_header(path: str, text: str) -> _Header:
    top = "\n".join(text.split("\n", HEADER_LINES)[:HEADER_LINES])
    candidates = (
        _Header(line, separator, cells, [re.sub(r"[\s_-]", "", cell.lower()) for cell in cells])
        for separator in SEPARATORS
        for line, cells in rows(top, separator)
    )
    headers = [header for header in candidates if header.for_names]
    if not headers:
        raise Invalid(
            f"{path} has no column called name, login or email; "
            "begin it with the header name,project"
        )
    return min(headers, key=lambda h: (-len(h.for_rights), -h.width, h.line))


def _rows_under(header: _Header, text: str) -> dict[int, _Row]:
    found: dict[int, _Row] = {}
    for line, cells in rows(text, header.separator):
        if line <= header.line or not any(cells) or cells == header.cells:
            continue
        if any(cells[len(header.cells) :]):
            fault = "it has more cells than the header; put spaces between several projects"
            raise BadLine(line, fault)
        row: dict[str, str] = {}
        for index, heading in enumerate(header.headings):
            row.setdefault(heading, cells[index] if index < len(cells) else "")
        found[line] = row
    return found


def _name_column(header: _Header, table: Sequence[_Row]) -> str:
    """A class list often has people's full names too, or a column that nobody filled in."""

    def holds_logins(heading: str) -> bool:
        cells = [rosters.name_for(row[heading]) for row in table if row[heading]]
        return bool(cells) and not (heading in ("name", "user") and any(" " in c for c in cells))

    return next(filter(holds_logins, header.for_names), header.for_names[0])


def _read_users(
    header: _Header, table: Mapping[int, _Row], default_projects: tuple[str, ...]
) -> UserFile:
    column = _name_column(header, list(table.values()))
    # In a list that was written for vmq, everyone is wanted, whatever their role.
    is_roster = column not in _NAME_HEADINGS or rosters.is_export(set(header.headings))
    users: list[UserView] = []
    first_rows: dict[str, tuple[int, str]] = {}
    skipped: dict[int, str] = {}
    for line, row in table.items():
        login = rosters.login_of(row[column], row)
        is_staff = is_roster and not header.for_rights and rosters.is_staff(row)
        if what := "staff" if is_staff else rosters.why_no_student(login, row):
            skipped[line] = what
            continue
        try:
            user = _read_user(login, row, default_projects)
        except Invalid as error:
            raise BadLine(line, str(error)) from None
        if user.name in first_rows:
            raise BadLine(line, _clash(user.name, login, *first_rows[user.name]))
        first_rows[user.name] = (line, login)
        users.append(user)

    used = [header.headings.index(heading) for heading in (column, *header.for_rights)]
    ignored = (cell for index, cell in enumerate(header.cells) if cell and index not in used)
    return UserFile(tuple(users), header.cells[used[0]], tuple(ignored), skipped)


def _clash(name: str, login: str, first_line: int, first_login: str) -> str:
    if login == first_login:
        return f"{name} is there twice, first on line {first_line}; give each user one row"
    return (
        f"{login[:80]} gives the name {name}, as does {first_login[:80]} on line {first_line}; "
        "add a column called username"
    )


def _read_user(login: str, row: _Row, default_projects: tuple[str, ...]) -> UserView:
    if not login:
        raise Invalid("the name is empty; fill it in, or delete the row")
    name = check_name("user", rosters.name_for(login))
    written = re.findall(r"[^\s,;|]+", row.get("projects", row.get("project", "")))
    projects = tuple(check_name("project", project) for project in written) or default_projects
    admin = _BOOLEANS.get(row.get(_ADMIN_HEADING, "").lower())
    if admin is None:
        raise Invalid(f"admin must be yes or no, not {row[_ADMIN_HEADING]!r}")
    if not projects and not admin:
        raise Invalid(f"{name} has no project; add a column called project, or give --project")
    return UserView(name=name, admin=admin, projects=projects)
