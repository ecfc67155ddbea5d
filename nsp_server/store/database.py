"""Opens the database, and brings an older one up to date."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from nsp_server import system
from nsp_server.model.errors import SetupError

APPLICATION_ID = 0x4E535031

# The format version is the number of these that have run. Never edit one that was released; add another.
MIGRATIONS = (
    """
    CREATE TABLE keys (
        id TEXT PRIMARY KEY, digest BLOB NOT NULL UNIQUE, name TEXT NOT NULL, scopes TEXT NOT NULL, apps TEXT NOT NULL,
        created_at REAL NOT NULL, expires_at REAL, revoked_at REAL);
    CREATE TABLE journal (
        id INTEGER PRIMARY KEY, app_id TEXT NOT NULL, identity TEXT NOT NULL,
        idempotency BLOB UNIQUE, fingerprint BLOB, entry BLOB NOT NULL);
    CREATE TABLE app_ids (app_id TEXT PRIMARY KEY, instance TEXT NOT NULL);
    CREATE TABLE schemas (app_id TEXT PRIMARY KEY, record TEXT NOT NULL)
    """,
    """
    CREATE INDEX journal_by_app_id ON journal (app_id);
    CREATE INDEX journal_by_identity ON journal (identity);
    CREATE TABLE refs (reserved INTEGER NOT NULL);
    INSERT INTO refs VALUES (0);
    CREATE TABLE inherited_ids (app_id TEXT PRIMARY KEY, location TEXT NOT NULL DEFAULT '');
    INSERT INTO inherited_ids (app_id)
        SELECT app_id FROM app_ids WHERE app_id GLOB 'jvm-*'
        UNION SELECT value FROM keys, json_each(keys.apps) WHERE value GLOB 'jvm-*'
    """,
)


def open_database(path: Path, migrations: Sequence[str] = MIGRATIONS) -> sqlite3.Connection:
    try:
        if path.exists() and path.stat().st_size:
            _inspect(path, len(migrations))
        else:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            system.make_private(path)
        database = sqlite3.connect(path, isolation_level=None, timeout=2)
        # With a write-ahead log, a commit survives the daemon's death without waiting for the disk.
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        # Only macOS heeds this, where a plain sync leaves the data in the drive's cache.
        database.execute("PRAGMA fullfsync = ON")
        # What retention drops is overwritten, not left in the file's free pages.
        database.execute("PRAGMA secure_delete = ON")
        _migrate(database, migrations)
        # On Windows, SQLite does not hand the database's permissions on to these.
        for beside in filter(Path.exists, (Path(f"{path}-wal"), Path(f"{path}-shm"))):
            system.make_private(beside)
    except (sqlite3.OperationalError, OSError) as error:
        raise SetupError(f"{path} cannot be opened: {error}. Check the folder's permissions and free space.") from error
    except sqlite3.DatabaseError as error:
        raise SetupError(
            f"{path} is damaged ({error}), and was left as it is. Restore a copy, or move it aside to start anew."
        ) from error
    return database


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _inspect(path: Path, newest: int) -> None:
    """Read-only, so that a file that is refused stays untouched."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
        is_empty = database.execute("SELECT 1 FROM sqlite_master").fetchone() is None
        if not is_empty and database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise sqlite3.DatabaseError("it is not NSP's")
        if (version := _version(database)) > newest:
            raise SetupError(f"{path} has format {version}, and this NSP knows formats up to {newest}. Upgrade NSP.")
        if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(" ".join(verdict.split()))


def _migrate(database: sqlite3.Connection, migrations: Sequence[str]) -> None:
    if _version(database) == len(migrations):
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        # Asked again under the lock, since another process may have got here first.
        for script in migrations[_version(database) :]:
            for statement in script.split(";"):
                database.execute(statement)
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {len(migrations)}")
