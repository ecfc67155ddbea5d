"""`nsp ui`."""

import html
import http.client
import json
import os
import re
import ssl
import sys
import tempfile
import time
import urllib.error
import urllib.request
import webbrowser
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from nsp_client import BlockingClient, NSPConnectionError, NSPError
from nsp_client.endpoint import Address
from nsp_client.home import Home, is_loopback
from nsp_server.cli.completion import complete_app
from nsp_server.cli.output import Json, print_json, usage_error

DEFAULT_GATEWAY = "http://127.0.0.1:7842"
TIMEOUT_S = 10
# By then its ticket is long dead.
STALE_PAGE_S = 600


def inspector_link(base_url: str, key: str, app_id: str | None = None) -> str:
    """A link that signs in once. It holds a ticket, never the key."""
    request = urllib.request.Request(f"{base_url}/ui/tickets", method="POST", headers={"X-Substrate-Key": key})
    handlers = [urllib.request.ProxyHandler({}), *([_https()] if base_url.startswith("https:") else [])]
    try:
        with urllib.request.build_opener(*handlers).open(request, timeout=TIMEOUT_S) as reply:
            ticket = json.load(reply)["ticket"]
    except urllib.error.HTTPError as error:
        with error:
            is_ours = error.headers.get_content_type() == "application/json"
            refusal = json.load(error) if is_ours else {}
        raise NSPError(
            refusal.get("message", f"{base_url} answered {error}."), refusal.get("code", "internal")
        ) from None
    except http.client.HTTPException as error:
        message = f"{base_url} is no NSP gateway, though it may be the gRPC port. `nsp serve` prints both addresses."
        raise NSPConnectionError(message, "unavailable") from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        message = f"No NSP gateway answers at {base_url} ({error}). Start it with `nsp serve`."
        raise NSPConnectionError(message, "unavailable") from error
    return f"{base_url}/ui/#{urlencode({'ticket': ticket} | ({'app': app_id} if app_id else {}))}"


def _https() -> urllib.request.BaseHandler:
    context = ssl.create_default_context(cafile=os.environ.get("NSP_TLS_CA"))
    if certificate := os.environ.get("NSP_TLS_CERTIFICATE"):
        context.load_cert_chain(certificate, os.environ.get("NSP_TLS_PRIVATE_KEY"))
    return urllib.request.HTTPSHandler(context=context)


def open_in_browser(link: str) -> bool:
    """By way of a private file, since every user of the machine can read a command line."""
    folder = Home().path
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for old in folder.glob("inspector-*.html"):
        if old.stat().st_mtime < time.time() - STALE_PAGE_S:
            old.unlink(missing_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=folder, prefix="inspector-", suffix=".html", delete=False) as page:
        page.write(f'<!doctype html><meta http-equiv="refresh" content="0; url={html.escape(link)}">')
    return webbrowser.open(Path(page.name).resolve().as_uri())


def ui(
    app: Annotated[
        str | None, typer.Argument(metavar="[APP]", help="Show this app first.", autocompletion=complete_app)
    ] = None,
    gateway: Annotated[
        str | None, typer.Option(metavar="URL", help="The gateway's address, if it is not the local daemon's.")
    ] = None,
    should_open: Annotated[bool, typer.Option(" /--no-open", help="Only print the link.", show_default=False)] = True,
    as_json: Json = False,
) -> None:
    """Open the inspector: live state, plots, expressions, actions and the journal. Its link works once."""
    announced = Home().announced()
    if not gateway and os.environ.get("NSP_TARGET") not in (None, "", announced.get("target")):
        raise usage_error("NSP_TARGET names another daemon, and not its gateway. Give that with --gateway.")
    if gateway and gateway.removeprefix("http://").rstrip("/") == announced.get("target"):
        # The local daemon's other port.
        gateway = None
    elif gateway and "://" not in gateway:
        gateway = f"{'http' if is_loopback(gateway.rpartition(':')[0]) else 'https'}://{gateway}"
    base_url = (gateway or announced.get("base_url") or DEFAULT_GATEWAY).rstrip("/")
    if not (found := re.fullmatch(r"(https?)://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?", base_url)):
        raise usage_error(f"--gateway takes an address such as {DEFAULT_GATEWAY}.")
    is_local = is_loopback(found[2])
    if not is_local and found[1] == "http":
        raise usage_error("That would send the key over the network in the clear. Use https.")
    # This finds the key as every other command does.
    key = dict(Address(None, f"{found[2]}:0", None, None, {}).resolve().metadata)["x-substrate-key"]
    app_id = BlockingClient(base_url=base_url).attach(app).app_id if app else None
    link = inspector_link(base_url, key, app_id)
    if as_json:
        print_json({"url": link})
        return
    typer.echo(link)
    typer.echo("The link works once, within two minutes.", err=True)
    # With no display, `webbrowser` would start a text browser, which cannot run the page.
    has_display = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if should_open and has_display:
        open_in_browser(link)
