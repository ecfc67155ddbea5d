"""Swing, Kotlin, jEdit and Tomcat."""

import asyncio
import re
import urllib.error
import urllib.request

import pytest

from nsp_server.model.errors import NspError
from nsp_server.probes.build import Artifact, run
from tests.support.browser import until
from tests.support.tools import CACHE, need_cached
from tests.targets.jvm import apps, jdks
from tests.targets.jvm.program import attached, java
from tests.tasks.apps import wiremock
from tests.tasks.backend import api

NO_SIGNATURES = "builtin_signatures = false\n[walk]\ntime_ms = 20000"
PATIENCE = {"timeout_ms": 60_000, "verify_timeout_ms": 30_000}


async def test_a_swing_app_is_read_through_its_window_and_called_on_its_event_thread():
    with apps.display() as screen, java(jdks.compiled("desk"), "desk.Desk", env=screen) as app:
        async with attached(app.pid) as mirror:
            assert mirror.last.title == "Desk"
            assert mirror.under("form.") == {
                "customer.text": "Ada",
                "urgent.selected": True,
                "urgent.text": "Urgent",
                "tally.count": 0,
            }
            # Only a listener's closure holds these two.
            assert mirror.values["search.text"] == "milk" and "swordfish" not in mirror.values.values()
            assert await mirror.call("form.tally.add") is True
            await mirror.call("form.rename", name="Grace")
            assert (await mirror.capture())["form.customer.text"] == "Grace"
            assert mirror.last.title == "Desk: Grace"

            # A call that the event thread does not get to is refused, and never runs later.
            app.tell("block")
            with pytest.raises(NspError, match="Nothing was run"):
                await mirror.call("form.tally.add", timeout_ms=300)
            app.tell("unblock")
            assert (await mirror.capture())["form.tally.count"] == 1


async def test_kotlin_objects_companions_and_delegates():
    jars = need_cached("kotlin")
    sources = jdks.PROGRAMS / "kotlin"

    def compile_into(output):
        compiler = ["-cp", f"{jars}/*", "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", "-no-stdlib", "-no-reflect"]
        run(jdks.java(17), *jdks.LIGHT, *compiler, "-cp", jars / "kotlin-stdlib.jar", "-d", output, sources)

    classes = Artifact("kotlin", sources, compile_into).ensure(CACHE / "jvm-programs")
    with java(f"{classes}:{jars / 'kotlin-stdlib.jar'}", "books.LibraryKt") as app:
        async with attached(app.pid) as mirror:
            assert mirror.values == {
                "Catalogue.books[0].title": "Emma",
                "Catalogue.books[0].tags[0]": "novel",
                "Catalogue.books[0].tags[1]": "classic",
                "Catalogue.books[0].isLent": False,
                "Catalogue.books[1].title": "Ulysses",
                "Catalogue.books[1].tags": [],
                "Catalogue.books[1].isLent": False,
                "Catalogue.motto": None,
                "Catalogue.range.first": 1,
                "Catalogue.range.second": "one",
                "Member.joined": 1,
            }
            assert await mirror.call("Catalogue.add", title="Beloved") == 3
            assert await mirror.call("Member.join") == 2
            assert await mirror.direct("books.Member", "join") == 3
            app.tell("motto")
            assert (await mirror.capture())["Catalogue.motto"] == "read more"


async def test_jedit(tmp_path, serve):
    file = tmp_path / "note.txt"
    file.write_text("hello world\n")
    with apps.jedit(tmp_path, file) as editor:
        async with serve(editor.pid, config=NO_SIGNATURES).client() as client:
            session = await client.wait_for_app(editor.pid)
            buffer = "jEdit.buffersFirst"
            assert (
                await session.verify(f"{buffer}.contentMgr.text.startsWith('hello world')", timeout_ms=30_000)
            ).passed
            assert session.state.context.window_title == "jEdit - note.txt"
            grown = f"{buffer}.contentMgr.length === before.{buffer}.contentMgr.length + 4"
            done = await session.execute(
                f"{buffer}.insert", {"offset": 0, "str": "oh, "}, verify_expression=grown, **PATIENCE
            )
            assert done.success, done.error_message
            # What the text area last laid out for painting.
            drawn = "jEdit.viewsFirst.editPane.textArea.chunkCache.lineInfo[0].chunks.str"
            assert (await session.verify(f"{drawn}.startsWith('oh,')", timeout_ms=30_000)).passed

        async with serve(editor.pid).client() as client:
            session = await client.wait_for_app(editor.pid)
            assert (
                await session.verify("buffer.text === 'oh, hello world\\n' && buffer.is_dirty", timeout_ms=30_000)
            ).passed
            assert (session.state.app_name, session.state.confidence) == ("jEdit", 1.0)
            other = tmp_path / "other.txt"
            other.write_text("second\n")
            for action, parameters in [
                ("move_caret", {"offset": 15}),
                ("insert_text", {"text": "!?"}),
                ("remove_text", {"offset": 16, "length": 1}),
                ("insert_at", {"offset": 0, "text": "> "}),
                ("undo", {}),
                ("redo", {}),
                ("save", {}),
                ("open_file", {"path": str(other)}),
            ]:
                done = await session.execute(action, parameters, verify=True, **PATIENCE)
                assert done.success, (action, done.error_message)
            await asyncio.to_thread(until, lambda: file.read_text() == "> oh, hello world!\n", "the saved file", 120)
            assert (await session.refresh(True)).objects["buffer.text"] == "second\n"


def status_of(url):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            return response.status
    except urllib.error.HTTPError as error:
        error.close()
        return error.code


async def test_tomcat(tmp_path, serve):
    with apps.tomcat(tmp_path) as server:
        page = f"{server.url}/examples/index.html"

        async def exercise(session, count, stop, start):
            before = session.get_int(count)
            assert [status_of(page) for _ in range(3)] == [200] * 3
            assert (await session.verify(f"{count} === {before + 3}", timeout_ms=30_000)).passed
            for (action, parameters), status in [(stop, 404), (start, 200)]:
                done = await session.execute(action, parameters, verify=True, **PATIENCE)
                assert done.success, done.error_message
                assert status_of(page) == status

        async with serve(server.pid, config=NO_SIGNATURES).client() as client:
            session = await client.wait_for_app(server.pid)
            (count,) = (
                key for key in session.state.objects if re.search(r'GlobalRequestProcessor"]\.requestCount$', key)
            )
            (stop,) = (name for name in session.actions if name.endswith('WebModule,name=//localhost/examples"].stop'))
            await exercise(session, count, (stop, {}), (stop.removesuffix("stop") + "start", {}))

        async with serve(server.pid).client() as client:
            session = await client.wait_for_app(server.pid)
            assert (session.state.app_name, session.state.confidence) == ("Tomcat", 1.0)
            name = {"name": "//localhost/examples"}
            count = 'webapps["//localhost/examples"].request_count'
            await exercise(session, count, ("stop_webapp", name), ("start_webapp", name))
            assert (await session.execute("reload_webapp", name, **PATIENCE)).success
            (connector,) = {
                re.match(r'connectors\["(.*)"]', key)[1] for key in session.state.objects if "bytes_sent" in key
            }
            cleared = "connectors[$params.connector].request_count === 0"
            assert (
                await session.execute("reset_counters", {"connector": connector}, verify_expression=cleared)
            ).success

        # Tomcat looks for threads and thread-locals that would keep a stopped web app in memory.
        assert not re.search(r"memory leak|Illegal access|SEVERE", server.log.read_text())


async def test_a_large_apps_state_is_its_data_under_the_same_keys_at_each_start():
    roots = []
    for _ in range(2):
        with wiremock.start() as site:
            async with attached(site.process.pid) as mirror:
                assert len(mirror.values) < 1000
                assert [value for key, value in mirror.values.items() if '["X-Order"]' in key] == ["order-4711"]
                roots.append({name for name in mirror.actions if name.startswith("wireMockApp.")})
                await mirror.call("wireMockApp.requestJournal.reset")
                assert api(site, "__admin/requests")["requests"] == []
    assert roots[0] == roots[1] and "wireMockApp.requestJournal.reset" in roots[0]
