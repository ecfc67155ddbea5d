"""A real redis-server on a Unix socket of its own."""

import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.tools import need_cached

PASSWORD = "planted-redis-password"


class Redis:
    def __enter__(self):
        self._programs = need_cached("redis", "env", "bin")
        self._folder = tempfile.TemporaryDirectory()
        self._socket = Path(self._folder.name, "redis.sock")
        options = ["--port", "0", "--unixsocket", self._socket, "--save", "", "--requirepass", PASSWORD]
        self.process = subprocess.Popen(
            [self._programs / "redis-server", *options], cwd=self._folder.name, stdout=subprocess.DEVNULL
        )
        self.pid = self.process.pid
        while not self._socket.exists() or self.ask("PING") != ["PONG"]:
            assert self.process.poll() is None
            time.sleep(0.02)
        return self

    def ask(self, *command):
        client = [self._programs / "redis-cli", "-s", self._socket, *command]
        return subprocess.run(
            client, env={"REDISCLI_AUTH": PASSWORD}, capture_output=True, text=True
        ).stdout.splitlines()

    def info(self):
        return dict(line.split(":", 1) for line in self.ask("INFO") if ":" in line)

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()
