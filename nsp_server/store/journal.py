"""The record of actions, on which idempotency keys rest."""

import logging
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing

import msgspec
from msgspec import Struct

from nsp_server.model.errors import Code, NspError
from nsp_server.model.requests import JournalRequest
from nsp_server.model.results import ActionResult, JournalEntry, JournalPage

PAGE_BYTES = 1_000_000

# An entry's id is the microsecond at which it began, or the next one free. A page token is an id, and a running count
# would tell a key that is limited to one app how much was done in the others.
_INSERT = "INSERT INTO journal VALUES (max(?, (SELECT ifnull(max(id), 0) + 1 FROM journal)), ?, ?, ?, ?, ?)"

_log = logging.getLogger(__name__)
_ENTRIES = msgspec.msgpack.Decoder(JournalEntry)


class Idempotency(Struct, frozen=True):
    """Digests of an idempotency key, and of the request that came with it."""

    key: bytes
    fingerprint: bytes


class Journal:
    def __init__(self, database: sqlite3.Connection, retention_days: float) -> None:
        self._database = database
        self._retention_s = retention_days * 86_400

    def begin(self, entry: JournalEntry, identity: str, idempotency: Idempotency | None) -> int:
        """Stores the intent. If that cannot be done, the action must not be dispatched."""
        key, fingerprint = (idempotency.key, idempotency.fingerprint) if idempotency else (None, None)
        row = (int(entry.started_at * 1e6), entry.app_id, identity, key, fingerprint, msgspec.msgpack.encode(entry))
        try:
            if idempotency:
                # The promise to run at most once must outlast a power cut too, which takes a sync.
                self._database.execute("PRAGMA synchronous = FULL")
            return self._database.execute(_INSERT, row).lastrowid or 0
        except sqlite3.Error as error:
            raise NspError(
                Code.JOURNAL_UNAVAILABLE,
                f"The action was not run, because the journal cannot be written ({error}). "
                "Free some space on the disk that holds NSP_HOME, and close any other program that writes to nsp.db.",
            ) from error
        finally:
            if idempotency:
                self._database.execute("PRAGMA synchronous = NORMAL")

    def finish(self, row: int, entry: JournalEntry) -> None:
        self._try("UPDATE journal SET entry = ? WHERE id = ?", msgspec.msgpack.encode(entry), row)

    def withdraw(self, row: int) -> None:
        """For an intent that the app refused before anything ran."""
        self._try("DELETE FROM journal WHERE id = ?", row)

    def prune(self) -> None:
        self._try("DELETE FROM journal WHERE id < ?", (time.time() - self._retention_s) * 1e6)

    def recall(self, idempotency: Idempotency) -> ActionResult | None:
        query = "SELECT fingerprint, entry FROM journal WHERE idempotency = ?"
        found = self._database.execute(query, (idempotency.key,)).fetchone()
        if found is None:
            return None
        if found[0] != idempotency.fingerprint:
            raise NspError(
                Code.INVALID_REQUEST, "This `idempotency_key` was used for a different request. Use a new key."
            )
        return _ENTRIES.decode(found[1]).result

    def page(self, request: JournalRequest, may_see: Callable[[str, str], bool]) -> JournalPage:
        # The entry is read only once it is known to be wanted.
        query = """SELECT id, app_id, identity FROM journal
                   WHERE id <= ? AND app_id = ifnull(?, app_id) ORDER BY id DESC"""
        entries: list[JournalEntry] = []
        room = PAGE_BYTES
        with closing(self._database.execute(query, (int(request.page_token or 2**62), request.app_id or None))) as rows:
            for row, app_id, identity in rows:
                if not may_see(app_id, identity):
                    continue
                (entry,) = self._database.execute("SELECT entry FROM journal WHERE id = ?", (row,)).fetchone()
                room -= len(entry)
                if len(entries) == request.page_size or (entries and room < 0):
                    return JournalPage(entries, str(row))
                entries.append(_ENTRIES.decode(entry))
        return JournalPage(entries, None)

    def _try(self, statement: str, *values: object) -> None:
        """An entry that cannot be completed stays `unknown`, which is safe."""
        try:
            self._database.execute(statement, values)
        except sqlite3.Error as error:
            _log.error("journal not written", extra={"fault": str(error)})
