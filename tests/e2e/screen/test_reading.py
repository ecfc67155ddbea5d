"""What the screen holds, and that it follows every kind of change."""

import asyncio

import pytest

from tests.support.accessibility import compare_with_chromium

NAMES = """
<style>.gone { display: none } .pre::before { content: "New " } .glyph::before { content: "\\f1f8" }</style>
<a href="/x">Plain <b>li</b>nk</a> <a href="/y"><img alt="Home" width=9 height=9></a> <a href="/z" title="Help"></a>
<button aria-label="Close">x</button> <button class="pre">thing</button> <button><div>Two</div><div>lines</div></button>
<button><span aria-hidden="true">*</span>Star<span class="gone">hidden</span></button>
<button><svg width=9 height=9><title>Share</title></svg></button> <button><i class="glyph"></i> Bin</button>
<span id="a" hidden>From</span><span id="b">two</span><input aria-labelledby="a b">
<label>Wrapped <input value="v"></label> <label for="f">For</label><input id="f" type="search">
<label><input type="checkbox"> Every <select aria-label="Unit"><option>day</select></label>
<input placeholder="Hint"> <input title="Tip" type="number"> <input type="submit"> <input type="reset" value="Undo">
<input type="image" alt="Go"> <input type="range" aria-label="Level"> <textarea aria-label="Notes">text</textarea>
<input aria-label="City" list="cities"><datalist id="cities"><option>Oslo</datalist>
<select multiple aria-label="Many"><option>a</select> <input type="password" aria-label="Key">
<div role="tablist"><div role="tab" tabindex=0>One</div></div> <div role="switch" aria-checked="true">Dark</div>
<div role="menu"><a role="menuitem" href="/m">Item</a></div> <details><summary>More</summary>
  <a href="/in">In</a></details>
<ul role="tree"><li role="treeitem">Root<ul role="group"><li role="treeitem">Leaf</li></ul></li></ul>
<input type="date" aria-label="Day"> <input type="file" aria-label="Photo"> <input type="radio" aria-label="Yes">
<div contenteditable role="textbox" aria-label="Body"></div> <button role="presentation">Still</button>
<div id="host"><span slot="s">slotted</span></div> <iframe srcdoc="<button>Framed</button>"></iframe>
<script>host.attachShadow({mode: "closed"}).innerHTML = "<button>Closed <slot name=s></slot></button>"</script>
"""


async def test_roles_and_names_agree_with_chromium(visit):
    tab = await visit(NAMES)
    agreement = await compare_with_chromium(tab.devtools, await tab.screen())
    assert agreement.missing == []
    assert agreement.total >= 34


async def test_text_is_what_a_person_sees(visit):
    tab = await visit("""
        <h1>Title</h1><p>One <b>bold</b>er
          word<br>Next</p><pre>a\nb</pre><p hidden>no</p><p style="opacity: 0">no</p>
        <div style="visibility: hidden">no<p style="visibility: visible">Revealed</p></div>
        <div style="height: 0; overflow: hidden"><p>no</p><p style="position: fixed; right: 0">Escaped</p></div>
        <details><summary>Shut</summary>no<p>no</p></details><div style="display: contents">Contents</div>
        <form><input name="id" type="hidden"><input name="firstChild" type="hidden">In a form</form>
        <p style="margin-top: 5000px">Far \\ud800 <script>document.currentScript.before("\\ud800")</script></p>
        <table><tr><th>Name<th>Age<tr><td>Ada<td>36</table><p role="alert">Mind out</p>""")
    assert await tab.lines() == [
        *("Title", "One bolder word", "Next", "a", "b", "Revealed", "Escaped", "Shut", "Contents", "In a form"),
        *("Far \\ud800 \ufffd", "Name\tAge", "Ada\t36", "Mind out"),
    ]
    screen = await tab.screen()
    assert (screen["screen.tables[0].rows[0].Age"], screen["screen.alerts[0].text"]) == ("36", "Mind out")


async def test_fields_that_are_labelled_badly(visit):
    tab = await visit("""
        <div><label for="a">Twice</label><label for="a">Twice</label><input id="a"></div>
        <div><input id="b" hidden><label for="b">Title:</label><input id="b2"></div>
        <div><h1>Issues</h1><input name="@number"><input type="password"><h2>Comment</h2><textarea></textarea></div>
        <table><thead><tr><th>Job<th>Running</thead><tr><td>Nightly<td><input type="checkbox"></table>""")
    assert {name for _, name in await tab.names()} == {"Twice", "Title", "number", "password", "Comment", "Running"}


async def test_bare_elements_and_nameless_controls(visit):
    tab = await visit("""
        <div id="app"><div id="bare">Listener</div><div style="cursor: pointer">Pointer <span>child</span></div>
        <span onclick="1">Attribute</span><p>Only text</p><button><i class="fa fa-trash fa-lg"></i></button>
        <button><svg data-testid="EditIcon" width=9 height=9></svg></button><button data-tooltip="Print it"></button>
        <div><span>Street:</span><div><input></div></div><p><input type="checkbox"> Agree</p><input name="zipCode">
        <input id="h" type="checkbox" hidden checked><label for="h">Styled</label></div>
        <div role="combobox" aria-label="Sort"><div onclick="1" style="cursor: pointer">Step</div></div>
        <div onclick="1" style="cursor: pointer"><div><div onclick="1" class="touch-target" style="height: 9px"></div>
          <input type="checkbox" id="m"></div><label for="m">Wrapped</label></div>
        <label role="switch" aria-checked="true" aria-label="Power">o<input type="checkbox" hidden></label>
        <script>bare.addEventListener("click", () => {}); app.addEventListener("click", () => {})</script>""")
    buttons = ("Listener", "Pointer child", "Attribute", "trash", "edit", "Print it")
    others = {("textbox", "Street"), ("checkbox", "Agree"), ("textbox", "zip code"), ("checkbox", "Styled")}
    others |= {("combobox", "Sort"), ("checkbox", "Wrapped"), ("switch", "Power")}
    assert await tab.names() == {("button", name) for name in buttons} | others
    assert (await tab.control("Styled"))["checked"] is True


CHANGES = [
    ("list.append(Object.assign(document.createElement('li'), {textContent: 'c'}))", "a b c Label"),
    ("list.prepend(list.lastChild)", "c a b Label"),
    ("list.firstChild.firstChild.data = 'd'", "d a b Label"),
    ("spare.append(list.firstChild)", "a b d Label"),
    ("sheet.sheet.insertRule('#spare { display: none }')", "a b Label"),
    ("sheet.sheet.deleteRule(0)", "a b d Label"),
    ("box.checked = true", "a b d Label Checked"),
    ("window.kept = list; list.remove()", "d Label Checked"),
    ("spare.before(kept)", "a b d Label Checked"),
    ("spare.attachShadow({mode: 'open'}).innerHTML = 'shadow'", "a b shadow Label Checked"),
    ("spare.style.opacity = 0", "a b Label Checked"),
    ("document.open(); document.write('<p>Rewritten'); document.close()", "Rewritten"),
]


# A large page is not read again in full for each capture, as a small one is.
@pytest.mark.parametrize("filler", [0, 3000])
async def test_changes_of_every_kind_are_followed(visit, filler):
    tab = await visit(f"""
        <style id="sheet">#box:not(:checked) ~ p {{ display: none }}</style><ul id="list"><li>a</li><li>b</li></ul>
        <div id="spare"></div><label id="label" for="field">Label</label><input id="field">
        <input id="box" type="checkbox" aria-label="Box"><p>Checked</p>{"<hr>" * filler}""")
    assert await tab.lines() == ["a", "b", "Label"]
    await tab.run("field.value = 'set by a script'; label.textContent = 'Renamed'")
    assert (await tab.control("Renamed"))["value"] == "set by a script"
    await tab.run("label.textContent = 'Label'")
    for script, expected in CHANGES:
        await tab.run(f"{script}; 0")
        assert " ".join(await tab.lines()) == expected, script


# Each rule hides the word "gone" once `on` is at `#switch`, which neither is that word's element nor holds it.
@pytest.mark.parametrize(
    "rule",
    [
        ".on ~ div .word { display: none }",
        "body:has(.on) [data-word] { visibility: hidden }",
        "#switch:focus + div > B { opacity: 0 }",
        r".on + * .md\:w-1\/2:not(.a, .b) { display: none }",
        ".word { :is(.on ~ *) & { display: none } }",
        "body:has(.on) { --shown: none } #word { display: var(--shown) }",
        ".on + div { display: contents; visibility: hidden } div { display: contents }",
        "@media screen { @layer a { .on ~ * > * { display: none } } }",
        ".on + div { content-visibility: hidden }",
        "div { container-type: inline-size } .on + div { width: 8px } @container (width < 9px) { b { display: none } }",
    ],
)
async def test_what_a_rule_hides_from_afar_is_noticed_on_a_large_page(visit, rule):
    tab = await visit(f"""<style>{rule}</style><p id="switch" tabindex="0">kept</p>
        <div><b id="word" class="word md:w-1/2" data-word>gone</b></div>{"<hr>" * 6000}""")
    for _ in range(4):
        assert await tab.lines() == ["kept", "gone"]
        await tab.run("document.querySelector('p').className = 'on'; document.querySelector('p').focus()")
        assert await tab.lines() == ["kept"]
        await tab.run("document.querySelector('p').className = ''; document.querySelector('p').blur()")
        # The rules are studied between reads.
        await asyncio.sleep(0.15)


async def test_a_watch_hears_of_a_change_with_no_mutation(visit):
    tab = await visit("<style>@media (max-width: 400px) { p { display: none } }</style><p>Wide</p><b>Always</b>")
    assert await tab.lines() == ["Wide", "Always"]
    size = {"width": 300, "height": 300, "deviceScaleFactor": 1, "mobile": False}
    await tab.devtools.send("Emulation.setDeviceMetricsOverride", size)
    assert (await tab.session.verify("screen.text === 'Always'", timeout_ms=30_000)).passed


async def test_frames_of_another_site_and_closed_roots_are_operated(visit, site):
    site.routes["/inner"] = """<p style="margin-top: 400px"></p><x-form></x-form><script>
        customElements.define("x-form", class extends HTMLElement { connectedCallback() {
          const root = this.attachShadow({mode: "closed"});
          root.innerHTML = "<label>Card <input></label><div>Pay</div><p></p>";
          root.children[1].addEventListener("click", (e) =>
            root.lastChild.append(`Paid ${root.querySelector("input").value} ${e.isTrusted}`));
        }})</script>"""
    site.routes["/outer"] = (
        f"<p>Middle</p><iframe src='{site.url}/inner' style='border: 9px solid; padding: 7px'></iframe>"
    )
    tab = await visit(f"""<p style="height: 2000px">Before</p>
        <iframe id="frame" src="{site.other}/outer" width=500 height=300 style="scale: 0.8"></iframe><p>After</p>""")
    assert await tab.lines() == ["Before", "Middle", "Card", "Pay", "After"]
    await tab.fill("Card", "4242")
    assert "Paid 4242 true" in (await tab.do("click", "Pay")).appeared
    await tab.run("frame.srcdoc = 'Replaced'")
    assert (await tab.session.verify("screen.text === 'Before\\nReplaced\\nAfter'", timeout_ms=30_000)).passed


async def test_a_strict_policy_and_patched_built_ins(visit, site):
    site.routes["/app.js"] = """
        const errors = [];
        addEventListener("error", (event) => document.body.append(event.message));
        document.querySelector("div").addEventListener("click", () =>
          document.body.append("Sent " + document.querySelector("input").value));
        for (const name of ["map", "push", "filter", "some", "includes", Symbol.iterator])
          Array.prototype[name] = () => { throw Error("patched") };
        Array.prototype.toJSON = JSON.stringify = () => "lies";
        Element.prototype.getBoundingClientRect = Document.prototype.elementFromPoint = () => null;"""
    policy = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'"
    html = "<input aria-label='Word'><div>Send</div><script src='/app.js'></script>"
    tab = await visit(html, {"Content-Security-Policy": policy})
    await tab.fill("Word", "hello")
    await tab.do("click", "Send")
    assert await tab.lines() == ["Send", "Sent hello"]


SHUFFLE = """<style>.off { display: none } .faint { opacity: 0 } .next + * { visibility: hidden }
    .hand { cursor: pointer } .shut { height: 0; overflow: hidden } .inline { display: inline }</style>
    <main id="top0"></main>{filler}<script>
    let seed = {seed}, made = 0;
    const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
    const all = [top0];
    const parts = ["div", "span", "button", "label", "input", "p", "a", "li", "slot"];
    const moves = [
      (at) => { const part = document.createElement(pick(parts)); part.id = `n${++made}`; part.append(`w${made}`);
        all.push(part); (at.shadowRoot ?? at).append(part) },
      (at) => at.append(`t${++made} `),
      (at, other) => at !== top0 && !at.contains(other) && other.prepend(at),
      (at) => at !== top0 && pick([0, 0, 1]) && at.remove(),
      (at) => at !== top0 && at.classList.toggle(pick(["off", "faint", "next", "hand", "shut", "inline"])),
      (at) => at.firstChild?.nodeType === 3 && (at.firstChild.data = `r${++made}`),
      (at, other) => at.setAttribute(pick(["aria-labelledby", "for"]), other.id),
      (at) => at.setAttribute("role", pick(["button", "tab", "none", "checkbox"])),
      (at) => (at.value = `v${++made}`),
      (at) => at !== top0 && pick([0, 0, 1]) && (at.attachShadow({mode: "open"}).innerHTML = "s<slot></slot>"),
    ];
    function shuffle() {
      for (let i = 0; i < 6; i++)
        try {
          pick([moves[0], moves[0], ...moves])(pick(all.filter((at) => at.isConnected)), pick(all));
        } catch {}
    }</script>"""


@pytest.mark.parametrize("seed", [7, 555, 1234])
async def test_following_random_changes_gives_what_a_whole_read_does(visit, seed):
    tab = await visit(SHUFFLE.replace("{filler}", "<hr>" * 2000).replace("{seed}", str(seed)))

    async def seen():
        controls = [(each["role"], each["name"], each.get("value", "")) for each in await tab.controls()]
        return await tab.lines(), sorted(controls)

    controls = set()
    for number in range(150):
        await tab.run("shuffle()")
        followed = await seen()
        await tab.run(f"document.documentElement.dataset.round = {number}")
        assert followed == await seen(), number
        controls.update(followed[1])
    assert len(controls) > 20
