"""An app full of secrets, in each runtime. Every secret holds the word PLANTED, but for the PIN.

    password, apiKey, pin   secret by their names
    link, note              secret by their shapes: a URL with credentials, a JWT
    header                  {name "Authorization", value}, secret by its sibling, and 120 characters long
    sessions                a map whose key is a session's token
    history                 ordinary text that quotes the API key

    login(password) stores it; getPassword(); describe() quotes the API key; fail() throws with the password;
    whole() returns the vault itself

Each line of input changes the password and the link, and adds 1 to `revision`.
"""

from pathlib import Path

from tests.support.tools import need_program
from tests.targets.clr import dotnet
from tests.targets.clr.target import Net8
from tests.targets.jvm import jdks
from tests.targets.jvm.target import Jdk17
from tests.targets.native.build import build
from tests.targets.native.target import CppWarehouse
from tests.targets.v8.target import NodeWarehouse

HERE = Path(__file__).parent
MARKS = ("PLANTED", "73915846")
ARGUMENT = "--password=PLANTED-argument-0"


class NodeVault(NodeWarehouse):
    root = "vault"

    def command(self):
        inspect = ["--inspect=127.0.0.1:0", "--inspect-publish-uid=http"]
        return [need_program("node"), *inspect, str(HERE / "vault.js"), ARGUMENT]


class JvmVault(Jdk17):
    root = "Main.vault"

    def command(self):
        classes = str(jdks.compiled("vault"))
        return [jdks.java(17), *jdks.LIGHT, "-Ddb.password=PLANTED-property", "-cp", classes, "vault.Main", ARGUMENT]


class ClrVault(Net8):
    root = "Program.vault"

    def command(self):
        return [*dotnet.command(HERE / "Vault", 8), ARGUMENT]


class NativeVault(CppWarehouse):
    root = "vault"

    def command(self):
        return [str(build("../vault/vault.cpp")), ARGUMENT]


VAULTS = [NodeVault, JvmVault, ClrVault, NativeVault]
