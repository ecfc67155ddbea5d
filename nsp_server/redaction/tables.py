"""Secrets that are named by the head of their column, as in `{columns: ["user", "password"], rows: […]}`."""

import re
from collections.abc import Iterator

from nsp_server.model.secrets import REDACTED
from nsp_server.model.values import Value
from nsp_server.redaction.neighbours import named_secrecy
from nsp_server.redaction.secrecy import Secrecy, is_hidden

_HEADS = frozenset({"columns", "cols", "fields", "header", "headers", "columnNames", "column_names", "Columns"})
_BODIES = ("rows", "data", "values", "records", "results", "Rows")
_HEAD_KEY = re.compile(rf"(.*)(?:\.(?:{'|'.join(_HEADS)})\[(\d+)\](?:\.name)?|\[0\]\[([1-9]\d*)\])", re.DOTALL)
_CELL_KEY = re.compile(r"(.*)\[(\d+)\]\[(\d+)\]", re.DOTALL)
_FIRST_LINE = re.compile(r'"?[\w .-]{1,60}+"?([,;\t])(?>(?:"?[\w .-]{1,60}+"?(?:\1|(?=\r?\n))){1,200})\r?\n')


def _in_first_row(name: Value) -> Secrecy:
    """A first row may as well be data. So its first item, which is a name in a list of pairs, is no head at all."""
    return min(named_secrecy(name), Secrecy.MIXED)


class Columns:
    """The secret columns of a state."""

    def __init__(self) -> None:
        # By the list of rows and the column: its secrecy, and the first row that is no head.
        self._columns: dict[tuple[str, str], tuple[Secrecy, int]] = {}
        self.heads: dict[str, list[tuple[str, str]]] = {}

    def copy(self) -> "Columns":
        other = Columns()
        other._columns, other.heads = self._columns.copy(), self.heads.copy()
        return other

    def note(self, key: str, name: str) -> bool:
        """Says whether the secret's name at this key is the head of a column."""
        if not (head := _HEAD_KEY.fullmatch(key)):
            return False
        self.heads[key] = [(f"{head[1]}.{body}", head[2]) for body in _BODIES] if head[2] else [(head[1], head[3])]
        said = (named_secrecy(name), 0) if head[2] else (_in_first_row(name), 1)
        self._columns.update(dict.fromkeys(self.heads[key], said))
        return True

    def forget(self, key: str) -> None:
        for column in self.heads.pop(key, ()):
            self._columns.pop(column, None)

    def hides(self, key: str, value: Value) -> bool:
        if "][" not in key or not (cell := _CELL_KEY.fullmatch(key)):
            return False
        secrecy, first = self._columns.get((cell[1], cell[3]), (Secrecy.NONE, 0))
        return int(cell[2]) >= first and is_hidden(value, secrecy)


def secret_cells(table: list[Value] | dict[str, Value]) -> Iterator[tuple[list[Value], int]]:
    """Each with its row and its place in that."""
    if isinstance(table, list):
        if len(table) > 1 and type(table[0]) is list:
            yield from _cells([Secrecy.NONE, *map(_in_first_row, table[0][1:])], table[1:])
        return
    for heads in (table[name] for name in _HEADS.intersection(table) if type(table[name]) is list):
        said = [named_secrecy(head.get("name") if type(head) is dict else head) for head in heads]
        for rows in (table[name] for name in _BODIES if type(table.get(name)) is list):
            yield from _cells(said, rows)


def _cells(said: list[Secrecy], rows: list[Value]) -> Iterator[tuple[list[Value], int]]:
    columns = [(at, secrecy) for at, secrecy in enumerate(said) if secrecy]
    for row in rows if columns else ():
        if type(row) is list:
            yield from ((row, at) for at, secrecy in columns if at < len(row) and is_hidden(row[at], secrecy))


def without_csv_columns(text: str) -> str:
    if not (head := _FIRST_LINE.match(text)):
        return text
    separator = head[1]
    names = [name.strip('"\r\n ') for name in head[0].split(separator)]
    said = [Secrecy.NONE if name.count(" ") > 1 else named_secrecy(name) for name in names]
    if not any(said):
        return text
    column = 0

    def hide(cell: re.Match[str]) -> str:
        nonlocal column
        is_secret = column < len(said) and is_hidden(cell[1].strip('"'), said[column])
        column = column + 1 if cell[2] == separator else 0
        return REDACTED + cell[2] if is_secret else cell[0]

    cells = re.compile(rf'((?>(?:"[^"]*+")*)[^{separator}\r\n]*+)({separator}|\r?\n|\r|\Z)')
    return head[0] + cells.sub(hide, text[head.end() :])
