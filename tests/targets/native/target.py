from tests.targets.native.build import build, build_go, build_rust
from tests.targets.warehouse import Warehouse


class CppWarehouse(Warehouse):
    label = "cpp"
    runtime = "native"
    tier = "memory_read"
    has_methods = False
    kinds = frozenset(("balance", "level", "banned"))
    match = 'identity = "*/warehouse"'

    def command(self):
        return [str(build("warehouse.cpp", flags="-g -O2 -pthread"))]


class GoWarehouse(CppWarehouse):
    label = "go"
    kinds = frozenset()
    root = source = "main.warehouse"

    def command(self):
        return [str(build_go("warehouse.go"))]


class RustWarehouse(CppWarehouse):
    label = "rust"
    kinds = frozenset(("balance", "level"))
    root = source = "warehouse.WAREHOUSE"

    def command(self):
        return [str(build_rust("warehouse.rs"))]


TARGETS = [CppWarehouse, GoWarehouse, RustWarehouse]
