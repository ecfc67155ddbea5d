"""The copies of the warehouse that the shared probe suite runs on Windows, launched and attached while running."""

import psutil

from tests.support.daemon import NSP
from tests.support.tools import need_cached
from tests.targets.clr.target import Net8
from tests.targets.jvm.target import JvmWarehouse
from tests.targets.native.target import CppWarehouse
from tests.targets.python.target import Python
from tests.targets.v8.target import FOLDER, NodeWarehouse


class Launched:
    """`nsp launch` stays on Windows, and the app is its child."""

    def environment(self):
        return None

    def __enter__(self):
        super().__enter__()
        self._app = psutil.Process(self.process.pid).children(recursive=True)[-1]
        return self

    @property
    def pid(self):
        return self._app.pid

    def kill(self):
        super().kill()
        assert not psutil.wait_procs([self._app], 30)[1], "the app outlived `nsp launch`"


class LaunchedNode(Launched, NodeWarehouse):
    label = "node_launched"

    def command(self):
        return [*NSP, "launch", "--", "node", str(FOLDER / "main.js")]


class Jvm(JvmWarehouse):
    label = "jvm"
    version = "newest"


class LaunchedJvm(Launched, Jvm):
    label = "jvm_launched"

    def command(self):
        return [*NSP, "launch", "--", *super().command()]


class LaunchedPython(Launched, Python):
    label = "python_launched"

    def command(self):
        return [*NSP, "launch", "--", *super().command()]


class Mingw(CppWarehouse):
    label = "mingw"
    match = 'identity = "*/warehouse.exe"'

    def command(self):
        return [str(need_cached("windows-native", "warehouse.exe"))]


class LaunchedNet(Launched, Net8):
    label = "net8_launched"

    def command(self):
        return [*NSP, "launch", "--", *super().command()]


TARGETS = [Net8, LaunchedNet, Mingw, NodeWarehouse, LaunchedNode, Jvm, LaunchedJvm, LaunchedPython]
