"""`nsp setup` and `nsp skill`: what an agent's client needs to be told."""

import json
import os
import shlex
import shutil
import sys
from enum import StrEnum
from importlib.metadata import distribution
from pathlib import Path
from typing import Annotated, Any

import typer
from platformdirs import user_config_path

from nsp_client.testing.processes import NSP
from nsp_server.cli.output import echo

# Clients start a server with hardly any environment. A key is never copied into their files.
PASSED_ON = (
    *("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"),
    *("XDG_DATA_HOME", "NSP_HOME", "NSP_BROWSER", "NSP_BROWSER_FLAGS"),
)
# Codex's defaults, 10 s and 60 s, are too short for a first start by uvx, and for a question to the user.
CODEX_TIMEOUTS = {"startup_timeout_sec": 120, "tool_timeout_sec": 300}


class Client(StrEnum):
    CLAUDE_CODE = "claude-code"
    CLAUDE_DESKTOP = "claude-desktop"
    CODEX = "codex"
    CURSOR = "cursor"
    GEMINI = "gemini"
    VSCODE = "vscode"
    OTHER = "other"


def setup(
    client: Annotated[Client, typer.Argument(help="`other` gets the form that most clients take.")] = Client.OTHER,
    options: Annotated[
        list[str] | None, typer.Argument(metavar="[-- OPTION...]", help="For `nsp mcp`, such as --headless.")
    ] = None,
) -> None:
    """Print the configuration that makes an MCP client start this NSP, with its full path and your display."""
    command, *arguments = _own_command()
    arguments += ["mcp", *(options or [])]
    environment = {name: os.environ[name] for name in PASSED_ON if os.environ.get(name)}
    if "NSP_HOME" in environment:
        environment["NSP_HOME"] = str(Path(environment["NSP_HOME"]).expanduser().absolute())
    advice, text = _configuration(client, {"command": command, "args": arguments, "env": environment})
    echo(advice, err=True)
    echo(text)
    if client in (Client.CLAUDE_DESKTOP, Client.CODEX):
        who = "Claude Desktop" if client == Client.CLAUDE_DESKTOP else "`codex exec`"
        echo(f"{who} cannot ask for your consent. Give it with `nsp allow APP`, or in `nsp ui`.", err=True)


def _configuration(client: Client, server: dict[str, Any]) -> tuple[str, str]:
    match client:
        case Client.CLAUDE_CODE:
            entry = json.dumps({"type": "stdio", **server})
            return "Run this:", shlex.join(["claude", "mcp", "add-json", "--scope", "user", "nsp", entry])
        case Client.VSCODE:
            return "Run this:", shlex.join(["code", "--add-mcp", json.dumps({"name": "nsp", **server})])
        case Client.CODEX:
            settings = {"command": server["command"], "args": server["args"], **CODEX_TIMEOUTS}
            lines = ["[mcp_servers.nsp]", *_toml(settings), "", "[mcp_servers.nsp.env]", *_toml(server["env"])]
            return f"Add this to {Path(os.environ.get('CODEX_HOME', '~/.codex'), 'config.toml')}:", "\n".join(lines)
    places = {
        Client.CLAUDE_DESKTOP: user_config_path("Claude", appauthor=False, roaming=True) / "claude_desktop_config.json",
        Client.CURSOR: "~/.cursor/mcp.json",
        Client.GEMINI: "~/.gemini/settings.json",
        Client.OTHER: f"your client's configuration (or name one of {', '.join(Client)})",
    }
    return f"Merge this into {places[client]}:", json.dumps({"mcpServers": {"nsp": server}}, indent=2)


def _toml(settings: dict[str, Any]) -> list[str]:
    """JSON's strings, numbers and lists are TOML's too."""
    return [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in settings.items()]


def _own_command() -> list[str]:
    """This Python; unless uvx runs us from its cache, which may be emptied at any time."""
    origin = json.loads(distribution("nsp").read_text("direct_url.json") or "{}")
    uv = os.environ.get("UV") or shutil.which("uv")
    if not (uv and origin and Path(sys.prefix).resolve().parent.name.startswith("archive-v")):
        return list(NSP)
    source = origin["url"]
    if vcs := origin.get("vcs_info"):
        source = f"{vcs['vcs']}+{source}@{vcs['commit_id']}"
    return [uv, "tool", "run", "--from", source, "nsp"]


def skill() -> None:
    """Print a SKILL.md that teaches an agent with a shell to use this command."""
    echo(Path(__file__).with_name("SKILL.md").read_text(encoding="utf-8").rstrip())
