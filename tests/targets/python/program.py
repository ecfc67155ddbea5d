"""Runs a Python program under `nsp launch`, in the environment that has the frameworks."""

import os
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.browser import kill_tree
from tests.support.daemon import NSP
from tests.targets.python.target import HERE, newest_python


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def accepts(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@contextmanager
def running(*command, launch=True, folder=HERE, **environment):
    path = f"{Path(newest_python()).parent}{os.pathsep}{os.environ['PATH']}"
    with subprocess.Popen(
        [*([*NSP, "launch", "--"] if launch else []), *map(str, command)],
        cwd=folder,
        env=os.environ | {"PATH": path} | environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            kill_tree(process.pid)
