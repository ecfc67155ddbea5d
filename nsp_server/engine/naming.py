"""App ids."""

import hashlib
import itertools
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from nsp_server.engine.schema import stored_shapes
from nsp_server.model.apps import Candidate
from nsp_server.store.identities import Identities

MAX_CODE_BYTES = 20_000_000

# An upgrade from `shop-1.4.jar` to `shop-1.5.jar` leaves it the same app.
_VERSION = re.compile(r"[-_]v?\d+(?:\.\d+)+(?:-SNAPSHOT)?")
_FIRST_FIELD = re.compile(r"[A-Z][\w$]*\.([\w$]+)")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _first_free(stem: str, taken: set[str]) -> str:
    numbered = (f"{stem}-{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([stem], numbered) if name not in taken)


def _place(app: Candidate) -> str:
    return _VERSION.sub("", app.location)


def identity_id(app: Candidate) -> str:
    """The id of an app's first running copy. Further copies add `-2`, `-3` and so on."""
    facts = f"{app.identity} in {_place(app)}" if app.location else app.identity
    return f"{app.runtime}-{_digest(facts)[:12]}"


def family_of(app_id: str) -> str:
    """Without a copy's number."""
    return "-".join(app_id.split("-")[:2])


def first_id(app: Candidate, name: str, taken: set[str]) -> str:
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "app"
    return _first_free(f"{slug}-{app.runtime_name}-{app.pid}", taken)


class StableIds:
    """A copy keeps its id while it runs, across daemon restarts too, so that an id never slides to its twin."""

    def __init__(self, store: Identities) -> None:
        self._store = store
        self._holders = store.claims()
        self._inherited = store.inherited()

    def assign(self, new: Iterable[Candidate], taken: set[str]) -> dict[str, str]:
        """Ids for newly seen copies, by instance."""
        held = {holder: app_id for app_id, holder in self._holders.items() if app_id not in taken}
        apps = sorted(new, key=lambda app: app.process.started)
        ids = {app.instance: held[holder] for app in apps if (holder := _digest(app.instance)) in held}
        taken = taken | set(ids.values())
        for app in apps:
            if app.instance not in ids:
                own = _first_free(identity_id(app), taken)
                ids[app.instance] = self._inherited_id(app, taken) or own
                taken.add(ids[app.instance])
            if self._inherited.get(app_id := ids[app.instance]) == "":
                self._inherited[app_id] = _place(app)
                self._store.inherit(app_id, _place(app))
        return ids

    def remember(self, app: Candidate, app_id: str) -> None:
        if self._holders.get(app_id) != (holder := _digest(app.instance)):
            self._holders[app_id] = holder
            self._store.claim(app_id, holder)

    def _inherited_id(self, app: Candidate, taken: set[str]) -> str | None:
        """A stored id that was made of the identity alone goes to the one program that it was made for."""
        family = identity_id(structs.replace(app, location=""))
        free = [app_id for app_id in sorted(self._inherited) if family_of(app_id) == family and app_id not in taken]
        own = (app_id for app_id in free if self._inherited[app_id] == _place(app))
        unowned = (app_id for app_id in free if not self._inherited[app_id] and self._resembles(app, family))
        return next(itertools.chain(own, unowned), None)

    def _resembles(self, app: Candidate, family: str) -> bool:
        """Whether its code names the fields that were seen under that id."""
        fields = {found[1] for shape in stored_shapes(family, self._store) if (found := _FIRST_FIELD.match(shape))}
        missing, room = {field.encode() for field in fields}, MAX_CODE_BYTES
        with suppress(OSError, zipfile.BadZipFile):
            for code in _files(Path(app.location), app.identity.rpartition(".")[0].replace(".", "/")):
                missing = {field for field in missing if field not in code}
                if (room := room - len(code)) < 0 or not missing:
                    break
        return 2 * len(missing) <= len(fields)


def _files(path: Path, first: str) -> Iterator[bytes]:
    """Those of a folder or an archive, beginning with the ones under `first`."""
    if path.is_dir():
        yield from (file.read_bytes() for file in (path / first).rglob("*.class"))
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            members = (member for member in archive.infolist() if member.file_size < MAX_CODE_BYTES)
            yield from map(archive.read, sorted(members, key=lambda member: first not in member.filename))
    elif path.is_file():
        yield path.read_bytes()
