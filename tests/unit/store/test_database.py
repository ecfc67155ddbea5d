import sqlite3
import stat
from contextlib import closing

import pytest

from nsp_server.access.keys import KeyStore, Scope
from nsp_server.model.errors import SetupError
from nsp_server.store.database import MIGRATIONS, open_database

NEXT = (*MIGRATIONS, "ALTER TABLE keys ADD COLUMN note TEXT; UPDATE keys SET note = 'kept'")


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "home" / "nsp.db"
    with closing(open_database(path)) as database:
        KeyStore(database).create("agent", [Scope.READ])
    return path


def ask(path, query):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


def assert_refused_untouched(path, words):
    before = path.read_bytes()
    with pytest.raises(SetupError, match=words):
        open_database(path)
    assert path.read_bytes() == before


def test_a_new_database_is_private_and_has_its_format_version(path):
    with closing(open_database(path)) as database:
        KeyStore(database).create("other", [Scope.READ])
        assert {stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()} == {0o600}
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
    assert ask(path, "PRAGMA user_version") == [(len(MIGRATIONS),)]


def test_an_older_database_is_migrated_once_and_keeps_its_data(path):
    for _ in range(2):
        open_database(path, NEXT).close()
    assert ask(path, "SELECT name, note FROM keys") == [("agent", "kept")]
    assert ask(path, "PRAGMA user_version") == [(len(NEXT),)]


def test_a_migration_that_fails_changes_nothing(path):
    with pytest.raises(SetupError):
        open_database(path, (*MIGRATIONS, "DELETE FROM keys; SELECT * FROM nowhere"))
    assert ask(path, "SELECT name FROM keys") == [("agent",)]
    assert ask(path, "PRAGMA user_version") == [(len(MIGRATIONS),)]


def test_a_newer_database_is_refused_untouched(path):
    open_database(path, NEXT).close()
    assert_refused_untouched(path, "Upgrade NSP")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database, but somebody's notes",
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xff" * 4096 + data[8192:],
    ],
    ids=["other contents", "cut short", "a page overwritten"],
)
def test_a_damaged_database_is_refused_untouched(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    assert_refused_untouched(path, "is damaged .* left as it is")


@pytest.mark.parametrize("version", [0, 1, 99])
def test_another_programs_database_is_refused_untouched(tmp_path, version):
    path = tmp_path / "nsp.db"
    ask(path, "CREATE TABLE recipes (name)")
    ask(path, f"PRAGMA user_version = {version}")
    assert_refused_untouched(path, "not NSP's")


def test_a_folder_in_its_place_is_named(tmp_path):
    (tmp_path / "nsp.db").mkdir()
    with pytest.raises(SetupError, match="cannot be opened"):
        open_database(tmp_path / "nsp.db")
