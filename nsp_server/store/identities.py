"""App ids, schema versions and REFs. A failed write is only logged, so that reads go on when the disk is full."""

import logging
import sqlite3
from collections.abc import Iterator

REFS_PER_RESERVATION = 500

_log = logging.getLogger(__name__)


class Identities:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def claims(self) -> dict[str, str]:
        """The running copy that last held each app id."""
        return dict(self._database.execute("SELECT app_id, instance FROM app_ids"))

    def claim(self, app_id: str, instance: str) -> None:
        self._save("REPLACE INTO app_ids VALUES (?, ?)", app_id, instance)

    def inherited(self) -> dict[str, str]:
        """The JVM ids of format 1, each with the location of its program, or nothing until that is known."""
        return dict(self._database.execute("SELECT app_id, location FROM inherited_ids"))

    def inherit(self, app_id: str, location: str) -> None:
        self._save("REPLACE INTO inherited_ids VALUES (?, ?)", app_id, location)

    def schema(self, app_id: str) -> str | None:
        found = self._database.execute("SELECT record FROM schemas WHERE app_id = ?", (app_id,)).fetchone()
        return None if found is None else str(found[0])

    def save_schema(self, app_id: str, record: str) -> None:
        self._save("REPLACE INTO schemas VALUES (?, ?)", app_id, record)

    def ref_numbers(self) -> Iterator[int]:
        """Numbers that no daemon on this home has given out before."""
        last = 0
        while True:
            try:
                query = "UPDATE refs SET reserved = max(reserved, ?) + ? RETURNING reserved"
                ((last,),) = self._database.execute(query, (last, REFS_PER_RESERVATION)).fetchall()
            except sqlite3.Error as error:
                _log.error("REFs not reserved", extra={"fault": str(error)})
                last += REFS_PER_RESERVATION
            yield from range(last - REFS_PER_RESERVATION + 1, last + 1)

    def _save(self, statement: str, *values: str) -> None:
        try:
            self._database.execute(statement, values)
        except (sqlite3.Error, UnicodeError) as error:
            _log.error("app identity not saved", extra={"fault": str(error)})
