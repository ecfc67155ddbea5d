"""Runs the native test programs, and reads them with no daemon in between."""

import shutil
import subprocess
from contextlib import asynccontextmanager

import psutil

from nsp_server import system
from nsp_server.model.capture import WalkLimits
from nsp_server.model.keys import child, contains
from nsp_server.probes.interface import AttachOptions
from nsp_server.probes.native.probe import NativeProbe
from nsp_server.signatures.loader import parse
from tests.targets.native.build import build
from tests.targets.warehouse import Warehouse


class Running(Warehouse):
    """Any program that prints `ready` and answers each line."""

    def __init__(self, *command):
        self._command = list(map(str, command))

    def command(self):
        return self._command


def museum(flags="-g -O2", compiler=None):
    return build("museum.c", "annex.c", flags=flags, compiler=compiler)


def gallery(flags="-g", compiler=None):
    return build("gallery.cpp", flags=f"-std=c++20 -pthread {flags}", compiler=compiler)


def stripped(program, folder):
    copy = shutil.copy(program, folder)
    subprocess.run(["strip", copy], check=True)
    return copy


def signature(text):
    return parse(f'name = "Test"\n{text}\n[match]\nruntime = "native"\nidentity = "*"', "test.toml")


class Listener:
    def __init__(self):
        self.reasons = []

    def progress(self, text):
        pass

    def lost(self, reason):
        self.reasons.append(reason)


@asynccontextmanager
async def attached(pid, *signatures, **limits):
    probe = NativeProbe()
    (app,) = await probe.detect([system.describe(psutil.Process(pid))])
    options = AttachOptions(Listener(), WalkLimits(time_ms=60_000, **limits), list(map(signature, signatures)))
    connection = await probe.attach(app, options)
    try:
        yield connection
    finally:
        await connection.close()


async def state_of(pid, *signatures, **limits):
    async with attached(pid, *signatures, **limits) as connection:
        return await connection.capture(full=True)


def leaves(key, value):
    """A nested value as flat keys."""
    if not (isinstance(value, list | dict) and value):
        return {key: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for name, part in parts for k, v in leaves(child(key, name), part).items()}


def under(key, values):
    return {name: value for name, value in values.items() if contains(key, name)}
