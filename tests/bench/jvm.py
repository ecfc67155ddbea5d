"""The JVM probe: its first state, a read beside Jolokia, a click beside AssertJ-Swing, and its pauses of the app."""

import itertools
import socket
import subprocess
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import msgspec

from nsp_server.probes.jvm.artifacts import AGENT
from tests.bench.floors import walk_and_call
from tests.bench.harness import Timing, at_most, faster, measure, within
from tests.support.browser import until
from tests.support.daemon import Daemon
from tests.support.tools import need_cached
from tests.targets.jvm import jdks
from tests.targets.jvm.apps import display, office, running
from tests.targets.jvm.program import Program, attached, java
from tests.targets.jvm.target import Jdk17

ROWS = 1000
SWING_ROWS = 200
OBJECTS = 5_000_000
# Both sides get this many reads before the clock starts, so that the JIT has compiled them.
WARM_UP = 300


@asynccontextmanager
async def client_of(*apps):
    with tempfile.TemporaryDirectory() as home, Daemon(Path(home), [app.pid for app in apps]) as daemon:
        async with daemon.client() as client:
            await client.list_apps()
            yield client


async def first_state():
    samples = []
    for _ in range(5):
        with Jdk17() as app:
            app.tell(f"rows {ROWS}")
            async with client_of(app) as client:
                started = time.perf_counter()
                await client.attach(app.pid)
                samples.append((time.perf_counter() - started) * 1000)
    return Timing(samples)


async def fresh_read():
    """Through the SDK, and the part of that which is spent inside the app."""
    with Jdk17() as app:
        app.tell(f"rows {ROWS}")
        async with client_of(app) as client:
            session = await client.attach(app.pid)
            timing = await measure(
                lambda: session.refresh(True), prepare=lambda: app.tell("churn"), seconds=2, warm_up=WARM_UP
            )
            assert session.get("warehouse.rows[0].size") == WARM_UP + len(timing.samples)
        async with attached(app.pid) as mirror:
            walks = []
            for _ in range(200):
                app.tell("churn")
                await mirror.capture()
                walks.append(mirror.last.walk_ms)
    return timing, Timing(walks)


async def jolokia_read():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    agent = need_cached("jolokia", "jolokia-agent-jvm-javaagent.jar")
    command = [
        jdks.java(17),
        f"-javaagent:{agent}=host=127.0.0.1,port={port},discoveryEnabled=false",
        # Without this, Nagle's algorithm would add 40 ms to its replies.
        "-Dsun.net.httpserver.nodelay=true",
        *("-cp", jdks.compiled("depot"), "depot.Managed"),
    ]
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as app:

        def tell(line):
            print(line, file=app.stdin)
            # Jolokia's own lines come in between.
            next(answer for answer in app.stdout if answer == "ok\n")

        def is_listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        async def read():
            async with http.get(f"http://127.0.0.1:{port}/jolokia/read/depot:type=Rows/Rows") as response:
                return msgspec.json.decode(await response.read())["value"]

        tell(f"rows {ROWS}")
        until(is_listening, "Jolokia", 120)
        async with aiohttp.ClientSession() as http:
            assert sum(map(len, await read())) == 5 * ROWS
            return await measure(read, prepare=lambda: tell("churn"), seconds=2, warm_up=WARM_UP)


async def swing_click():
    """Finds a button by its name, clicks it, and proves the change of a label."""
    with office("swing", SWING_ROWS) as app:
        async with client_of(app) as client:
            session, numbers = await client.attach(app.pid), itertools.count(1)

            async def click():
                proof = f'screen.text.includes("Saved {next(numbers)}")'
                done = await session.execute("screen.click", {"target": {"name": "Save"}}, verify_expression=proof)
                assert done.success, done.error_message

            return await measure(click, seconds=4, warm_up=WARM_UP)


async def assertj_click(delay_ms):
    libraries = need_cached("assertj-swing")
    classes = f"{jdks.compiled('peer', 11, libraries)}:{jdks.compiled('office')}:{libraries}/*"
    flags = ["--add-opens=java.base/java.util=ALL-UNNAMED"]
    with display() as screen, java(classes, "peer.Clicks", delay_ms, SWING_ROWS, flags=flags, env=screen) as app:

        async def click():
            assert app.tell("").isdigit()

        return await measure(click, seconds=4, warm_up=20)


async def pauses(version):
    """The longest stalls of one of the app's threads: during the attach, and during a search for an instance."""
    with Program(jdks.java(version), "-Xmx1g", "-cp", jdks.compiled("crowd"), "crowd.Crowd", OBJECTS) as app:
        async with client_of(app) as client:
            app.tell("")
            session = await client.attach(app.pid)
            await session.refresh(True)
            attaching = float(app.tell(""))
            assert await session.jvm.invoke("crowd.Crowd$Census", "count") == OBJECTS
            return attaching, float(app.tell(""))


async def run(report):
    AGENT.ensure()
    report.add("JVM: attach and first state, 5,000 values", "SDK", await first_state(), target=at_most(1000))
    ours, walk = await fresh_read()
    work = "JVM: fresh read, 5,000 values, 1% changed"
    report.add(work, "SDK", ours, peer=("Jolokia", await jolokia_read()), target=faster(2))
    report.add(work, "SDK", ours, floor=await walk_and_call(walk), target=within(3))
    ours, work = await swing_click(), f"JVM: Swing click with its proof, beside a table of {SWING_ROWS} rows"
    report.add(work, "SDK", ours, peer=("AssertJ-Swing", await assertj_click(60)), target=faster(5))
    report.add(work, "SDK", ours, peer=("AssertJ-Swing with no delay between events", await assertj_click(0)))
    for version in (17, max(jdks.installed())):
        attaching, searching = await pauses(version)
        heap = f"{OBJECTS:,} objects, JDK {version}"
        report.add(f"JVM: longest pause while attaching and reading, {heap}", "inside the app", attaching)
        report.add(f"JVM: pause of `session.jvm.invoke` with no `instance`, {heap}", "inside the app", searching)
