"""`nsp keys`. It works on NSP_HOME directly, so no key can be used to make another."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import Annotated, Any

import typer
from msgspec import structs

from nsp_client.home import Home
from nsp_server.access.keys import OWNER, Key, KeyStore, Scope
from nsp_server.cli.output import Json, print_json, print_table, safe, usage_error
from nsp_server.model.errors import SetupError
from nsp_server.store.database import open_database

commands = typer.Typer(no_args_is_help=True, help="Make, list and revoke limited keys.")

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


@contextmanager
def _store() -> Iterator[KeyStore]:
    with closing(open_database(Home().database)) as database:
        try:
            yield KeyStore(database)
        except sqlite3.Error as error:
            raise SetupError(f"The keys were not changed: {error}. Check the free space in NSP_HOME.") from error


def _described(key: Key) -> dict[str, Any]:
    fields = structs.asdict(key)
    moments = {
        name: value and datetime.fromtimestamp(int(value), UTC)
        for name, value in fields.items()
        if name.endswith("_at")
    }
    return fields | moments | {"status": key.status}


def _expiry(duration: str) -> float:
    if not (found := re.fullmatch(r"([1-9][0-9]{0,4})([smhd])", duration)):
        raise usage_error(f"--expires takes a whole number and a unit, such as 90s, 15m, 12h or 30d, not `{duration}`.")
    return time.time() + int(found[1]) * _UNITS[found[2]]


@commands.command()
def create(
    name: Annotated[str, typer.Argument(help="What the journal will call it.")],
    scope: Annotated[
        list[str] | None, typer.Option(help="read, write, irreversible or invoke. Repeatable. Every key may read.")
    ] = None,
    app: Annotated[
        list[str] | None,
        typer.Option(
            help="Limit it to this app: its lasting id, or its origin, entry script, main class or binary. Repeatable."
        ),
    ] = None,
    expires: Annotated[str | None, typer.Option(metavar="DURATION", help="Such as 15m, 12h or 30d.")] = None,
    as_json: Json = False,
) -> None:
    """Make a key and print it. It is stored hashed, and cannot be shown again."""
    asked = {Scope.READ, *(word.strip() for words in scope or () for word in words.split(","))}
    if unknown := asked - set(Scope):
        raise usage_error(f"There is no scope `{min(unknown)}`. Choose from {', '.join(Scope)}.")
    for limit in app or ():
        if not limit or re.fullmatch(r"\d+|.*-(chrome|electron|node|java|dotnet|native)-\d{1,7}(-\d+)?", limit):
            raise usage_error(
                f"`{limit}` names a process, and pids are reused. `nsp attach APP` prints the lasting id."
            )
        if "/" not in limit and re.search(r"\s|\.([cm]?js|ts|jar|dll)$", limit):
            raise usage_error(f"`{limit}` is a name, which an app can choose. Use its identity: `nsp apps --json`.")
    with _store() as store:
        if name == OWNER.name or any(key.name == name and key.status == "active" for key in store.all()):
            raise usage_error(f"A key named `{name}` exists. Revoke it, or choose another name.")
        apps = (limit.rstrip("/") for limit in app or ())
        key, secret = store.create(name, (s for s in Scope if s in asked), apps, _expiry(expires) if expires else None)
    if as_json:
        print_json(_described(key) | {"key": secret})
    else:
        typer.echo(secret)
        typer.echo(f"Key {key.id} may: {', '.join(key.scopes)}. Keep it now; it cannot be shown again.", err=True)


@commands.command("list")
def list_keys(as_json: Json = False) -> None:
    """List the keys, without their secrets."""
    with _store() as store:
        keys = [_described(key) for key in store.all()]
    if as_json:
        print_json(keys)
    else:
        rows = (
            (k["id"], k["name"], ", ".join(k["scopes"]), ", ".join(k["apps"]) or "all", k["expires_at"], k["status"])
            for k in keys
        )
        print_table(("ID", "NAME", "SCOPES", "APPS", "EXPIRES", "STATUS"), rows)


@commands.command()
def revoke(name: Annotated[str, typer.Argument(help="The key's name or id.")], as_json: Json = False) -> None:
    """End a key at once, its open streams included."""
    with _store() as store:
        named = [key for key in store.all() if name in (key.id, key.name)]
        if not named:
            raise usage_error(f"No key has the name or id `{name}`. `nsp keys list` shows them.")
        for key in named:
            store.revoke(key.id)
    if as_json:
        print_json({"revoked": [key.id for key in named]})
    else:
        typer.echo(safe(f"Revoked {named[-1].name}"))
