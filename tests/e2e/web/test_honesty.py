"""What NSP must not claim: a model that it missed, data that the app has dropped, or a key with a new meaning."""

import os
import shutil
import subprocess

import pytest

from nsp_server.model.capture import WalkLimits
from nsp_server.model.errors import NspError
from tests.support.tools import ROOT, need_cached

GUESTS = {"guestItems[0].guest": "Ada Byron"}
LISTS = """
    const draw = (q, id) => {
      const u = document.body.appendChild(document.createElement("pre"));
      u.textContent = q.map((j) => Object.values(j)[0]).join("\\n");
      u.onclick = () => q;
    };
"""


async def test_a_made_up_key_keeps_its_meaning_across_a_reload(visit):
    page = await visit(
        "{"
        + LISTS
        + """if (!location.hash) draw([{file: "Minutes"}, {file: "Agenda"}]);
             draw([{guest: "Ada Byron"}]); }"""
    )
    assert page.state == {"fileItems[0].file": "Minutes", "fileItems[1].file": "Agenda", **GUESTS}
    await page.run("location.hash = 'guests'; location.reload()")
    await page.until(lambda state: len(state) == 1)
    assert page.state == GUESTS


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize("second", ["guest", "file"])
async def test_keys_do_not_depend_on_the_order_of_the_search(visit, order, second):
    parts = (
        '((a) => { one.textContent = a[0].file; one.onclick = () => a; })([{file: "Minutes"}]);',
        f'((b) => {{ two.textContent = b[0].{second}; two.onclick = () => b; }})([{{{second}: "Agenda"}}]);',
    )
    html = "".join(f"<pre id={('one', 'two')[i]}></pre>" for i in order)
    page = await visit("".join(parts[i] for i in order), html=html)
    other = "guestItems[0].guest" if second == "guest" else "fileItems2[0].file"
    assert page.state == {"fileItems[0].file": "Minutes", other: "Agenda"}


async def test_rows_that_the_state_does_not_hold_mean_that_the_model_was_missed(visit):
    page = await visit("var retries = 3, todos;", html="<ul><li>Press Enter to add</ul>")
    assert page.confidence.figure == 1
    await page.run("document.querySelector('ul').innerHTML += '<li>Buy milk'")
    await page.until(lambda _: page.confidence.figure == 0)
    await page.run("todos = ['Buy milk', 'Buy eggs']; document.querySelector('ul').innerHTML += '<li>Buy eggs'")
    await page.until(lambda _: page.confidence.figure == 1)


async def test_a_table_that_the_server_drew_is_unread(visit):
    html = "<table id=users><thead><tr><th>Name<th>Mail</thead><tr><td>ada<td>ada@example.com</table>"
    page = await visit("var pageSize = 20, recent = [];", html=html)
    assert page.confidence.figure == 0
    assert [each.what for each in page.confidence.unread] == ["The table `users` on the screen"]


VIEW = """
    window[Symbol.for("open")] = (q) => {
      const main = document.createElement("main");
      const api = {file: (f) => q.push({file: f})};
      main.textContent = q[0].file;
      main.onclick = () => api.file("Draft");
      document.body.replaceChildren(main);
    };
    window[Symbol.for("open")]([{file: "Minutes"}]);
"""


@pytest.mark.parametrize("leave", ["document.body.replaceChildren()", "document.body.firstChild.onclick = null"])
async def test_the_next_read_lacks_what_the_app_has_dropped_and_nothing_runs_on_it(visit, leave):
    page = await visit(VIEW)
    assert (page.state, list(page.actions)) == ({"items[0].file": "Minutes"}, ["api.file"])
    await page.run(leave)
    assert (await page.capture(), page.actions) == ({}, {})
    with pytest.raises(NspError, match="no function"):
        await page.call("api.file", arg1="Late")


async def test_the_next_read_has_what_took_its_place(visit):
    page = await visit(VIEW)
    await page.run('window[Symbol.for("open")]([{file: "Agenda"}])')
    assert await page.capture() == {"items[0].file": "Agenda"}
    await page.call("api.file", arg1="Notes")
    assert await page.capture() == {"items[0].file": "Agenda", "items[1].file": "Notes"}


async def test_a_list_that_nothing_known_holds_goes_when_the_app_lets_go_of_it(visit):
    page = await visit("""window[Symbol.for("timer")] = ((q) => setInterval(() => q, 1000))([{file: "Minutes"}]);
                          document.body.append("Minutes");""")
    assert page.state == {"items[0].file": "Minutes"}
    await page.run('clearInterval(window[Symbol.for("timer")])')
    assert await page.capture() == {}


async def test_the_next_read_lacks_a_component_that_has_been_unmounted(visit, pages):
    shutil.copy(need_cached("frameworks", "node_modules", "preact", "dist", "preact.mjs"), pages.folder / "preact.js")
    page = await visit("""
        import("./preact.js").then(({Component, h, render}) => {
          class Inbox extends Component { state = {mail: ["Hello"]}; archive() {} render() { return "Inbox"; } }
          class Drafts extends Component { state = {drafts: ["Dear"]}; discard() {} render() { return "Drafts"; } }
          (window[Symbol.for("go")] = (next) => render(h(next ? Drafts : Inbox), document.body))();
        });
    """)
    await page.until(lambda _: "inbox.archive" in page.actions)
    await page.run('window[Symbol.for("go")](1)')
    assert (await page.capture(), list(page.actions)) == ({"drafts.drafts[0]": "Dear"}, ["drafts.discard"])


@pytest.mark.parametrize("editor", ["prosemirror", "lexical", "codemirror"])
async def test_an_editor_reads_as_its_text_now_and_never_as_its_first(visit, pages, editor):
    modules, source = need_cached("editors", "node_modules"), ROOT / f"tests/targets/web/editors/{editor}.js"
    command = [
        modules / ".bin/esbuild",
        source,
        "--bundle",
        "--minify",
        f"--outdir={pages.folder}",
        "--log-level=error",
    ]
    subprocess.run(command, env=os.environ | {"NODE_PATH": str(modules)}, check=True)
    page = await visit(html=f'<div id="editor"></div><script src="{editor}.js"></script>')
    assert page.state == {"editors[0].text": "Old text"}
    await page.run("document.querySelector('[contenteditable]').focus(); document.execCommand('selectAll')")
    await page.run("new Promise(requestAnimationFrame)")
    await page.session.send("Input.insertText", {"text": "New words"})
    await page.until(lambda state: "New words" in state["editors[0].text"])
    assert page.state == {"editors[0].text": await page.run("ownText()")}


async def test_machinery_is_cut_and_can_be_read_by_its_key(visit):
    page = await visit("""
        var ngos = [{name: "Oxfam"}], kit = {version: "1.2", keys: {TAB: 9}};
        for (let i = 0; i < 50; i++) kit[`helper${i}`] = () => i;
    """)
    assert (page.state, page.cuts["kit"][0]) == ({"ngos[0].name": "Oxfam"}, "machinery")
    assert (await page.connection.read("kit.keys", WalkLimits())).values == {"kit.keys.TAB": 9}
    assert page.confidence.reasons == {
        "ngos": "Taken: it is a global of the app's own.",
        "kit": "Left out: it is a library, a namespace of classes or a tool's global.",
    }


async def test_a_librarys_global_is_neither_state_nor_actions(visit):
    page = await visit("""
        var toolkit = {version: "1.2", keys: {TAB: 9}, isTouch: false};
        for (let i = 0; i < 50; i++) toolkit[`helper${i}`] = () => i;
    """)
    assert (page.state, page.actions) == ({}, {})
