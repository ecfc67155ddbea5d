"""One screen as one key may see it: the keys under `screen`, redacted, and made anew only where they changed."""

from collections.abc import Callable, Hashable, Iterable
from itertools import compress, count
from operator import itemgetter, ne

from msgspec import structs

from nsp_server.model import keys
from nsp_server.model.screen import Node, ScreenCapture
from nsp_server.model.secrets import REDACTED
from nsp_server.model.values import Value
from nsp_server.redaction.names import secrecy_of
from nsp_server.redaction.redactor import Redactor
from nsp_server.redaction.secrecy import Secrecy, is_hidden
from nsp_server.screen import tables
from nsp_server.screen.controls import Control, Controls
from nsp_server.screen.tree import (
    ALERTS,
    DIALOGS,
    DISABLED,
    INVALID,
    LANDMARKS,
    MODAL,
    SECRET,
    TABLES,
    Change,
    Line,
    Tree,
)

MAX_VALUE_LENGTH = 65_536
MAX_OPTIONS = 1000
_MAX_REMEMBERED_TEXTS = 200_000


class View:
    def __init__(self, redactor: Redactor, may_see: Callable[[str], bool], new_ref: Callable[[], str]) -> None:
        self.may_see = may_see
        self.tree = Tree(may_see)
        self.controls = Controls(self.tree, new_ref)
        self.url: str | None = None
        # The text of the browser's own dialog.
        self.dialog: str | None = None
        # The node with the keyboard's focus; -1 if that is in a frame that this key may not see.
        self.focus = 0
        # The topmost modal dialog.
        self.modal = 0
        self._in_modal: set[int] = set()
        self._layout: object = None
        self._order = ""
        self._landmarks: list[int] = []
        self._redactor = redactor
        self._new_ref = new_ref
        self._forgotten: set[Control] = set()
        self._revision = redactor.revision
        self._shown: dict[str, str] = {}
        self._has_hidden = False
        # The keys that each control, row and list has at present.
        self._parts: dict[Hashable, dict[str, Value]] = {}
        self._rows: list[tuple[list[str], list[int]]] = []
        # Each table with all its rows, the headers too.
        self._tables: dict[int, list[int]] = {}
        self._values: dict[str, Value] = {}
        self._removed: set[str] = set()

    def apply(self, capture: ScreenCapture) -> tuple[dict[str, Value], set[str]]:
        """The values to set, and the keys to remove."""
        self._values, self._removed = {}, set()
        change = self.tree.apply(capture)
        controls, self._forgotten = self.controls.update(change) | self._forgotten, set()
        for node in change.nodes:
            if node.traits & SECRET and node.details and node.details.value:
                self._redactor.hide(node.details.value)
        controls.update(self._follow_focus(capture.focus))
        is_quiet = not (change.dirty or change.removed) and capture.dialog == self.dialog and bool(self._parts)
        self.url, self.dialog = capture.url or self.url, capture.dialog
        # Writing keys can turn up a secret, which must then be hidden in all the others too.
        for _ in range(3):
            if is_stale := self._revision != self._redactor.revision:
                self._revision, self._shown = self._redactor.revision, {}
                controls.update(self.controls.by_node.values())
            if is_stale or not is_quiet:
                controls.update(self._write_page(change, everything=is_stale))
            self._write_controls(controls)
            if self._revision == self._redactor.revision:
                break
        return self._values, self._removed.difference(self._values)

    @property
    def table_count(self) -> int:
        return len(self._tables)

    def forget_nodes(self) -> None:
        """The keys stay until the next capture, which must be full."""
        self._forgotten.update(self.controls.by_node.values())
        self.tree = Tree(self.may_see)
        self.controls = Controls(self.tree, self._new_ref)
        self._revision = -1

    def hide(self, password: str) -> str:
        return self._redactor.hide(password)

    def asks_for_secret(self, prompt: str) -> bool:
        return any(_secrecy(word) >= Secrecy.PIN for word in prompt[:300].split())

    def is_in_modal(self, node: int) -> bool:
        return bool(self.modal) and self.modal in self.tree.ancestors(node)

    def shown(self, text: str) -> str:
        if (shown := self._shown.get(text)) is None:
            shown = self._shown[text] = self._redactor.text(text)
            self._has_hidden |= shown != text
        return shown

    def _prime(self, texts: Iterable[str]) -> bool:
        """Whether none holds a secret. That is nearly always so, and one look at all that is new can show it."""
        if len(self._shown) > _MAX_REMEMBERED_TEXTS:
            self._shown = {}
        new = set(texts).difference(self._shown)
        if new and self._redactor.text(joined := "\n".join(new)) != joined:
            self._has_hidden = True
        else:
            self._shown.update(zip(new, new, strict=True))
        return not self._has_hidden

    def _follow_focus(self, focus: int) -> list[Control]:
        focus = focus if focus in self.tree.nodes else -1
        moved, self.focus = {self.focus} ^ {focus}, focus
        return [control for node in moved if (control := self.controls.by_node.get(node))]

    def _write_page(self, change: Change, *, everything: bool) -> Iterable[Control]:
        """All but the controls. It gives those that have come into a modal dialog, or out of one."""
        tree, by_node = self.tree, self.controls.by_node
        lines = tree.lines(tree.root)
        all_texts, marks = [*map(itemgetter(0), lines)], [*map(itemgetter(1), lines)]
        texts = [*filter(None, all_texts)]
        # Most changes leave every control on its line.
        if (layout := (marks, [*map(bool, all_texts)], self.controls.revision)) != self._layout or change.is_structural:
            self._layout, (self._order, self._landmarks) = layout, self._in_order(lines)
        landmarks = [tree.nodes[mark] for mark in self._landmarks]
        is_plain = self._prime(texts)
        dialogs = [node for node in landmarks if node.role in DIALOGS]
        values: dict[str, Value] = {
            "screen.text": "\n".join(texts if is_plain else map(self.shown, texts)),
            "screen.order": self._order,
            **self._list("screen.headings", "", [n for n in landmarks if n.role == "heading"]),
            **self._list("screen.alerts", ".text", [n for n in landmarks if n.role in ALERTS]),
            **self._list("screen.dialogs", ".text", dialogs, self.dialog),
        }
        if self.dialog is not None:
            values[f"screen.dialogs[{len(dialogs)}].browser"] = True
        if not by_node:
            values["screen.controls"] = {}
        self._write_tables([node for node in landmarks if node.role in TABLES], change, values, everything=everything)
        self._write("page", values)
        self.modal = next((node.id for node in reversed(dialogs) if node.traits & MODAL), 0)
        was, self._in_modal = self._in_modal, {mark for _, marks in tree.lines(self.modal) for mark in marks}
        return [by_node[mark] for mark in was ^ self._in_modal if mark in by_node]

    def _in_order(self, lines: list[Line]) -> tuple[str, list[int]]:
        """The REFs by line, and the landmarks."""
        by_node, has_text = self.controls.by_node, False
        order: list[str] = []
        landmarks: list[int] = []
        refs: list[str] = []
        for text, marks in lines:
            if text and has_text:
                order.append(" ".join(refs))
                refs = []
            has_text = has_text or bool(text)
            for mark in marks:
                if control := by_node.get(mark):
                    refs.append(control.ref)
                if not control or control.role in LANDMARKS:
                    landmarks.append(mark)
        return "\n".join([*order, " ".join(refs)]), landmarks

    def _list(self, key: str, field: str, nodes: list[Node], last: str | None = None) -> dict[str, Value]:
        nodes = [node for node in nodes if self.tree.text(node.id) or node.name or node.role in DIALOGS]
        texts = [self.tree.text(node.id) or node.name for node in nodes] + ([] if last is None else [last])
        values: dict[str, Value] = {f"{key}[{index}]{field}": self.shown(text) for index, text in enumerate(texts)}
        errors = (index for index, node in enumerate(nodes) if node.role in ALERTS and node.traits & INVALID)
        return values | {f"{key}[{index}].error": True for index in errors} or {key: []}

    def _write_tables(self, found: list[Node], change: Change, values: dict[str, Value], *, everything: bool) -> None:
        was, was_ids, was_rows = self._tables, [*self._tables], self._rows
        self._tables, self._rows = {}, []
        for index, table in enumerate(found):
            is_same = index < len(was_ids) and was_ids[index] == table.id and not everything
            old_headers, old_rows = was_rows[index] if is_same else ([], [])
            headers, rows = old_headers, old_rows
            has_same_rows = is_same and not (change.is_structural and table.id in change.dirty)
            self._tables[table.id] = was[table.id] if has_same_rows else tables.rows_of(self.tree, table.id)
            if not is_same or table.id in change.dirty:
                headers, rows = tables.split_headers(self.tree, self._tables[table.id])
                kept = old_rows if headers == old_headers else []
                places = {*compress(count(), map(change.dirty.__contains__, rows)), *range(len(kept), len(rows))}
                places.update(compress(count(), map(ne, rows, kept)))
                self._write_rows(index, headers, [(place, rows[place]) for place in sorted(places)])
            self._rows.append((headers, rows))
            if table.name:
                values[f"screen.tables[{index}].name"] = self.shown(table.name)
            if not rows:
                values[f"screen.tables[{index}].rows"] = []
        for index, (_, old_rows) in enumerate(was_rows):
            for place in range(len(self._rows[index][1]) if index < len(found) else 0, len(old_rows)):
                self._write((index, place), {})
        if not found:
            values["screen.tables"] = []

    def _write_rows(self, table: int, headers: list[str], rows: list[tuple[int, int]]) -> None:
        tree = self.tree
        cells = [[tree.text(cell) for cell in tables.cells_of(tree, row)] for _, row in rows]
        is_plain = self._prime([text for texts in cells for text in texts]) and bool(headers)
        steps = [keys.child("", self.shown(header)) for header in headers]
        secret = {column for column, header in enumerate(headers) if _secrecy(header)}
        for (place, _), texts in zip(rows, cells, strict=True):
            key = f"screen.tables[{table}].rows[{place}]"
            shown = texts if is_plain and not secret else [*map(self.shown, texts)]
            for column in secret and secret.intersection(range(len(texts))):
                shown[column] = self._if_secret(texts[column], headers[column])
            if not headers and len(texts) == 2 and _secrecy(texts[0]):
                shown[1] = self._if_secret(texts[1], texts[0])
            for column in range(len(steps), len(texts)):
                steps.append(f'["column {column + 1}"]' if headers else f"[{column}]")
            values: dict[str, Value] = {key + step: text for step, text in zip(steps, shown, strict=False)}
            self._write((table, place), values or {key: {} if headers else []})

    def _if_secret(self, text: str, name: str) -> str:
        """A cell under `Password` may as well say `Reset`, and that word must not vanish from the whole screen."""
        is_word = text.replace(" ", "").isalpha() or not any(map(str.isalnum, text))
        is_secret = not is_word and is_hidden(text, _secrecy(name))
        return self._redactor.hide(text, f"screen {name}") if is_secret else self.shown(text)

    def _write_controls(self, controls: set[Control]) -> None:
        live = {control for control in controls if self.controls.by_node.get(control.node) is control}
        for control in controls - live:
            self._write(control.ref, {})
        self._prime([text for control in live for text in (control.name, control.within or "")])
        for control in live:
            node, key = self.tree.nodes[control.node], f"screen.controls.{control.ref}."
            values: dict[str, Value] = {f"{key}role": control.role, f"{key}name": self.shown(control.name)}
            if control.within:
                values[f"{key}within"] = self.shown(control.within)
            if node.details:
                values.update(self._details(key, node))
            if node.traits & DISABLED:
                values[f"{key}disabled"] = True
            if node.traits & INVALID:
                values[f"{key}invalid"] = True
            if node.id == self.focus:
                values[f"{key}focused"] = True
            if node.id in self._in_modal:
                values[f"{key}dialog"] = True
            self._write(control.ref, values)

    def _details(self, key: str, node: Node) -> dict[str, Value]:
        assert node.details
        values: dict[str, Value] = {}
        for name, value in structs.asdict(node.details).items():
            if value is None or name == "frame":
                continue
            if name == "value" and value != "" and self.holds_secret(node, value):
                values[key + name] = self._redactor.hide(value, "" if node.traits & SECRET else f"screen {node.name}")
            elif type(value) is list:
                items = value[:MAX_OPTIONS]
                values |= {f"{key}{name}[{n}]": self.shown(item) for n, item in enumerate(items)}
                if not items:
                    values[key + name] = []
            else:
                values[key + name] = self.shown(value[:MAX_VALUE_LENGTH]) if type(value) is str else value
        return values

    def holds_secret(self, node: Node, value: Value) -> bool:
        return bool(node.traits & SECRET) or (node.role == "textbox" and is_hidden(value, _secrecy(node.name)))

    def _ruled(self, key: str, value: Value) -> Value:
        """What a signature hides in a cell or a field is hidden in the screen's text too."""
        if not self._redactor.rules.of(key):
            return value
        return (
            REDACTED
            if key in ("screen.text", "screen.order")
            else self._redactor.hide(value, "screen", is_certain=True)
        )

    def _write(self, part: Hashable, values: dict[str, Value]) -> None:
        if self._redactor.rules:
            values = {key: self._ruled(key, value) for key, value in values.items()}
        if old := self._parts.pop(part, None):
            for key in old.keys() - values.keys():
                self._removed.add(key)
                self._values.pop(key, None)
        if values:
            self._parts[part] = values
            self._values.update(values)


def _secrecy(label: str) -> Secrecy:
    return secrecy_of(label) if len(label) < 60 else Secrecy.NONE
