"""A daemon with default settings, but for the rate limits, and a session on one app."""

import os
import shlex
import subprocess
import tempfile
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from tests.support.browser import FLAGS, kill_tree, until
from tests.support.daemon import NSP, Daemon


@contextmanager
def launched(url):
    """A browser from `nsp launch`. Yields its launcher's pid, and the address of a port that it opens for peers."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        flags = shlex.join([*FLAGS, "--remote-debugging-port=0", f"--user-data-dir={home}/profile"])
        settings = {"NSP_HOME": home, "NSP_BROWSER_FLAGS": flags}
        process = subprocess.Popen([*NSP, "launch", url], env=os.environ | settings)
        try:
            announced = Path(home, "profile", "DevToolsActivePort")
            port = until(lambda: announced.exists() and announced.read_text().split(), "the browser's port")[0]
            yield process.pid, f"http://127.0.0.1:{port}"
        finally:
            kill_tree(process.pid)
            process.wait()


@asynccontextmanager
async def attached(only, app, **options):
    """Yields the daemon, a client and a session."""
    with tempfile.TemporaryDirectory() as home, Daemon(Path(home), [only], **options) as daemon:
        async with daemon.client() as client:
            yield daemon, client, await client.wait_for_app(app)
