from tests.targets.native.build import build
from tests.targets.warehouse import Warehouse


class CppWarehouse(Warehouse):
    label = "cpp"
    runtime = "native"
    tier = "memory_read"
    has_methods = False
    match = 'identity = "*/warehouse"'

    def command(self):
        return [str(build("warehouse.cpp", flags="-g -O2 -pthread"))]


TARGETS = [CppWarehouse]
