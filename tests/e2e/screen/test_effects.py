"""What an action sets off: requests, errors, page loads, dialogs, tabs and downloads."""

import stat
import time
from pathlib import Path

import pytest

from nsp_client import NSPError
from tests.e2e.screen.conftest import Tab
from tests.e2e.screen.site import Site, redirect
from tests.support.browser import Browser, evaluate, until


def summary(effects):
    return [(each.method, "/" + each.url.split("/", 3)[3], each.status) for each in effects.requests]


async def test_signing_in_through_another_origin(visit, site):
    site.routes |= {
        "/login": redirect(f"{site.other}/sso"),
        "/sso": """<form method=post action=/check><input name=user aria-label=User>
            <input name=pass type=password aria-label=Password><button>Sign in</button></form>""",
        "/check": redirect(f"{site.url}/home"),
        "/home": "<h1>Welcome</h1>",
    }
    tab = await visit("<a href='/login'>Log in</a>")
    steps = [
        ("click", {"target": {"name": "Log in"}}),
        ("fill", {"target": {"name": "User"}, "value": "ada"}),
        ("fill", {"target": {"name": "Password"}, "value": "correct horse"}),
        ("press", {"keys": "Enter"}),
    ]
    steps = [{"action": f"screen.{action}", "parameters": parameters} for action, parameters in steps]
    effects = await tab.do("steps", steps=steps, proof="screen.text === 'Welcome'")
    assert site.posts == [("/check", {"user": "ada", "pass": "correct horse"})]
    assert summary(effects) == [
        ("GET", "/login", 303),
        ("GET", "/sso", 200),
        ("POST", "/check", 303),
        ("GET", "/home", 200),
    ]
    assert effects.navigated_to == f"{site.url}/home"


async def test_a_form_with_two_buttons_and_going_back(visit, site):
    site.routes["/issue"] = lambda request: f"<p>Did {request.form['do']}</p>"
    tab = await visit("""<form method="post" action="/issue"><textarea name="text" aria-label="Comment"></textarea>
        <button name="do" value="close">Close with comment</button>
          <button name="do" value="comment">Comment</button></form>""")
    await tab.fill({"role": "textbox"}, "Hello")
    effects = await tab.do("click", {"role": "button", "name": "Comment"})
    assert site.posts == [("/issue", {"text": "Hello", "do": "comment"})]
    assert (summary(effects), effects.appeared) == ([("POST", "/issue", 200)], ["Did comment"])
    assert "/page" in (await tab.do("back")).navigated_to
    await tab.do("click", "Close with comment", proof="screen.text === 'Did close'")
    assert (await tab.do("goto", url="#part")).navigated_to == f"{site.url}/issue#part"


@pytest.mark.parametrize(
    "when", ["save()", "setTimeout(save, 300)", "requestAnimationFrame(save)", "fetch('/api/token').then(save)"]
)
async def test_a_failed_write_overrules_an_optimistic_screen(visit, site, when):
    site.routes["/api/save"] = lambda _: time.sleep(0.1) or (500, {}, {"why": "disk full"})
    tab = await visit(f"""<button onclick="this.after('Saved'); {when}">Save</button>
        <script>const save = () => fetch("/api/save", {{method: "POST"}}).then((reply) => reply.json())</script>""")
    response = await tab.attempt("click", "Save", proof="screen.text.includes('Saved')")
    assert response.outcome == "unverified"
    assert (summary(response.effects)[-1], response.effects.requests[-1].json) == (
        ("POST", "/api/save", 500),
        {"why": "disk full"},
    )


@pytest.mark.parametrize(
    "later",
    [
        "(work) => work()",
        "(work) => takenEarly(work)",
        "(work) => setTimeout(work, 50)",
        "(work) => requestAnimationFrame(work)",
        "(work) => byMessage(() => byMessage(() => byMessage(work)))",
        "(work) => { onmessage = () => takenEarly(work); postMessage(0) }",
        "(work) => scheduler.postTask(() => scheduler.postTask(work))",
    ],
)
async def test_what_a_function_puts_off_is_among_its_effects(visit, site, later):
    site.routes["/api/refused"] = 500, {}, {}
    tab = await visit(f"""<p id="note">Start</p><script>
        const takenEarly = setTimeout.bind(window), later = {later};
        function byMessage(work) {{
          const {{port1, port2}} = new MessageChannel();
          port1.onmessage = work;
          port2.postMessage(0);
        }}
        app = {{notes: [{{title: "Start"}}], rename(title, saves) {{
          this.notes[0].title = title;
          later(() => {{ note.textContent = title; if (saves) fetch("/api/refused", {{method: "POST"}}) }});
        }}}}</script>""")
    for title, saves in (("One", False), ("Two", False), ("Three", True)):
        proof = f"app.notes[0].title === '{title}'"
        done = await tab.session.execute("app.rename", {"title": title, "saves": saves}, verify_expression=proof)
        assert (done.outcome, done.effects.appeared) == ("unverified" if saves else "succeeded", [title])


async def test_writes_of_workers_and_functions_and_to_a_server_that_is_down(visit, site):
    site.routes |= {"/worker.js": "onmessage = () => fetch('/api/work', {method: 'POST'})", "/api/down": lambda _: None}
    tab = await visit("""<button onclick="worker.postMessage(0); setTimeout(() => {}, 400)">Work</button><script>
        worker = new Worker("/worker.js");
        app = {notes: [{title: "a"}], rename(title) { this.notes[0].title = title; fetch("/api/down",
          {method: "POST"}).catch(() => {}) }}</script>""")
    response = await tab.session.execute("app.rename", {"title": "b"}, verify_expression="app.notes[0].title === 'b'")
    assert (response.outcome, response.effects.requests[0].error) == ("unverified", "net::ERR_EMPTY_RESPONSE")
    assert summary(await tab.do("click", "Work")) == [("POST", "/api/work", 200)]


async def test_a_page_that_is_never_quiet(visit, site):
    def stream(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: 1\n\n")
        site.closing.wait()

    site.routes |= {"/api/stream": stream, "/api/long": lambda _: None if site.closing.wait(0.4) else {}}
    html = """<style>@keyframes spin { to { rotate: 1turn } }</style><p style="animation: spin 1s infinite">o</p>
          <p id="clock"></p>
        <button onclick="act()">Act</button><script>
        const read = (url, options) => fetch(url, options).then((reply) => reply.text());
        setInterval(() => read(`/api/poll?t=${Date.now()}`).then(() => log.push(0)), 150);
        (async () => { for (;;) await read("/api/long") })();
        (function tick() { clock.textContent = Date.now(); setTimeout(tick, 50) })();
        (function draw() { requestAnimationFrame(draw) })();
        setInterval(() => { throw Error("always") }, 100);
        function act() {
          new Image().src = "/api/pixel"; navigator.sendBeacon("/api/beacon"); new EventSource("/api/stream");
          setTimeout(() => read("/api/save", {method: "POST"}).then(() => document.body.append("Done")), 600);
        }</script>"""
    tab = await visit(html, before=lambda tab: tab.until("log.length > 5"))
    response = await tab.attempt("click", "Act")
    assert (response.outcome, response.effects.errors) == ("succeeded", [])
    assert summary(response.effects) == [("GET", "/api/stream", 200), ("POST", "/api/save", 200)]
    assert "Act Done" in response.effects.appeared


async def test_a_poll_beside_slow_input_is_told_from_the_same_request_by_a_handler(visit):
    html = """<button onmousemove="for (const end = Date.now() + 60; Date.now() < end; );" onclick="poll()">Act</button>
        <script>const poll = () => fetch("/api/poll").then((reply) => reply.text()).then(() => log.push(0));
        setInterval(poll, 20)</script>"""
    tab = await visit(html, before=lambda tab: tab.until("log.length > 5"))
    for _ in range(5):
        assert summary(await tab.do("click", "Act")) == [("GET", "/api/poll", 200)]


async def test_polls_are_known_at_the_first_action_though_the_pages_list_of_requests_is_full(visit):
    tab = await visit("""<button onclick="setTimeout(() => this.after('Done'), 300)">Act</button><script>
        performance.setResourceTimingBufferSize(0);
        setInterval(() => fetch("/api/poll").then((reply) => reply.text()).then(() => log.push(0)), 50)</script>""")
    await tab.screen()
    await tab.run("log.length = 0")
    await tab.until("log.length > 6")
    assert summary(await tab.do("click", "Act")) == []


async def test_errors_of_handlers_and_of_what_they_put_off(visit):
    tab = await visit("""<button onclick="null.x">Now</button>
        <button onclick="this.after('ok');
          setTimeout(() => { throw Error('late') }); Promise.reject(Error('refused'))">Later</button>""")
    for _ in range(2):
        response = await tab.attempt("click", "Now")
        assert (response.outcome, "TypeError" in response.error_message) == ("failed", True)
    response = await tab.attempt("click", "Later")
    assert (response.outcome, sorted(response.effects.errors)) == ("unverified", ["Error: late", "Error: refused"])


async def test_a_function_that_opens_a_dialog_ends_the_wait_and_goes_on_after_the_answer(visit):
    tab = await visit("""<script>
        var cart = {items: [{dish: "Soup"}], empty() { if (confirm("Sure?")) this.items = []; },
          pay() { if (confirm("Pay?")) throw Error("no funds"); }}
        </script>Soup""")
    response = await tab.session.execute("cart.empty", timeout_ms=60_000)
    assert (response.success, response.effects.dialog) == (False, "Sure?")
    assert response.latency_ms < 60_000
    await tab.do("answer", accept=True)
    assert (await tab.session.verify("cart.items.length === 0", 30_000)).passed
    await tab.session.execute("cart.pay", timeout_ms=60_000)
    response = await tab.attempt("answer", accept=True)
    assert (response.outcome, "no funds" in response.error_message) == ("failed", True)


async def test_dialogs_wait_for_their_answer(visit, site):
    site.routes["/next"] = "Next"
    tab = await visit("""<button onclick="alert('Hi'); log.push(confirm('Sure?'), prompt('Name?', 'x'));
          fetch('/api/done', {method: 'POST'})">Ask</button>
        <a href="/next">Leave</a><script>onbeforeunload = (e) => e.preventDefault()</script>""")
    assert (await tab.do("click", "Ask")).dialog == "Hi"
    assert (await tab.screen())["screen.dialogs[0].text"] == "Hi"
    with pytest.raises(NSPError, match=r"screen\.answer"):
        await tab.attempt("click", "Leave")
    assert (await tab.do("answer", accept=True)).dialog == "Sure?"
    assert (await tab.do("answer", accept=False)).dialog == "Name?"
    assert summary(await tab.do("answer", accept=True, text="Ada")) == [("POST", "/api/done", 200)]
    assert await tab.run("log") == [False, "Ada"]
    assert "Leave site" in (await tab.do("click", "Leave")).dialog
    assert not (await tab.do("answer", accept=False)).navigated_to
    assert "Leave site" in (await tab.do("goto", url="/next")).dialog
    assert (await tab.do("answer", accept=True)).navigated_to == f"{site.url}/next"
    assert await tab.lines() == ["Next"]


async def test_popups(visit, site):
    site.routes["/popup"] = "<button onclick='window.close()'>Done</button>"
    tab = await visit("""<button onclick="window.open('/popup', '', 'width=300')">Open</button>
        <a href="/popup" target="_blank">Link</a> <a href="/popup">Plain</a>""")
    for name, options in [("Open", {}), ("Link", {}), ("Plain", {"modifiers": ["Control"]})]:
        (opened,) = (await tab.do("click", name, **options)).opened
        assert (await tab.client.get_state(opened, prefix="screen")).objects["screen.text"] == "Done"


async def test_downloads_in_a_row(visit, site, daemon):
    site.routes["/report"] = 200, {"Content-Disposition": "attachment; filename=report.csv"}, "a,b"
    tab = await visit("""<a href="/report">Served</a> <a href="/report" target="_blank">Blank</a>
        <button onclick="Object.assign(document.createElement('a'),
          {href: window.URL.createObjectURL(new Blob(['a,b'])), download: 'report.csv'}).click()">Made</button>""")
    paths = set()
    for name in ("Served", "Made", "Made", "Blank"):
        effects = await tab.do("click", name)
        (download,) = effects.downloads
        assert (download.name, Path(download.path).read_text(), effects.opened) == ("report.csv", "a,b", [])
        paths.add(download.path)
    assert len(paths) == 4
    assert stat.S_IMODE((daemon.home / "downloads").stat().st_mode) == 0o700


async def test_an_error_page_is_no_success_unless_a_condition_asks_for_it(visit):
    tab = await visit("<a href='/nowhere#top'>Go</a>")
    for response in (await tab.attempt("click", "Go"), await tab.attempt("goto", url="/elsewhere")):
        assert (response.outcome, "got 404" in response.error_message) == ("unverified", True)
    await tab.do("goto", url="/gone", proof="screen.text === 'Not found'")


async def test_only_a_real_use_of_effects_excuses_a_failed_write(visit, site):
    site.routes["/api/save"] = 500, {}, {}
    tab = await visit("""<button onclick="this.after('$effects'); fetch('/api/save', {method: 'POST'})">Go</button>""")
    assert (await tab.attempt("click", "Go", proof="screen.text.includes('$effects')")).outcome == "unverified"
    await tab.do("click", "Go", proof="$effects.requests[0].status === 500")


async def test_a_page_that_does_not_load(visit, site):
    site.routes["/broken"] = lambda _: None
    tab = await visit("")
    response = await tab.attempt("goto", url="/broken")
    assert (response.outcome, "ERR_EMPTY_RESPONSE" in response.error_message) == ("failed", True)
    elsewhere = await tab.attempt("goto", url=f"{site.other}/broken")
    await tab.attach()
    assert (elsewhere.outcome, (await tab.do("back")).navigated_to) == ("failed", f"{site.url}/broken")
    await tab.attach()
    site.routes["/broken"] = "Mended"
    await tab.do("goto", url="/broken", proof="screen.text === 'Mended'")


async def test_a_dead_button_on_a_page_with_no_model(visit):
    tab = await visit("<button onclick='0'>Dead</button><a href=''>Again</a>")
    await tab.do("click", "Again")
    for _ in range(2):
        assert (await tab.attempt("click", "Dead")).outcome == "unverified"
    assert set((await tab.client.get_state(tab.session.app_id, fresh=True)).objects) <= {"log"}


async def test_the_users_own_downloads_stay_theirs(site, serve, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    (folder := tmp_path / "Downloads").mkdir()
    for name in ("during", "after"):
        site.routes[f"/{name}"] = 200, {"Content-Disposition": f"attachment; filename={name}.csv"}, "a,b"
    site.routes["/"] = "<title>Own</title><button onclick='fetch(`/api/slow`, {method: `POST`})'>Save</button>"

    def slow(_):
        browser.open_tab(f"{site.url}/during")
        until((folder / "during.csv").exists, "the download in another tab")
        return {}

    site.routes["/api/slow"] = slow
    with Browser(site.url) as browser:
        async with serve(browser.pid).client() as client, browser.session() as devtools:
            session = await client.wait_for_app("Own")
            response = await session.execute("screen.click", {"target": {"name": "Save"}}, timeout_ms=60_000)
            assert (response.outcome, response.effects.downloads) == ("succeeded", [])
            await evaluate(devtools, "location = '/after'")
            until((folder / "after.csv").exists, "the download after the action")


async def test_a_tab_that_was_opened_before_its_server_came_up(browser, daemon):
    with Site() as gone:
        url = gone.url
    window_id = browser.open_tab(url)
    async with daemon.client() as client, browser.session(window_id) as devtools:
        tab = Tab(client, devtools, window_id)
        await tab.until("location.protocol === 'chrome-error:'")
        with pytest.raises(NSPError, match="ERR_CONNECTION_REFUSED"):
            await (await tab.attach()).screen()
        with Site(int(url.rpartition(":")[2])) as site:
            site.routes["/"] = "Up"
            await (await tab.attach()).do("goto", url=url, proof="screen.text === 'Up'")
    browser.close_tab(window_id)
