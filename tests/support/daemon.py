"""A real daemon in its own process, with its own home and free ports, confined to the given pids."""

import json
import os
import subprocess
import sys

from nsp_client import BlockingClient, NSPClient

NSP = [sys.executable, "-m", "nsp_server"]
KEY = "sk_nsp_0123456789abcdef0123456789abcdef"


class Daemon:
    def __init__(self, home, only, *, signature=None, config="", rate_limit=False, key=KEY):
        assert only, "a test daemon is always confined"
        self.home, self.key = home, key
        self.log = home / "daemon.log"
        self._options = [f"--only={pid}" for pid in only] + ([] if rate_limit else ["--no-rate-limit"])
        self._ports = (0, 0)
        self._clients = []
        (home / "signatures").mkdir(parents=True, exist_ok=True)
        (home / "config.toml").write_text(config)
        if signature:
            (home / "signatures" / "test.toml").write_text(signature)

    @property
    def environment(self):
        inherited = {name: value for name, value in os.environ.items() if name not in ("NSP_TARGET", "NSP_API_KEY")}
        return inherited | {"NSP_HOME": str(self.home)} | ({"NSP_API_KEY": self.key} if self.key else {})

    def start(self):
        """A restart keeps the ports."""
        command = [*NSP, "serve", f"--port={self._ports[0]}", f"--grpc-port={self._ports[1]}", *self._options]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, env=self.environment, stdout=subprocess.PIPE, stderr=log, text=True
            )
        with self.process.stdout as output:
            assert "ready" in output.readline(), self.log.read_text()
        announced = json.loads((self.home / "daemon.json").read_text())
        self.pid, self.target, self.base_url = announced["pid"], announced["target"], announced["base_url"]
        self._ports = tuple(address.rpartition(":")[2] for address in (self.base_url, self.target))
        return self

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(30)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        return self.start()

    def client(self, key=None, **options):
        return NSPClient(key or self.key, self.target, **options)

    def blocking(self, key=None, **options):
        self._clients.append(BlockingClient(key or self.key, self.target, **options))
        return self._clients[-1]

    def cli(self, *arguments):
        return subprocess.run(
            [*NSP, *map(str, arguments)], env=self.environment, capture_output=True, text=True, timeout=120
        )

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        for client in self._clients:
            client.close()
        self.stop()
