"""Checks the marks that an agent sends. They name keys, and a name can be a secret."""

from collections.abc import Iterable, Mapping

from msgspec import structs

from nsp_server.engine.labels import Labels
from nsp_server.model import keys
from nsp_server.model.capture import Capture, Mark, Marked
from nsp_server.model.marks import NO_MARK
from nsp_server.model.secrets import REDACTED
from nsp_server.model.values import Value
from nsp_server.signatures.model import Signature

_UNREAD = Mark(kind="unread")
_MAP = Mark(kind="map")


class Marking:
    def __init__(self, labels: Labels | None = None) -> None:
        self._labels = labels or Labels()
        # The keys that have a mark because of what their redaction hides.
        self._hidden: set[str] = set()
        # The agent's keys whose marks came with their values, and go with them.
        self._typed: set[str] = set()

    def admit(
        self, capture: Capture, values: Mapping[str, Value], held: Mapping[str, Mark], signature: Signature | None
    ) -> dict[str, Mark]:
        """The marks that change. `values` are the capture's, as clients see them."""
        marks = dict.fromkeys(held, NO_MARK) if capture.full else {}
        if capture.full:
            self._hidden.clear()
            marks |= dict.fromkeys(_groups_of(signature) if signature else (), _MAP)
        elif self._hidden:
            stale = self._hidden.intersection((*capture.values, *capture.removed))
            marks = dict.fromkeys(stale, NO_MARK)
            self._hidden -= stale
        hidden = _hidden_flags(capture, values)
        self._hidden.update(hidden)
        return marks | self.checked((self._retyped(capture), *capture.marks)) | hidden

    def _retyped(self, capture: Capture) -> Marked:
        """The typed leaves that have changed or gone."""
        if capture.full:
            self._typed.clear()
        stale = self._typed.intersection((*capture.values, *capture.removed)) if self._typed else set()
        self._typed -= stale
        self._typed.update(key for group in capture.marks if group.goes_with_value for key in group.keys)
        return Marked([*stale])

    def admit_fetched(self, capture: Capture, values: Mapping[str, Value]) -> dict[str, Mark]:
        return self.checked(capture.marks) | _hidden_flags(capture, values)

    def checked(self, groups: Iterable[Marked], root: str = "") -> dict[str, Mark]:
        """`root` is one that only an expression has."""
        marks: dict[str, Mark] = {}
        for group in groups:
            by_parent: dict[str, Mark] = {}
            for key in group.keys:
                if key.startswith(root) and (label := self._labels.of(key.replace(root, "result", bool(root)))):
                    name = label.place.name
                    mark = by_parent.get(name) or by_parent.setdefault(name, self._safe(group.mark, name, root))
                    marks[self._labels.renamed(key) if label.needs_renaming else key] = mark
        return marks

    def _safe(self, mark: Mark, parent: str, root: str) -> Mark:
        if mark.same is not None:
            if (home := self._labels.of(mark.same.replace(root, "result", bool(root)))) is None:
                return _UNREAD
            return Mark(same=self._labels.renamed(mark.same) if home.needs_renaming else mark.same)
        names = mark.names and tuple(self._labels.safe(name, parent) for name in mark.names)
        unread = tuple(self._labels.safe(name, parent) for name in mark.unread)
        if (names, unread) == (mark.names, mark.unread):
            return mark
        return structs.replace(mark, names=names, unread=(*unread, "*"))


def _groups_of(signature: Signature) -> set[str]:
    """The keys above its bindings. The signature made them up, so what it does not bind there is absent."""
    paths = (keys.split(binding.key) for binding in signature.bindings)
    return {keys.join(path[:i]) for path in paths for i in range(1, len(path)) if isinstance(path[i], str)}


def _hidden_flags(capture: Capture, values: Mapping[str, Value]) -> dict[str, Mark]:
    """A redacted value counts as set. A rule can also hide false, zero or empty text, and true must look the same."""
    raw = capture.values
    hidden = (key for key, value in values.items() if value == REDACTED and key in raw)
    return {key: _UNREAD for key in hidden if not raw[key] or raw[key] is True or raw[key] != raw[key]}
