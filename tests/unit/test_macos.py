"""macOS cannot be run here. These hold NSP to what its manual pages say, with stand-ins for the system."""

import errno
import fcntl
import os
import resource
import sys

import psutil
import pytest

from nsp_server import system
from nsp_server.probes.build import Platform
from nsp_server.probes.jvm.artifacts import LIBRARY
from nsp_server.probes.jvm.portable import PortableTarget
from nsp_server.probes.v8 import endpoints
from nsp_server.probes.v8.browser import installed
from nsp_server.probes.v8.node import wake
from nsp_server.probes.v8.node.command import Command
from nsp_server.probes.v8.node.inspector import inspector_port


@pytest.fixture(autouse=True)
def darwin(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")


def test_the_limit_on_open_files_stays_under_what_the_kernel_takes(monkeypatch):
    asked = []
    monkeypatch.setattr(resource, "getrlimit", lambda _: (256, resource.RLIM_INFINITY))
    monkeypatch.setattr(resource, "setrlimit", lambda _, limits: asked.append(limits[0]))
    system.allow_open_files(3000)
    system.allow_open_files(50_000)
    assert asked == [3000, 10240]


@pytest.mark.parametrize(("is_supported", "expected"), [(True, [51]), (False, [51, "fsync"])])
def test_a_sync_empties_the_drives_cache_where_it_can(is_supported, expected, monkeypatch):
    calls = []

    def control(_, command):
        calls.append(command)
        if not is_supported:
            raise OSError(errno.ENOTSUP, "not supported")

    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda _: calls.append("fsync"))
    system.sync(3)
    assert calls == expected


@pytest.mark.parametrize("name", ["Google Chrome", "Microsoft Edge", "Brave Browser"])
def test_a_browser_is_found_among_the_users_applications(name, tmp_path, monkeypatch):
    program = tmp_path / f"Applications/{name}.app/Contents/MacOS/{name}"
    program.parent.mkdir(parents=True)
    program.touch(0o700)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("NSP_BROWSER", raising=False)
    assert installed.find_browser() == str(program)
    assert installed.browser_words([str(program), "https://example.com"]) == 1


@pytest.mark.parametrize(
    ("option", "listening", "expected"),
    [
        (("--inspect", "0"), [(3000, 18), (50001, 19), (50000, 25)], 50001),
        (("--inspect", ""), [(9229, 19), (50000, 25)], 9229),
        (("--inspect", "0"), [(50001, -1), (50000, -1)], None),
        (("--title", "app"), [(9229, 19)], None),
    ],
)
def test_the_inspector_is_told_from_the_apps_own_ports(option, listening, expected, monkeypatch):
    monkeypatch.setattr(endpoints, "ports_of", lambda _: [endpoints.Port("127.0.0.1", *each) for each in listening])
    found = inspector_port(os.getpid(), Command([option], None, None, "/"))
    assert (found and found.number) == expected


def test_nothing_that_runs_is_signalled():
    process = system.describe(psutil.Process())
    assert "macOS" in wake.lasting_obstacle(process, Command([], None, None, "/"))
    assert "nsp launch" in PortableTarget(process).obstacle()
    launched = type(process)(process.pid, process.started, "java", ("java", f"-agentpath:/x/{LIBRARY}=/tmp", "Main"))
    assert PortableTarget(launched).obstacle() is None


def test_its_libraries_and_wheel_have_its_names():
    apple = Platform("macos", "aarch64")
    assert (apple.library("nsp"), apple.wheel_tag) == ("libnsp.dylib", "macosx_11_0_arm64")
