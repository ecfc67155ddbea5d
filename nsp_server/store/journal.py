"""The record of actions, on which idempotency keys rest."""

import asyncio
import heapq
import itertools
import logging
import sqlite3
import time
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from nsp_server import system
from nsp_server.model.errors import Code, NspError
from nsp_server.model.requests import JournalRequest
from nsp_server.model.results import ActionResult, JournalEntry, JournalPage, StoredEntry

PAGE_BYTES = 1_000_000
PRUNE_BATCH = 200

# An entry's id is the microsecond at which it began, or the next one free. A page token is an id, and a running count
# would tell a key that is limited to one app how much was done in the others.
_INSERT = "INSERT INTO journal VALUES (max(?, (SELECT ifnull(max(id), 0) + 1 FROM journal)), ?, ?, ?, ?, ?)"

_log = logging.getLogger(__name__)
_ENTRIES = msgspec.msgpack.Decoder(JournalEntry)


class Idempotency(Struct, frozen=True):
    """Digests of an idempotency key, and of the request that came with it."""

    key: bytes
    fingerprint: bytes


def _unavailable(error: Exception) -> NspError:
    return NspError(
        Code.JOURNAL_UNAVAILABLE,
        f"The action was not run, because the journal cannot be written ({error}). "
        "Free some space on the disk that holds NSP_HOME, and close any other program that writes to nsp.db.",
    )


def _sync(path: Path) -> None:
    with path.open("r+b") as file:
        system.sync(file.fileno())


class Journal:
    def __init__(self, database: sqlite3.Connection, retention_days: float) -> None:
        self._database = database
        self._retention_s = retention_days * 86_400
        self._open: set[int] = set()
        self._log_file = Path(f"{database.execute('PRAGMA database_list').fetchone()[2]}-wal")

    def begin(self, entry: JournalEntry, identity: str, idempotency: Idempotency | None) -> int:
        """Stores the intent. If that cannot be done, the action must not be dispatched."""
        key, fingerprint = (idempotency.key, idempotency.fingerprint) if idempotency else (None, None)
        row = (int(entry.started_at * 1e6), entry.app_id, identity, key, fingerprint, msgspec.msgpack.encode(entry))
        try:
            number = self._database.execute(_INSERT, row).lastrowid or 0
        except sqlite3.IntegrityError:
            raise NspError(
                Code.EXECUTION_TIMEOUT,
                "The action was not run again, because another daemon has just taken this `idempotency_key`. "
                "Send it once more to get that outcome.",
            ) from None
        except sqlite3.Error as error:
            raise _unavailable(error) from error
        self._open.add(number)
        return number

    async def sync(self) -> None:
        """Makes what has been written outlast a power cut, while other clients are served.

        A commit is in the write-ahead log, or else a checkpoint has synced it already. SQLite keeps no lock on the log,
        so closing it here frees none.
        """
        try:
            await asyncio.to_thread(_sync, self._log_file)
        except OSError as error:
            raise _unavailable(error) from error

    def finish(self, row: int, entry: JournalEntry) -> None:
        self._open.discard(row)
        self._try("UPDATE journal SET entry = ? WHERE id = ?", msgspec.msgpack.encode(entry), row)

    def withdraw(self, row: int) -> None:
        """For an intent that the app refused before anything ran."""
        self._open.discard(row)
        self._try("DELETE FROM journal WHERE id = ?", row)

    async def prune(self) -> None:
        """In small steps, since a daemon that was long stopped may have very many entries to erase."""
        statement = "DELETE FROM journal WHERE id IN (SELECT id FROM journal WHERE id < ? LIMIT ?)"
        while self._try(statement, (time.time() - self._retention_s) * 1e6, PRUNE_BATCH) == PRUNE_BATCH:
            await asyncio.sleep(0.001)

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

    def find(self, action_id: str) -> tuple[StoredEntry, str] | None:
        """An entry and its app's identity. An action's id holds its time, which is close to its row's."""
        try:
            made_at = (uuid.UUID(action_id).int >> 80) * 1000
        except ValueError:
            return None
        query = "SELECT entry, identity FROM journal WHERE id BETWEEN ? AND ? AND instr(entry, ?) ORDER BY id DESC"
        rows = self._database.execute(query, (made_at - 60_000_000, made_at + 1_000_000, action_id.encode())).fetchall()
        found = ((msgspec.msgpack.decode(entry, type=StoredEntry), identity) for entry, identity in rows)
        return next((each for each in found if each[0].result.action_id == action_id), None)

    def page(self, request: JournalRequest, apps: Sequence[str]) -> JournalPage:
        """`apps` are the ids and identities that the caller is limited to, if any."""
        entries: list[JournalEntry] = []
        running: list[str] = []
        room = PAGE_BYTES
        for row in self._rows(request, apps):
            (entry,) = self._database.execute("SELECT entry FROM journal WHERE id = ?", (row,)).fetchone()
            room -= len(entry)
            if len(entries) == request.page_size or (entries and room < 0):
                return JournalPage(entries, str(row), running)
            entries.append(_ENTRIES.decode(entry))
            if row in self._open:
                running.append(entries[-1].result.action_id)
        return JournalPage(entries, None, running)

    def _rows(self, request: JournalRequest, apps: Sequence[str]) -> Iterator[int]:
        """Newest first. Each query follows an index, so that other apps' entries cost nothing."""
        if not request.app_id:
            choices = [(f"{column} = ?", app) for app in apps for column in ("app_id", "identity")] or [("?", "1")]
        else:
            found = self._database.execute("SELECT identity FROM journal WHERE app_id = ?", (request.app_id,))
            may_see = not apps or not {request.app_id, *(found.fetchone() or ())}.isdisjoint(apps)
            found.close()
            choices = [("app_id = ?", request.app_id)] if may_see else []
        query = "SELECT id FROM journal WHERE {} AND id <= ? ORDER BY id DESC LIMIT ?"
        limits = (int(request.page_token or 2**62), request.page_size + 1)
        lists = [self._database.execute(query.format(clause), (app, *limits)).fetchall() for clause, app in choices]
        return (row for (row,), _ in itertools.groupby(heapq.merge(*lists, reverse=True)))

    def _try(self, statement: str, *values: object) -> int:
        """An entry that cannot be completed stays `unknown`, which is safe."""
        try:
            return self._database.execute(statement, values).rowcount
        except sqlite3.Error as error:
            _log.error("journal not written", extra={"fault": str(error)})
            return 0
