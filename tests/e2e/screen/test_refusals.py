"""Apps that refuse a write with a status of 200, or with none."""

import json

import pytest
from websockets.asyncio.server import serve

from tests.e2e.screen.site import redirect

FORM = """<form method=post action=/save><input name=title aria-label=Title><button>Save</button></form>"""
HINTS = "<p>Name<p>It must be unique<p>Colour<p>Size<p>Weight"


def saving(script):
    return f"""<input aria-label=Title><button onclick="save()">Save</button><div id=out></div><script>
        const post = () => fetch("/api/save", {{method: "POST"}}).then((reply) => reply.text());
        async function save() {{ {script} }}</script>"""


def showing(html):
    return saving(f"out.innerHTML = {json.dumps(html)}")


async def submit(tab, title="Tea"):
    steps = [
        {"action": "screen.fill", "parameters": {"target": {"name": "Title"}, "value": title}},
        {"action": "screen.click", "parameters": {"target": {"name": "Save"}}},
    ]
    return await tab.attempt("steps", steps=steps)


@pytest.mark.parametrize(
    ("page", "said"),
    [
        (saving("alert('Error adding it')"), "Error adding it"),
        (showing(f"<p role=alert>That name cannot be used</p>{HINTS}"), "That name cannot be used"),
        (showing("Title is required"), "Title is required"),
        (showing("<table><tr><td>Nimi<td><span class='invalid-feedback'>Ei kelpaa</span></table>"), "Ei kelpaa"),
        (showing(f"A group of that name already exists{HINTS}"), "already exists"),
        (saving("document.querySelector('input').ariaInvalid = 'true'"), "'Title' is marked as invalid"),
    ],
)
async def test_a_complaint_on_the_screen_is_no_success(visit, page, said):
    for response in (await (await visit(page)).attempt("click", "Save"), await submit(await visit(page))):
        assert (response.outcome, response.verification.passed) == ("unverified", False)
        assert said in response.error_message


@pytest.mark.parametrize(
    "page",
    [
        saving("confirm('This cannot be undone. Go on?')"),
        showing("<p role=status>Checked, with no errors</p>"),
        showing(HINTS),
        showing("<p class='text-error'>Three days late"),
        showing("<table><tr><td>Build 7<td>Failed to start</table>"),
        saving("out.textContent = `Added: ${document.querySelector('input').value}`"),
    ],
)
async def test_hints_data_and_the_users_own_words_are_no_complaint(visit, page):
    response = await submit(await visit(page), "Sorry, could not sign in")
    assert response.outcome == "succeeded", response.error_message


async def test_a_write_that_is_refused_again_in_the_same_words(visit):
    tab = await visit(saving("await post(); out.innerHTML = '<p class=error>Ei kelpaa'"))
    assert [(await tab.attempt("click", "Save")).outcome for _ in range(2)] == ["unverified"] * 2


async def test_filling_in_a_form_is_no_success_if_its_button_does_nothing(visit):
    response = await submit(await visit(saving("")))
    assert (response.outcome, response.result) == ("unverified", {"steps_done": 2})
    assert (await submit(await visit(saving("log.push({saved: true})")))).outcome == "succeeded"


async def test_a_condition_outweighs_a_complaint_unless_it_held_beforehand(visit):
    tab = await visit(saving("out.append('Tea already exists')"))
    for outcome in ("succeeded", "unverified"):
        assert (await tab.attempt("click", "Save", proof="screen.text.includes('Tea')")).outcome == outcome


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (f"<p>Ei kelpaa</p>{FORM}", "unverified"),
        (f"<p>Tickets must have a summary</p>{HINTS}", "unverified"),
        (f"<p>Settings saved</p>{FORM}", "succeeded"),
        ("<h1>A newer version exists</h1><button>Save</button><button>Cancel</button>", "unverified"),
        (redirect("/again"), "succeeded"),
        (redirect("/flash"), "unverified"),
    ],
)
async def test_a_form_that_the_server_draws_again(visit, site, answer, outcome):
    site.routes |= {"/save": answer, "/again": FORM, "/flash": f"<p class='flash-error'>Ei kelpaa</p>{HINTS}"}
    assert (await submit(await visit(FORM))).outcome == outcome


@pytest.mark.parametrize(
    ("answer", "with_condition", "without"),
    [
        ({"success": False, "message": "No"}, "unverified", "unverified"),
        ({"data": {"add": None}, "errors": [{"message": "No"}]}, "unverified", "unverified"),
        ({"jsonrpc": "2.0", "id": 1, "error": {"code": 7}}, "unverified", "unverified"),
        ({"data": {"add": {"userErrors": [{"message": "Taken"}]}}}, "unverified", "unverified"),
        ({"data": {"add": {"__typename": "ConflictError"}}}, "unverified", "unverified"),
        ({"form": {"errors": {"title": ["Taken"]}}}, "succeeded", "unverified"),
        ({"arguments": {}, "result": "invalid or corrupt file"}, "succeeded", "unverified"),
        ({"data": {"add": {"id": 1, "errors": []}}}, "succeeded", "succeeded"),
        ({"id": 1, "title": "Build 7", "success": False, "error": "Out of memory"}, "succeeded", "succeeded"),
    ],
)
async def test_an_answer_that_says_no(visit, site, answer, with_condition, without):
    site.routes["/api/save"] = answer
    tab = await visit(saving("out.append('Tea'); await post()"))
    assert (await tab.attempt("click", "Save", proof="screen.text.includes('Tea')")).outcome == with_condition
    assert (await tab.attempt("click", "Save")).outcome == without


@pytest.mark.parametrize("send", ["socket.send('save')", "socket.readyState === 1 && socket.send('save')"])
async def test_an_edit_is_no_success_while_the_pages_socket_is_down(visit, send):
    async def echo(socket):
        async for message in socket:
            await socket.send(message)

    async def save(count):
        return await tab.attempt("click", "Save", proof=f"screen.text.includes('Row {count}')")

    async with serve(echo, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        connect = f"window.socket = new WebSocket('ws://127.0.0.1:{port}')"
        tab = await visit(saving(f"{send}; out.textContent = `Row ${{log.push(0)}}`") + f"<script>{connect}</script>")
        await tab.until("socket.readyState === 1")
        assert (await save(1)).outcome == "succeeded"
    await tab.until("socket.readyState === 3")
    response = await save(2)
    assert (response.outcome, "lost its WebSocket" in response.error_message) == ("unverified", True)
    async with serve(echo, "127.0.0.1", port):
        await tab.run(f"void ({connect})")
        await tab.until("socket.readyState === 1")
        assert (await save(3)).outcome == "succeeded"


def graphql(site, names):
    def answer(request):
        sent = json.loads(request.body)
        if "names" in sent["query"]:
            return None if "stale" in sent["query"] and site.closing.wait() else {"data": {"names": names}}
        is_taken = sent["variables"]["name"] in names
        names.extend([] if is_taken else [sent["variables"]["name"]])
        return {"data": {"createName": {"userErrors": [{"code": 7}] * is_taken}}}

    site.routes["/graphql"] = answer
    return saving("""
        const ask = (query, variables, signal) =>
          fetch("/graphql", {method: "POST", body: JSON.stringify({query, variables}), signal}).then((r) => r.json());
        const name = document.querySelector("input").value;
        ask("query stale { names }" + " ".repeat(5000), {}, AbortSignal.timeout(50)).catch(() => {});
        await ask("mutation ($name: String!) { createName(name: $name) { userErrors { code } } }", {name});
        await ask("{ names }");
        out.append(Object.assign(document.createElement("p"), {textContent: name}))""")


async def test_a_graphql_write_is_judged_by_its_mutation_and_not_by_the_queries_around_it(visit, site, daemon):
    names = []
    tab = await visit(graphql(site, names))
    done = await submit(tab)
    assert done.outcome == "succeeded"
    try:
        await tab.session.learn("add", [done], {"name": "Tea"})
        for name, outcome in ((" Green  tea", "succeeded"), ("Tea", "unverified")):
            assert (await tab.session.execute("add", {"name": name}, verify_timeout_ms=30_000)).outcome == outcome
    finally:
        for path in (daemon.home / "signatures").glob("*.toml"):
            path.unlink()
    assert names == ["Tea", " Green  tea"]


async def test_data_that_is_only_found_during_a_click_is_not_its_effect(visit):
    tab = await visit("""<user-profile id=profile></user-profile><button onclick="0">Save</button>
        <script>customElements.define("user-profile", class extends HTMLElement {})</script>""")
    for field in ("friends", "albums", "letters"):
        await tab.session.refresh(fresh_probe=True)
        await tab.run(f"profile.{field} = [{{title: 'One', year: 1}}, {{title: 'Two', year: 2}}]")
        assert (await tab.attempt("click", "Save")).outcome == "unverified"
