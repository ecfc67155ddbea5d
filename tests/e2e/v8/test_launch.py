"""`nsp launch`, on machines as people have them."""

import http.server
import json
import os
import shlex
import signal
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack
from unittest.mock import Mock

import psutil
import pytest

from nsp_client import NSPAttachError
from nsp_server.model.errors import NspError
from nsp_server.probes.interface import AttachOptions
from nsp_server.probes.v8.endpoints import socket_path
from tests.support.browser import FLAGS, Browser, evaluate, serve_folder, until
from tests.support.daemon import NSP
from tests.support.tools import need_cached, need_program
from tests.targets.v8.target import FOLDER

APP = 'globalThis.stock = { apples: 3 }; process.stdin.on("data", () => {}); setImmediate(() => console.log("ready"));'
QUIET = {"npm_config_update_notifier": "false", "DENO_NO_UPDATE_CHECK": "1", "DO_NOT_TRACK": "1", "MISE_OFFLINE": "1"}


@pytest.fixture(scope="module")
def site():
    with serve_folder(FOLDER) as url:
        yield url


@pytest.fixture
def settings(tmp_path):
    browser = {"NSP_HOME": str(tmp_path / "nsp"), "NSP_HEADLESS": "1", "NSP_BROWSER_FLAGS": shlex.join(FLAGS[1:])}
    return os.environ | QUIET | browser


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def is_warehouse(app):
    return app.title == "Warehouse"


async def test_a_login_outlives_a_signal_to_the_whole_group(site, start, lookout, settings):
    for expression, expected in [('document.cookie = "user=ann; max-age=600"; 1', 1), ("document.cookie", "user=ann")]:
        process = start([*NSP, "launch", site], ready=False, env=settings, start_new_session=True)
        watch = lookout(process.pid)
        host = await watch.probe.open(await watch.app(is_warehouse))
        assert await evaluate(host.session, expression) == expected
        await evaluate(host.session, "cookieStore.getAll()")
        os.killpg(process.pid, signal.SIGTERM)
        assert process.wait(60) == 0


async def test_a_flatpak_browser_is_found_and_its_tabs_have_our_pids(site, start, lookout, settings, tmp_path):
    """The stand-in for Flatpak is laid out as it is, and numbers its processes apart as it does."""
    sandbox = shlex.join([need_program("unshare"), "-Urpf", "--mount-proc", need_program("chromium")])
    flatpak = write(tmp_path / "flatpak", f'#!/bin/sh\nshift 3\nPATH={os.defpath} exec {sandbox} --no-sandbox "$@"')
    export = f'#!/bin/sh\nexec {flatpak} run --branch=stable org.chromium.Chromium "$@"'
    write(tmp_path / "data/flatpak/exports/bin/org.chromium.Chromium", export)
    settings |= {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path / "data"), "PATH": str(tmp_path)}
    process = start([*NSP, "launch", site], ready=False, env=settings)
    tab = await lookout(process.pid).app(lambda app: is_warehouse(app) and app.pid != app.process.pid)
    assert psutil.Process(tab.pid) in psutil.Process(process.pid).children(recursive=True)
    assert "--type=renderer" in " ".join(psutil.Process(tab.pid).cmdline())
    assert list(tmp_path.glob(".var/app/org.chromium.Chromium/data/nsp-*/browser-headless-1/Default"))
    process.terminate()
    assert process.wait(60) == 0


class Answering(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(int(self.path[1:4]))
        if "basic" in self.path:
            self.send_header("WWW-Authenticate", 'Basic realm="staff"')
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


async def test_a_page_that_did_not_load_is_told_by_its_cause(lookout, tmp_path):
    key = tmp_path / "key.pem"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost", "-keyout", key, "-out", "-"]
    certificate = subprocess.run([need_program("openssl"), *request], capture_output=True, check=True).stdout
    key.write_bytes(key.read_bytes() + certificate)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(key)
    with ExitStack() as stack:
        plain, secure = (
            stack.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Answering)) for _ in "12"
        )
        secure.socket = context.wrap_socket(secure.socket, server_side=True)
        for server in (plain, secure):
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
        closed = stack.enter_context(socket.socket())
        closed.bind(("127.0.0.1", 0))
        browser = stack.enter_context(Browser())
        watch = lookout(browser.pid)
        for url, cause in [
            (f"https://127.0.0.1:{secure.server_port}/200", "ERR_CERT_AUTHORITY_INVALID.*does not trust"),
            (f"http://127.0.0.1:{plain.server_port}/401basic", "HTTP 401.*sign-in"),
            (f"http://127.0.0.1:{plain.server_port}/503", "HTTP 503.*server is up"),
            (f"http://127.0.0.1:{closed.getsockname()[1]}/", "ERR_CONNECTION_REFUSED.*that its server is up"),
        ]:
            window = browser.open_tab(url)
            async with browser.session(window) as session:
                while not await has_failed(session):
                    pass
            tab = await watch.app(lambda app, window=window: app.window_id == window)
            with pytest.raises(NspError, match=cause):
                await (await watch.probe.attach(tab, AttachOptions(Mock()))).capture(full=True)


async def has_failed(session):
    return "unreachableUrl" in (await session.send("Page.getFrameTree"))["frameTree"]["frame"]


async def test_node_and_its_tools_behind_mise_get_the_agent(start, lookout, settings, tmp_path):
    mise = need_cached("launchers", "env", "bin", "mise")
    app = write(tmp_path / "tools/bin/pantry", f"#!/usr/bin/env node\n{APP}")
    (tmp_path / "tools/bin/node").symlink_to(need_program("node"))
    write(tmp_path / "config/config.toml", f'[tools]\nnode = "path:{tmp_path}/tools"\n')
    settings |= {f"MISE_{kind}_DIR": str(tmp_path / kind.lower()) for kind in ("DATA", "CONFIG", "CACHE", "STATE")}
    (tmp_path / "data/shims").mkdir(parents=True)
    for name in ("node", "pantry"):
        (tmp_path / "data/shims" / name).symlink_to(mise)
    settings["PATH"] = f"{tmp_path}/data/shims:{settings['PATH']}"
    for command in (["node", app], ["pantry"], [mise, "exec", "--", "node", app], ["sh", "-c", f"A=1 node {app}"]):
        process = start([*NSP, "launch", "--", *command], env=settings, cwd=tmp_path)
        found = await lookout(process.pid).app()
        assert (found.identity, found.status) == (str(app), "available"), command


@pytest.mark.parametrize("runtime", ["deno", "bun", "node", "node-24"])
def test_other_runtimes_and_the_permission_model_still_run_inside_npm_scripts(runtime, settings, tmp_path):
    if runtime == "node":
        command = f"{restricted_node()} --allow-fs-read={tmp_path}"
    elif runtime == "node-24":
        # In a script of its own, where nothing can see the option before Node does.
        command = write(
            tmp_path / "run", f'#!/bin/sh\n{need_cached("node-24", "env", "bin", "node")} --permission "$1"'
        )
    else:
        command = f"{need_cached('launchers', 'env', 'bin', runtime)} run"
    write(tmp_path / "app.js", 'console.log("ran")')
    done = npm_start(f"{command} app.js", tmp_path, settings)
    assert (done.returncode, done.stdout) == (0, "ran\n"), done.stderr


def restricted_node():
    is_stable = b" --permission" in subprocess.check_output([need_program("node"), "--help"])
    return f"node --{'' if is_stable else 'experimental-'}permission"


def npm_start(script, folder, settings):
    write(folder / "package.json", json.dumps({"scripts": {"start": script}}))
    launch = [*NSP, "launch", "--", need_program("npm"), "--silent", "start"]
    return subprocess.run(launch, cwd=folder, env=settings, capture_output=True, text=True, input="")


def test_the_permission_model_costs_a_scripts_other_commands_no_agent(settings, tmp_path):
    write(tmp_path / "app.js", 'console.log(Symbol.for("nsp.node") in process)')
    done = npm_start(f"{restricted_node()} -e 1 && node app.js", tmp_path, settings)
    assert (done.returncode, done.stdout) == (0, "true\n"), done.stderr


async def test_npm_start_gives_an_electron_apps_windows_the_pipe(site, start, lookout, settings, tmp_path):
    """Chromium stands in for Electron, laid out and started as the `electron` package does."""
    dist = tmp_path / "node_modules/electron/dist"
    write(dist / "resources/default_app.asar", "")
    chromium = shlex.join([need_program("chromium"), *FLAGS, f"--user-data-dir={tmp_path}/profile"])
    write(dist / "electron", f'#!/bin/sh\necho ready\nexec {chromium} "$@" 2>/dev/null')
    spawn = f'require("child_process").spawn("{dist}/electron", process.argv.slice(2), {{ stdio: "inherit" }})'
    (tmp_path / "node_modules/.bin").mkdir()
    (tmp_path / "node_modules/.bin/electron").symlink_to(write(dist.parent / "cli.js", f"#!/usr/bin/env node\n{spawn}"))
    write(tmp_path / "package.json", json.dumps({"scripts": {"start": f"electron {site}"}}))
    process = start([*NSP, "launch", "--", need_program("npm"), "--silent", "start"], cwd=tmp_path, env=settings)
    watch = lookout(process.pid)
    window = await watch.app(is_warehouse)
    assert [app.window_id for app in await watch.apps() if app.listed] == [window.window_id]
    assert await evaluate((await watch.probe.open(window)).session, "document.title") == "Warehouse"


async def test_a_runtime_that_cannot_be_read_is_named(start, serve, settings, tmp_path):
    app = write(tmp_path / "app.js", 'console.log("ready"); setInterval(() => {}, 1000)')
    programs = {name: [need_cached("launchers", "env", "bin", name.lower()), "run", app] for name in ("Bun", "Deno")}
    running = {
        name: start([*NSP, "launch", "--", *command], env=settings, stderr=subprocess.PIPE)
        for name, command in programs.items()
    }
    async with serve(*(process.pid for process in running.values())).client() as client:
        for name, process in running.items():
            assert f"runs on {name}" in process.stderr.readline()
            with pytest.raises(NSPAttachError, match=f"runs on {name}.*nsp launch"):
                await client.attach_by_pid(process.pid)


async def test_the_socket_of_an_app_that_was_killed_is_removed(start, serve, tmp_path):
    victim, survivor = (start([*NSP, "launch", "--", "node", write(tmp_path / "app.js", APP)]) for _ in "12")
    until(socket_path("node", victim.pid).exists, "the agent's socket")
    victim.kill()
    victim.wait()
    async with serve(survivor.pid).client() as client:
        await client.list_apps()
    assert not list(socket_path("node", victim.pid).parent.glob(f"*-{victim.pid}.*"))
    assert socket_path("node", survivor.pid).exists()
