"""Runs the test programs, and talks to the probe with no daemon in between."""

from contextlib import asynccontextmanager

import psutil

from nsp_server import system
from nsp_server.model.capture import WalkLimits
from nsp_server.probes.interface import AttachOptions, Call, Threw
from nsp_server.probes.jvm.probe import JvmProbe
from nsp_server.signatures.loader import parse
from tests.support.calls import answer_to
from tests.targets.jvm import jdks
from tests.targets.warehouse import Warehouse

# A loaded machine must not show up as cuts.
PATIENT = WalkLimits(time_ms=60_000)


class Program(Warehouse):
    """Any command that prints `ready` and then answers line for line, as the warehouse does."""

    def __init__(self, *command, env=None):
        self._command, self._env = [str(word) for word in command], env

    def command(self):
        return self._command

    def environment(self):
        return self._env


def java(folder, main_class, *arguments, flags=(), version=17, env=None):
    return Program(jdks.java(version), *jdks.LIGHT, *flags, "-cp", folder, main_class, *arguments, env=env)


def shop(**options):
    return java(jdks.compiled("shop", 17), "acme.shop.Main", **options)


def depot(*flags, **options):
    return java(jdks.compiled("depot"), "depot.Warehouse", flags=flags, **options)


class Mirror:
    """A connection, and the state that its captures add up to."""

    def __init__(self):
        self.values, self.cuts, self.actions = {}, {}, {}

    def changed(self):
        pass

    def progress(self, text):
        pass

    def lost(self, reason):
        pass

    async def capture(self):
        return self._absorb(await self.connection.capture(full=not self.values))

    def _absorb(self, capture):
        self.last = capture
        for key in capture.removed:
            del self.values[key]
        self.values |= capture.values
        self.cuts = self.cuts if capture.cuts is None else {cut.path: cut for cut in capture.cuts}
        self.actions = self.actions if capture.actions is None else {action.name: action for action in capture.actions}
        return self.values

    def under(self, prefix):
        return {key.removeprefix(prefix): value for key, value in self.values.items() if key.startswith(prefix)}

    async def call(self, action, /, timeout_ms=60_000, **arguments):
        """What it returned, or the `Threw`."""
        answer = await answer_to(self.connection, Call(action, arguments, timeout_ms), self._absorb)
        return answer if isinstance(answer, Threw) else answer.value

    async def direct(self, name, method, *args, **more):
        answer = await self.call("__jvm_invoke__", **{"class": name}, method=method, args=list(args), **more)
        return answer["return_value"]


async def candidate(pid):
    (found,) = await JvmProbe().detect([system.describe(psutil.Process(pid))])
    return found


@asynccontextmanager
async def attached(pid, *signatures, limits=PATIENT):
    mirror = Mirror()
    options = AttachOptions(mirror, limits, [parse(text, "test.toml") for text in signatures])
    mirror.connection = await JvmProbe().attach(await candidate(pid), options)
    try:
        await mirror.capture()
        yield mirror
    finally:
        await mirror.connection.close()
