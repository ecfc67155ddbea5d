import os

from tests.targets.clr import dotnet
from tests.targets.warehouse import Warehouse


class Net8(Warehouse):
    label = "net8"
    kinds = Warehouse.kinds | {"plan"}
    major = 8
    runtime = "clr"
    tier = "mmf_bridge"
    root = source = "Program.warehouse"
    restock_call = "Program.warehouse.restock"
    match = 'runtime = "clr"\nidentity = "*/Warehouse"'

    def command(self):
        return dotnet.command(dotnet.HERE / "Warehouse", self.major)

    def environment(self):
        return os.environ | dotnet.ENVIRONMENT


class Net10(Net8):
    label = "net10"
    major = 10


TARGETS = [Net8, Net10]
