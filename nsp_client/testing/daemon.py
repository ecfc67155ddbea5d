"""A daemon in a process of its own."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from nsp_client.blocking import BlockingClient
from nsp_client.client import NSPClient
from nsp_client.errors import NSPConnectionError
from nsp_client.home import Home
from nsp_client.testing.processes import Child, environment, wait_until

START_TIMEOUT_S = 60.0


class Daemon:
    """`with Daemon(home, only=[pid]) as daemon`: `nsp serve` on free ports, confined to `only` and their descendants.

    With `only=None` it sees all of the user's apps. With no `key`, the owner's key is the one in `home`.
    """

    def __init__(
        self, home: Path, *, only: Sequence[int] | None, key: str | None = None, rate_limit: bool = False
    ) -> None:
        if only is not None and not only:
            raise ValueError("`only` is empty. Name a process, or pass None for a daemon that sees them all.")
        self.home = Home(home)
        # In it, `nsp` commands and `NSPClient()` reach this daemon.
        self.environment = environment(home, {"NSP_API_KEY": key} if key else None)
        self._options = [*(f"--only={pid}" for pid in only or ()), *([] if rate_limit else ["--no-rate-limit"])]

    def __enter__(self) -> Self:
        self._logs = tempfile.TemporaryDirectory(prefix="nsp-daemon-")
        arguments = ["serve", "--port=0", "--grpc-port=0", "--until-input-ends", *self._options]
        self._child = Child(arguments, self.environment, Path(self._logs.name, "daemon.log"))
        self.pid = self._child.process.pid
        try:
            wait_until(lambda: self._take_announcement() or not self.is_running, START_TIMEOUT_S)
            if not self._take_announcement():
                raise NSPConnectionError(f"The daemon did not start. {self.log}", "unavailable")
        except BaseException:
            self.__exit__()
            raise
        self.key = self.environment.get("NSP_API_KEY") or self.home.stored_key()
        return self

    def __exit__(self, *_: object) -> None:
        self._child.stop(by_input=True)
        self._logs.cleanup()

    @property
    def is_running(self) -> bool:
        return self._child.process.poll() is None

    @property
    def log(self) -> str:
        return self._child.output

    def client(self, **options: Any) -> NSPClient:
        return NSPClient(self.key, self.target, **options)

    def blocking_client(self, **options: Any) -> BlockingClient:
        return BlockingClient(self.key, self.target, **options)

    def _take_announcement(self) -> bool:
        announced = self.home.announced()
        if announced.get("pid") not in {member.pid for member in self._child.family()}:
            return False
        # On Windows, a virtual environment's Python is a launcher that starts the real one.
        self.pid = announced["pid"]
        self.target: str = announced["target"]
        self.base_url: str = announced["base_url"]
        return True
