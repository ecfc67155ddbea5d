"""A real headless Chromium, and a web server for a folder."""

import functools
import http.server
import json
import os
import signal
import subprocess
import tempfile
import threading
import time
import urllib.parse
import urllib.request
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import psutil

from nsp_server.probes.v8.devtools import Client
from tests.support.tools import need_program

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
_HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def until(condition, what, timeout=60):
    """The first true value of `condition()`, for what announces itself by no event."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.02)
    return value


def is_gone(process):
    """A process shows as a zombie while its other threads are still ending, and its parent cannot tell until then."""
    try:
        return not process.is_running() or (process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1)
    except psutil.NoSuchProcess:
        return True


def kill_tree(pid):
    """Kills a process that the test started, and its descendants."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)


class Browser:
    """`with Browser(url) as browser`: Chromium with a temporary profile and a debugging port, once `url` is open.

    `pid` is the browser's, for `--only`. `address` is for Playwright's `connect_over_cdp`.
    """

    def __init__(self, url="about:blank", *flags):
        self.url = url
        self.flags = flags

    def command(self):
        return [need_program("chromium"), *FLAGS, *self.flags, "--remote-debugging-port=0", self.url]

    def __enter__(self):
        self._profile = tempfile.TemporaryDirectory(prefix="nsp-browser-", ignore_cleanup_errors=True)
        self.profile = Path(self._profile.name)
        self.process = subprocess.Popen(
            [*self.command(), f"--user-data-dir={self.profile}"],
            env={**os.environ, "TMPDIR": str(self.profile)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.pid = self.process.pid
        try:
            port, path = until(self._announced, "the browser's debugging port")
            self.address = f"http://127.0.0.1:{port}"
            self.websocket = f"ws://127.0.0.1:{port}{path}"
            self.window_id = until(lambda: [tab["id"] for tab in self.tabs() if tab["title"]], "the first tab")[0]
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            kill_tree(self.pid)
        self.process.wait()
        self._profile.cleanup()

    def tabs(self):
        return [target for target in json.loads(self._ask("list")) if target["type"] == "page"]

    def open_tab(self, url):
        """The new tab's `window_id`."""
        return json.loads(self._ask(f"new?{urllib.parse.quote(url, safe='')}", "PUT"))["id"]

    def close_tab(self, window_id):
        self._ask(f"close/{window_id}")

    @asynccontextmanager
    async def session(self, window_id=None):
        """A DevTools session on a tab (the first, by default), over a connection of its own."""
        client = await Client.connect(self.websocket)
        try:
            yield await client.attach(window_id or self.window_id)
        finally:
            await client.close()

    def _ask(self, route, method="GET"):
        with _HTTP.open(urllib.request.Request(f"{self.address}/json/{route}", method=method), timeout=60) as reply:
            return reply.read()

    def _announced(self):
        assert self.process.poll() is None, "the browser exited"
        path = self.profile / "DevToolsActivePort"
        lines = path.read_text().split() if path.exists() else []
        return lines if len(lines) == 2 else None


async def evaluate(session, expression):
    """The value of a JavaScript expression, awaited if it is a promise."""
    reply = await session.send(
        "Runtime.evaluate", {"expression": expression, "returnByValue": True, "awaitPromise": True}
    )
    assert "exceptionDetails" not in reply, reply["exceptionDetails"]
    return reply["result"].get("value")


class _Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serve_folder(folder, handler=_Files):
    """Serves the folder on a free loopback port, and yields its URL, with no slash at the end."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
