from tests.targets.jvm import jdks
from tests.targets.warehouse import Warehouse


class JvmWarehouse(Warehouse):
    runtime = "jvm"
    tier = "jvmti"
    match = 'runtime = "jvm"\nidentity = "depot.Warehouse"'
    version = 17

    def __init__(self, *flags):
        self.flags = flags

    def command(self):
        return [jdks.java(self.version), *self.flags, "-cp", str(jdks.compiled("depot")), "depot.Warehouse"]


class Jdk11(JvmWarehouse):
    label = "jdk11"
    version = 11


class Jdk17(JvmWarehouse):
    label = "jdk17"


class JdkNewest(JvmWarehouse):
    label = "jdknewest"
    version = "newest"


TARGETS = [Jdk11, Jdk17, JdkNewest]
