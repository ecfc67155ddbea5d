"""Filling in fields of every kind, pressing keys and uploading."""

import base64
import os
import subprocess
from contextlib import suppress

import pytest

from nsp_client import NSPError
from tests.support.tools import ROOT, need_cached

FORM = """<form id="form">
<label>Name <input name="name" value="old"></label> <label>Notes <textarea name="notes"></textarea></label>
<label>Count <input name="count" type="number"></label> <label>Day <input name="day" type="date"></label>
<label>Time <input name="time" type="time"></label> <label>Tint <input name="tint" type="color"></label>
<label>Level <input name="level" type="range" max="10"></label> <label><input name="news" type="checkbox"> News</label>
<label><input name="size" type="radio" value="s" checked> Small</label> <label>
  <input name="size" type="radio" value="l"> Large</label>
<input id="h" name="styled" type="checkbox" hidden><label for="h">Styled</label>
<label>Land <select name="land">
  <option value="">Choose<option value="no">Norway<option value="pe">Peru<option disabled>Mu</select></label>
<label>Tags <select name="tags" multiple><option>a<option>b<option>c</select></label>
<label>Code <input name="code" maxlength="3"></label> <label>Fixed <input readonly></label>
<label>Trimmed <input oninput="this.value = this.value.trim()"></label>
<label>Digits <input oninput="setTimeout(() => (this.value = this.value.replace(/\\D/g, '')), 200)"></label>
</form><script>form.oninput = (e) => log.push([e.target.name, e.target.value, e.isTrusted])</script>"""


async def test_the_browsers_own_fields(visit):
    tab = await visit(FORM)
    values = {
        "Name": "Zoë O'Neil",
        "Notes": "one\ntwo",
        "Count": 12,
        "Trimmed": "a b",
        "Tint": "#ff8800",
        "News": True,
        "Large": "true",
    }
    for name, value in (values | {"Styled": True, "Tags": ["a", "c"]}).items():
        await tab.fill(name, value)
    await tab.run("log.length = 0")
    stepped = [
        ("Day", "2031-12-31"),
        ("Time", "18:30"),
        ("Level", "10"),
        ("Level", 0),
        ("Land", "Peru"),
        ("Land", "no"),
    ]
    for name, value in stepped:
        await tab.fill(name, value)
    heard = [("day", "2031-12-31"), ("time", "18:30"), ("level", "10"), ("level", "0"), ("land", "pe"), ("land", "no")]
    assert await tab.run("log") == [[*each, True] for each in heard]
    assert await tab.run("decodeURIComponent(new URLSearchParams(new FormData(form)))") == (
        "name=Zoë+O'Neil&notes=one\ntwo&count=12&day=2031-12-31&time=18:30&tint=#ff8800&level=0&news=on&size=l"
        "&styled=on&land=no&tags=a&tags=c&code="
    )
    await tab.do("click", {"role": "option", "name": "b"})
    assert (await tab.control("b"))["selected"] is True
    await tab.fill("Name", "")
    await tab.fill("News", False)
    await tab.fill("News", False)
    assert await tab.run("[form.name.value, form.news.checked]") == ["", False]


async def test_a_value_that_does_not_take_is_no_success(visit):
    tab = await visit(FORM)
    for name, value, held in [("Code", "ABCDE", '"ABC"'), ("Digits", "1a2", '"12"'), ("Level", 11, "10")]:
        response = await tab.attempt("fill", name, value=value)
        assert (response.outcome, held in response.error_message) == ("failed", True), response
    await tab.run("log.length = 0")
    refused = [("Land", "Atlantis", "Norway"), ("Day", "31/12/2031", "2031-12-24"), ("Count", "many", "number")]
    for name, value, remedy in [
        *refused,
        ("Small", False, "another"),
        ("News", "maybe", "true or false"),
        ("Fixed", "x", "read-only"),
    ]:
        with pytest.raises(NSPError, match=remedy):
            await tab.attempt("fill", name, value=value, timeout_ms=2000)
    assert await tab.run("log") == []


async def test_widgets_that_the_page_draws(visit):
    tab = await visit("""
        <div id="pick" role="combobox" aria-label="Fruit" aria-expanded="false" tabindex="0">None</div>
        <div id="knob" role="slider" aria-label="Volume" aria-valuenow="10" tabindex="0">o</div>
        <div role="switch" aria-checked="false" onclick="this.ariaChecked = this.ariaChecked !== 'true'">Dark</div>
        <input id="city" aria-label="City"><ul id="hints"></ul><script>
        pick.onmousedown = () => setTimeout(() => {
          document.body.insertAdjacentHTML("beforeend",
            "<ul role=listbox id=fruits><li role=option>Apple<li role=option>Pineapple</ul>");
          fruits.onclick = (e) => { pick.textContent = e.target.textContent; fruits.remove() };
        }, 100);
        knob.onkeydown = (e) => (knob.ariaValueNow = +knob.ariaValueNow + (e.key === "ArrowUp" ? 5 : -5));
        city.onkeyup = () => { clearTimeout(window.t); t = setTimeout(async () => {
          await fetch(`/api/cities?q=${city.value}`);
          hints.innerHTML = `<li onclick="city.value = this.textContent">${city.value}lo</li>`;
        }, 300) }</script>""")
    await tab.fill("Fruit", "apple")
    await tab.fill("Volume", 75)
    await tab.fill("Dark", True)
    assert "Oslo" in (await tab.do("fill", "City", value="Os")).appeared
    await tab.do("click", "Oslo")
    assert await tab.run("[pick.textContent, knob.ariaValueNow, city.value]") == ["Apple", "75", "Oslo"]
    response = await tab.attempt("fill", "Fruit", value="Durian")
    assert (response.outcome, "Pineapple" in response.error_message) == ("failed", True)


async def test_keys(visit):
    tab = await visit("""<input id="a" aria-label="First" value="text"><input id="b" aria-label="Second">
        <script>onkeydown = (e) => log.push([e.key, e.code, e.keyCode, e.ctrlKey, e.isTrusted].join())</script>""")
    await tab.do("press", "First", keys="Control+a")
    for keys in ("Shift+x", "+", "Tab", "é"):
        await tab.do("press", keys=keys)
    assert await tab.run("[a.value, b.value, log[1]]") == ["X+", "é", "a,KeyA,65,true,true"]
    with pytest.raises(NSPError, match=r"screen\.fill"):
        await tab.attempt("press", keys="hello")


async def test_text_never_lands_in_a_field_that_steals_the_focus(visit):
    tab = await visit("<input aria-label='Mine' onfocus='setTimeout(() => thief.focus())'><input id='thief'>")
    with suppress(NSPError):
        await tab.attempt("fill", "Mine", value="secret", timeout_ms=1500)
    assert await tab.run("thief.value") == ""


@pytest.fixture(scope="module")
def editors(tmp_path_factory):
    modules, built = need_cached("editors", "node_modules"), tmp_path_factory.mktemp("editors")
    sources = sorted((ROOT / "tests/targets/web/editors").glob("*.js"))
    command = [modules / ".bin/esbuild", *sources, "--bundle", "--loader:.ttf=empty", f"--outdir={built}"]
    subprocess.run([*command, "--log-level=error"], env=os.environ | {"NODE_PATH": str(modules)}, check=True)
    return built


@pytest.mark.parametrize("editor", ["plain", "prosemirror", "lexical", "quill", "codemirror", "monaco", "ace"])
async def test_rich_text_editors(visit, site, editors, editor):
    site.routes |= {f"/{file.name}": file.read_text() for file in editors.glob(f"{editor}.*")}
    tab = await visit(f"""<link rel="stylesheet" href="/{editor}.css"><div id="editor" style="height: 200px"></div>
        <script src="/{editor}.js"></script>""")
    long = "\n".join(
        f"  line({number}) {{" for number in range(150 if editor in ("codemirror", "monaco", "ace") else 0)
    )
    for text in ["First (line)\nSecond <b>", "x", long or "y", ""]:
        response = await tab.attempt("fill", {"role": "textbox"}, value=text)
        assert (await tab.run("ownText()"), response.outcome) == (text, "succeeded")


async def test_uploads_through_a_hidden_input_and_a_chooser(visit):
    tab = await visit("""<div hidden><input id="hidden" type="file" multiple></div>
          <label>Photo <input id="shown" type="file"></label>
        <button onclick="const i = document.createElement('input'); i.type = 'file'; i.onchange = read;
          setTimeout(() => i.click(), 50)">Attach</button>
        <script>const read = async (e) => { for (const f of e.target.files) log.push(`${f.name} ${await f.text()}`) };
          onchange = read</script>""")
    files = [{"name": name, "base64": base64.b64encode(name.upper().encode()).decode()} for name in ("a.txt", "é.csv")]
    await tab.do("upload", {"css": "#hidden"}, files=files)
    await tab.until("log.length === 2")
    await tab.do("upload", "Photo", files=files[:1])
    await tab.until("log.length === 3")
    await tab.do("upload", "Attach", files=files[1:])
    await tab.until("log.length === 4")
    assert await tab.run("log") == ["a.txt A.TXT", "é.csv É.CSV"] * 2
    for bad in (files, [{"name": "../up", "base64": ""}]):
        with pytest.raises(NSPError):
            await tab.attempt("upload", "Photo", files=bad)


async def test_a_form_that_the_browser_refuses(visit, site):
    tab = await visit("""<form method="post" action="/api/send"><input required aria-label="Name"><button>Send</button>
        <button type="button" onclick="this.after(form.checkValidity())">Check</button></form>""")
    for action, target, options in [
        ("click", "Send", {}),
        ("press", "Name", {"keys": "Enter"}),
        ("press", None, {"keys": "Enter"}),
    ]:
        response = await tab.attempt(action, target, **options)
        assert (response.outcome, "Name: Please fill" in response.error_message) == ("failed", True)
    await tab.do("click", "Send", proof="Object.values(screen.controls).some((control) => control.invalid)")
    assert (await tab.attempt("click", "Check")).outcome == "succeeded"
    assert site.posts == []


async def test_an_editor_that_is_a_frame_and_a_form_of_another_site(visit, site):
    site.routes |= {
        "/pay": "<form method=post action=/api/pay><button>Pay</button></form>",
        "/api/pay": (402, {}, "No"),
    }
    tab = await visit(f"""<input autofocus><iframe src="{site.other}/pay"></iframe><iframe id="editor"></iframe><script>
        editor.contentDocument.write("<body contenteditable aria-label=Rich><p>old</p>");
        editor.contentDocument.close()</script>""")
    await tab.fill("Rich", "new")
    assert await tab.run("editor.contentDocument.body.textContent") == "new"
    assert (await tab.attempt("click", "Pay")).outcome == "unverified"


async def test_a_switch_that_moves_only_when_the_server_agrees(visit, site):
    site.routes["/api/yes"] = lambda _: site.closing.wait(1.5) or {"ok": True}
    site.routes["/api/no"] = {"ok": False}
    ask = "fetch(`/api/${this.id}`, {method: 'POST'}).then((r) => r.json()).then(({ok}) => this.ariaChecked = ok)"
    switch = f'<button role=switch aria-checked=false onclick="{ask}"'
    tab = await visit(f"{switch} id=yes>Heat</button>{switch} id=no>Light</button>")
    await tab.fill("Heat", True)
    assert (await tab.attempt("fill", "Light", value=True)).outcome == "failed"


async def test_a_label_that_is_plain_text_under_its_field(visit):
    tab = await visit("<div><input><div>Genre</div></div><div><input><div>Year</div></div>")
    assert await tab.names() == {("textbox", "Genre"), ("textbox", "Year")}


async def test_a_list_whose_items_have_no_role(visit):
    tab = await visit('<div role=listbox><div onclick="log.push(1)">Home</div><div onclick="log.push(2)">Labels</div>')
    assert ("button", "Labels") in await tab.names()


async def test_an_editor_that_listens_to_keys_alone_and_a_header_with_a_script(visit):
    tab = await visit("""<pre contenteditable aria-label=Query onkeyup="log.push(this.innerText)"></pre>
        <table><thead><tr><td><script>log.length = 0</script>Pick</thead><tr><td><input type=checkbox></table>""")
    await tab.fill("Query", "select 1")
    assert (await tab.run("log"))[-1] == "select 1"
    assert ("checkbox", "Pick") in await tab.names()


async def test_a_one_time_code_is_a_secret(visit):
    tab = await visit('<input aria-label=Digits autocomplete=one-time-code oninput="p.innerText = value"><p id=p>')
    await tab.fill("Digits", "481516")
    assert "481516" not in str(await tab.screen())
