"""API keys: the owner's, in a private file, and the limited ones, stored hashed."""

import hashlib
import json
import os
import secrets
import sqlite3
import time
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from nsp_server import system
from nsp_server.model.errors import SetupError

_COLUMNS = "id, name, scopes, apps, created_at, expires_at, revoked_at"


class Scope(StrEnum):
    READ = "read"
    WRITE = "write"
    IRREVERSIBLE = "irreversible"
    INVOKE = "invoke"


class Key(Struct, frozen=True):
    id: str
    name: str
    scopes: tuple[Scope, ...]
    # App ids or identities. With none, the key reaches every app.
    apps: tuple[str, ...] = ()
    created_at: float = 0.0
    expires_at: float | None = None
    revoked_at: float | None = None

    @property
    def status(self) -> str:
        if self.revoked_at is not None:
            return "revoked"
        return "expired" if self.expires_at is not None and self.expires_at <= time.time() else "active"

    def may_see(self, app_id: str, identity: str) -> bool:
        """Names and pids are not accepted here: a page chooses its own title, and pids are reused."""
        return not self.apps or app_id in self.apps or identity in self.apps


OWNER = Key("owner", "owner", tuple(Scope))


def new_secret() -> str:
    return f"sk_nsp_{secrets.token_hex(24)}"


def digest(secret: str) -> bytes:
    """The secrets are random and long, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def owner_secret(path: Path) -> str:
    if given := os.environ.get("NSP_API_KEY", "").strip():
        return given
    try:
        if not path.exists():
            with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                system.make_private(path)
                file.write(new_secret() + "\n")
        stored = path.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeError) as error:
        raise SetupError(f"{path} cannot be used: {error}. Delete it, and a new key will be made.") from error
    if not stored:
        raise SetupError(f"{path} is empty. Delete it, and a new key will be made.")
    return stored


class KeyStore:
    """Asked at every use, so that a revocation by another process holds at once."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def create(
        self, name: str, scopes: Iterable[Scope], apps: Iterable[str] = (), expires_at: float | None = None
    ) -> tuple[Key, str]:
        """The key, and its secret, which cannot be had again."""
        key = Key(secrets.token_hex(4), name, tuple(scopes), tuple(apps), time.time(), expires_at)
        secret = new_secret()
        row = (key.id, name, json.dumps(key.scopes), json.dumps(key.apps), key.created_at, expires_at, None)
        self._database.execute(
            f"INSERT INTO keys ({_COLUMNS}, digest) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*row, digest(secret))
        )
        return key, secret

    def all(self) -> list[Key]:
        return self._select("ORDER BY created_at")

    def by_id(self, key_id: str) -> Key | None:
        return next(iter(self._select("WHERE id = ?", key_id)), None)

    def by_secret(self, secret: str) -> Key | None:
        return next(iter(self._select("WHERE digest = ?", digest(secret))), None)

    def revoke(self, key_id: str) -> None:
        self._database.execute("UPDATE keys SET revoked_at = ifnull(revoked_at, ?) WHERE id = ?", (time.time(), key_id))

    def _select(self, clause: str, *values: object) -> list[Key]:
        return [
            Key(key_id, name, tuple(map(Scope, json.loads(scopes))), tuple(json.loads(apps)), *times)
            for key_id, name, scopes, apps, *times in self._database.execute(
                f"SELECT {_COLUMNS} FROM keys {clause}", values
            )
        ]
