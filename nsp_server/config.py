"""The daemon's settings, and `config.toml`, which holds them."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta, Struct

from nsp_server.model.capture import WalkLimits
from nsp_server.model.errors import SetupError

_Port: TypeAlias = Annotated[int, Meta(ge=0, le=65535)]
_Positive: TypeAlias = Annotated[int, Meta(gt=0)]


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Limits(_Table, frozen=True):
    rate_limit: bool = True
    verifies_per_second: _Positive = 100
    actions_per_second: _Positive = 10
    # Verifies and actions that are under way.
    waiters: _Positive = 1000
    watchers: _Positive = 1000
    # On each of the two ports.
    connections: _Positive = 2000


class Tls(_Table, frozen=True):
    certificate: str
    private_key: str
    # If given, every client must show a certificate that this authority signed.
    client_ca: str | None = None


class Config(_Table, frozen=True):
    host: str = "127.0.0.1"
    port: _Port = 7842
    grpc_port: _Port = 7843
    # Names, besides loopback's, by which clients reach the gateway.
    allowed_hosts: tuple[str, ...] = ()
    tls: Tls | None = None
    cache_ms: Annotated[int, Meta(ge=0)] = 250
    capture_timeout_ms: _Positive = 10_000
    builtin_signatures: bool = True
    journal_days: Annotated[float, Meta(gt=0)] = 30
    log_format: Literal["text", "json"] = "text"
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    limits: Limits = Limits()
    walk: WalkLimits = WalkLimits()


def load_config(path: Path) -> Config:
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Config)
    except FileNotFoundError:
        return Config()
    except UnicodeDecodeError as error:
        raise SetupError(f"{path} is not UTF-8 ({error.reason}). Save it as UTF-8.") from error
    except (OSError, tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise SetupError(f"{path}: {error}. docs/operations.md lists the settings.") from error


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
