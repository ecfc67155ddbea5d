"""NSP_HOME: the folder where the daemon keeps its files, and where local clients find it."""

import ipaddress
import json
import os
from pathlib import Path
from typing import Any


class Home:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or Path(os.environ.get("NSP_HOME") or _default()).expanduser()
        self.config = self.path / "config.toml"
        self.signatures = self.path / "signatures"
        self.database = self.path / "nsp.db"
        self.owner_key = self.path / "owner.key"
        # The running daemon's `pid`, `target` and `base_url`.
        self.announcement = self.path / "daemon.json"
        # Where the running daemon takes short commands from `nsp`.
        self.command_socket = self.path / "commands.sock"
        self.grants = self.path / "grants"

    def announced(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.announcement.read_bytes()))
        except (OSError, ValueError):
            return {}

    def stored_key(self) -> str | None:
        try:
            return self.owner_key.read_text(encoding="utf-8-sig").strip()
        except OSError:
            return None


def _default() -> str:
    from platformdirs import user_data_dir

    return user_data_dir("nsp", appauthor=False)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
