"""App ids."""

import hashlib
import itertools
import re
from collections.abc import Iterable

from nsp_server.model.apps import Candidate
from nsp_server.store.identities import Identities


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _first_free(stem: str, taken: set[str]) -> str:
    numbered = (f"{stem}-{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([stem], numbered) if name not in taken)


def identity_id(app: Candidate) -> str:
    """The id of an app's first running copy. Further copies add `-2`, `-3` and so on."""
    return f"{app.runtime}-{_digest(app.identity)[:12]}"


def first_id(app: Candidate, name: str, taken: set[str]) -> str:
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "app"
    return _first_free(f"{slug}-{app.runtime_name}-{app.pid}", taken)


class StableIds:
    """A copy keeps its id while it runs, across daemon restarts too, so that an id never slides to its twin."""

    def __init__(self, store: Identities) -> None:
        self._store = store
        self._holders = store.claims()

    def assign(self, new: Iterable[Candidate], taken: set[str]) -> dict[str, str]:
        """Ids for newly seen copies, by instance."""
        held = {holder: app_id for app_id, holder in self._holders.items() if app_id not in taken}
        apps = sorted(new, key=lambda app: app.process.started)
        ids = {app.instance: held[holder] for app in apps if (holder := _digest(app.instance)) in held}
        taken = taken | set(ids.values())
        for app in apps:
            if app.instance not in ids:
                ids[app.instance] = _first_free(identity_id(app), taken)
                taken.add(ids[app.instance])
        return ids

    def remember(self, app: Candidate, app_id: str) -> None:
        if self._holders.get(app_id) != (holder := _digest(app.instance)):
            self._holders[app_id] = holder
            self._store.claim(app_id, holder)
