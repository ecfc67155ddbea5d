import os
import sys
from pathlib import Path

from nsp_server.probes.python.launch import prepare
from tests.support.tools import need_cached
from tests.targets.warehouse import Warehouse

HERE = Path(__file__).parent


def newest_python():
    return str(need_cached("python-newest", "env", "bin", "python3.14"))


def launched():
    """The environment that `nsp launch` would give."""
    return os.environ | prepare([sys.executable]).env


class Python(Warehouse):
    label = "python"
    kinds = Warehouse.kinds | {"plan"}
    runtime = "python"
    tier = "python_agent"
    root = source = "depot.warehouse"
    restock_call = "depot.warehouse.restock"
    match = 'runtime = "python"\nidentity = "*/depot.py"'

    def command(self):
        return [sys.executable, str(HERE / "depot.py")]

    def environment(self):
        return launched()


class NewestPython(Python):
    label = "python314"

    def command(self):
        return [newest_python(), str(HERE / "depot.py")]


TARGETS = [Python, NewestPython]
