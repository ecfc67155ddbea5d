"""Starts each app on loopback, with update checks and telemetry off. Each function's context gives a `Site`."""

import json
import os
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

from tests.support.browser import kill_tree, serve_folder, until
from tests.support.tools import need_cached, need_program

PAGES = Path(__file__).with_name("pages")


@dataclass
class Site:
    url: str
    process = None


class Program:
    """A site whose server is a program of its own. It can stop and start again, with the same port and home."""

    def __init__(self, argv, port, home, variables):
        self.url, self.port, self.home = f"http://127.0.0.1:{port}/", port, home
        self._argv = [str(part) for part in argv]
        self._environment = {"PATH": os.environ["PATH"], "HOME": str(home), **variables}
        self.process = None

    def start(self):
        with tempfile.TemporaryFile("a+b") as log:
            self.process = subprocess.Popen(
                self._argv, cwd=self.home, env=self._environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
            until(lambda: _listens(self.port) or self.process.poll() is not None, f"{self._argv} to listen", 300)
            log.seek(0)
            assert self.process.poll() is None, log.read().decode()

    def stop(self):
        if self.process and self.process.poll() is None:
            kill_tree(self.process.pid)
            self.process.wait()
            until(lambda: not _listens(self.port), f"{self._argv} to stop")


class _Files(SimpleHTTPRequestHandler):
    """Serves files from the first folder that has them, and one list of records under /api/."""

    def __init__(self, folders, records, *request, directory):
        self._folders = folders
        self._records = records
        super().__init__(*request, directory=directory)

    def translate_path(self, path):
        relative = super().translate_path(path).lstrip("/")
        places = [folder / relative for folder in self._folders]
        return str(next((place for place in places if place.exists()), places[0]))

    def do_GET(self):
        if self.path.startswith("/api/"):
            self._send_records()
        else:
            super().do_GET()

    def do_POST(self):
        record = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._records.append({"id": len(self._records) + 1, **record})
        self._send_records()

    def _send_records(self):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(self._records).encode())

    def log_message(self, *_):
        pass


@contextmanager
def files(*folders):
    with serve_folder("/", partial(_Files, folders, [])) as url:
        yield Site(f"{url}/")


def corpus(name):
    return files(need_cached("corpus", "dist", name))


def package(name, *folder):
    """A folder of an npm package, under the page in pages/<name>/ if the package needs one to embed it."""
    embedding = [PAGES / name] if (PAGES / name).exists() else []
    return files(*embedding, need_cached(name, "node_modules", *folder))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def _listens(port):
    with socket.socket() as attempt:
        return attempt.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def program(command, **variables):
    """Runs `command(port, home)` in a new home folder, until the block ends."""
    port = free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        site = Program(command(port, Path(home)), port, Path(home), variables)
        try:
            site.start()
            yield site
        finally:
            site.stop()


@contextmanager
def maildev():
    script = [need_program("node"), need_cached("maildev", "node_modules", ".bin", "maildev")]
    smtp_port = free_port()
    smtp = ["--ip", "127.0.0.1", "--smtp", smtp_port]
    with program(
        lambda port, home: [*script, *smtp, "--web-ip", "127.0.0.1", "--web", port, "--mail-directory", home]
    ) as site:
        site.smtp_port = smtp_port
        yield site


def tiddlywiki():
    script = [need_program("node"), need_cached("tiddlywiki", "node_modules", ".bin", "tiddlywiki")]

    def command(port, home):
        subprocess.run([*script, home / "wiki", "--init", "server"], check=True, capture_output=True)
        return [*script, home / "wiki", "--listen", "host=127.0.0.1", f"port={port}"]

    return program(command)


def node_red():
    script = [need_cached("node-24", "env", "bin", "node"), need_cached("node-red", "node_modules", ".bin", "node-red")]
    settings = {
        "uiHost": "127.0.0.1",
        "flowFile": "flows.json",
        "telemetry": {"enabled": False, "updateNotification": False},
        "externalModules": {"palette": {"allowInstall": False}},
        "editorTheme": {"tours": False, "palette": {"catalogues": []}},
    }

    def command(port, home):
        (home / "settings.js").write_text(f"module.exports = {json.dumps(settings)}")
        return [*script, "--userDir", home, "--settings", home / "settings.js", "--port", port]

    return program(command)


JUPYTER_TOKEN = "5f0c1e7a9b3d4c6e8a2f5f0c1e7a9b3d4c6e8a2f5f0c1e7a"


def jupyterlab():
    script = need_cached("jupyterlab", "env", "bin", "jupyter-lab")
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--ServerApp.port_retries=0"),
        f"--IdentityProvider.token={JUPYTER_TOKEN}",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--LabApp.news_url=",
    ]
    return program(lambda port, home: [script, *options, f"--port={port}"])


def ungit():
    script = [need_cached("node-24", "env", "bin", "node"), need_cached("ungit", "node_modules", ".bin", "ungit")]

    def command(port, home):
        git = [need_program("git"), "-C", home]
        subprocess.run([*git, "init", "--quiet"], check=True)
        (home / ".gitconfig").write_text("[user]\nname = Alice\nemail = alice@example.com\n")
        # Its update check cannot be switched off, so it is sent to Ungit itself.
        (home / ".npmrc").write_text(f"registry=http://127.0.0.1:{port}/\n")
        return [*script, f"--port={port}", "--no-launchBrowser", "--no-autoFetch", "--no-bugtracking"]

    return program(command)


def optuna_dashboard():
    tools = need_cached("optuna-dashboard", "env", "bin")

    def command(port, home):
        storage = f"sqlite:///{home}/studies.db"
        subprocess.run([tools / "optuna", "create-study", "--storage", storage], check=True, capture_output=True)
        return [tools / "optuna-dashboard", storage, f"--port={port}"]

    return program(command)
