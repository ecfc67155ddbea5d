"""Clicks, hovering, scrolling and dragging, on pages that make them hard."""

import pytest

from nsp_client import NSPError


async def refusal(work):
    with pytest.raises(NSPError) as raised:
        await work
    return raised.value


async def test_a_click_is_trusted_and_in_a_mouses_order(visit):
    tab = await visit("""<button id="b">Go</button><canvas id="c" width=200 height=100></canvas><script>
        const types = "pointerover mousemove pointerdown mousedown focus pointerup mouseup click dblclick contextmenu";
        for (const type of types.split(" "))
          b.addEventListener(type, (e) => log.push(e.isTrusted && type + (e.shiftKey ? "+shift" : "")));
        c.onclick = (e) => log.push([e.offsetX, e.offsetY])</script>""")
    await tab.do("click", "Go")
    expected = ["pointerover", "mousemove", "pointerdown", "mousedown", "focus", "pointerup", "mouseup", "click"]
    assert await tab.run("log.splice(0)") == expected
    await tab.do("click", "Go", count=2, modifiers=["Shift"])
    assert (await tab.run("log.splice(0)"))[-2:] == ["click+shift", "dblclick+shift"]
    await tab.do("click", "Go", button="right")
    assert "contextmenu" in await tab.run("log.splice(0)")
    await tab.do("click", {"css": "canvas"}, at=[30, 70])
    assert await tab.run("log.at(-1)") == [30, 70]
    assert "outside" in str(await refusal(tab.attempt("click", {"css": "canvas"}, at=[300, 0])))


async def test_a_menu_that_opens_on_hover(visit):
    tab = await visit("""<style>li ul { display: none } li:hover ul { display: block }</style>
        <ul><li><span>File</span><ul><li><button onclick="log.push('export')">Export</button></ul></ul>""")
    assert "Export" in (await tab.do("hover", {"text": "File"})).appeared
    await tab.do("click", "Export")
    assert await tab.run("log") == ["export"]


async def test_controls_that_a_row_shows_only_under_the_pointer(visit):
    card = "<div class='card'><h3>{0}</h3><p>Empty</p><button onclick='log.push(`{0}`)'>Edit</button></div>"
    tab = await visit(
        "<style>.card:not(:hover) button { display: none }</style>" + "".join(map(card.format, ["Gym", "Work"]))
    )
    for name in ("Work", "Gym"):
        await tab.do("click", {"name": "Edit", "within": name})
    assert await tab.run("log") == ["Work", "Gym"]


async def test_sticky_bars_toasts_and_animations(visit):
    tab = await visit("""<style>@keyframes slide { from { translate: 500px } }</style>
        <header style="position: fixed; top: 0; height: 70%; width: 100%; background: grey"
          onclick="log.push('header')">Bar</header>
        <div style="height: 2000px"></div><button id="b" onclick="log.push(this.getAnimations().length)">Save</button>
          <div style="height: 2000px"></div>
        <div id="toast" hidden style="position: fixed; inset: 0" onclick="log.push('toast')">Cookies</div>""")
    await tab.do("click", "Save")
    await tab.run("toast.hidden = false")
    error = await refusal(tab.attempt("click", "Save", timeout_ms=1500))
    assert (error.code, "Cookies" in str(error)) == ("target_blocked", True)
    await tab.run("setTimeout(() => { toast.remove(); b.style.animation = 'slide 0.6s linear' }, 200)")
    await tab.do("click", "Save")
    assert await tab.run("log") == [0, 0]


async def test_a_disabled_button_is_waited_for(visit):
    tab = await visit("<button id='b' disabled onclick='log.push(1)'>Send</button>")
    assert "disabled" in str(await refusal(tab.attempt("click", "Send", timeout_ms=1000)))
    await tab.run("setTimeout(() => (b.disabled = false), 200)")
    await tab.do("click", "Send")
    assert await tab.run("log") == [1]


ROWS = """<ul id="list"></ul><script>
    for (const name of ["Ada", "Bob", "Cy"]) list.insertAdjacentHTML("beforeend", `<li><span>${name}</span>
      <button style="position: absolute; left: 200px">Delete</button>`);
    for (const type of ["mousedown", "click"]) list.addEventListener(type, (e) =>
      log.push(`${type} ${e.target.closest("li")?.firstChild.textContent}`));
    const reorder = () => list.append(list.firstChild);
    const recycle = () => { const [a, b] = list.querySelectorAll("span");
      [a.textContent, b.textContent] = [b.textContent, a.textContent] };
    </script>"""


@pytest.mark.parametrize("trick", ["reorder", "recycle"])
async def test_a_list_that_changes_under_the_pointer(visit, trick):
    tab = await visit(ROWS)
    await tab.run(f"list.addEventListener('mousemove', {trick}, {{once: true}})")
    await tab.do("click", {"name": "Delete", "within": "Bob"})
    assert await tab.run("log.splice(0)") == ["mousedown Bob", "click Bob"]
    await tab.run(f"addEventListener('mousedown', {trick}, {{once: true}})")
    await tab.attempt("click", {"name": "Delete", "within": "Bob"})
    assert not {"click Ada", "click Cy"} & set(await tab.run("log"))


async def test_a_frame_that_slides_over_the_target_gets_no_press(visit):
    tab = await visit("""<button onmousemove="f.style.top = 0" onclick="log.push('button')">Go</button>
        <iframe id="f" style="position: fixed; top: 300px; left: 0"
          srcdoc="<body onmousedown='parent.log.push(0)' style='margin: 0; height: 99px'>"></iframe>""")
    assert (await refusal(tab.attempt("click", "Go", timeout_ms=2000))).code == "target_blocked"
    assert await tab.run("log") == []


async def test_virtual_and_endless_lists(visit):
    tab = await visit("""<div id="port" role="list" aria-label="Rows" style="height: 200px; overflow: auto">
          <div id="all" style="height: 20000px; position: relative"></div></div>
        <script>
        for (let i = 0; i < 12; i++) all.insertAdjacentHTML("beforeend", `<div role="listitem"
          style="position: absolute"><span></span> <button>Open</button></div>`);
        all.onclick = (e) => log.push(e.target.previousElementSibling.textContent);
        (port.onscroll = () => [...all.children].forEach((row, i) => {
          const n = Math.floor(port.scrollTop / 20) + i;
          row.style.top = `${n * 20}px`; row.firstChild.textContent = `Row ${n}`;
        }))()</script>""")
    first = next(control for control in await tab.controls() if control["within"].startswith("Row 0"))
    assert "Row 105 Open" in (await tab.do("scroll", {"css": "#port"}, by=[0, 2000])).appeared
    await refusal(tab.attempt("click", first))
    await tab.do("click", {"name": "Open", "within": "Row 105"})
    assert await tab.run("log") == ["Row 105"]
    assert (await tab.do("scroll")).appeared

    tab = await visit("""<div id="feed" style="min-height: 150vh"></div><p id="end">Loading</p><script>
        new IntersectionObserver(([e]) => e.isIntersecting && fetch("/api/more").then(() =>
          feed.insertAdjacentHTML("beforeend",
            `<p style="height: 200vh">Page ${feed.children.length}`))).observe(end)</script>""")
    for page in range(2):
        assert (await tab.do("scroll", {"text": "Loading"})).appeared == [f"Page {page}"]


async def test_drag_and_drop_of_both_kinds(visit):
    tab = await visit("""<p id="card" draggable="true">Card</p><p id="knob" style="user-select: none">Knob</p>
        <p id="near" style="height: 80px">Near</p><p id="far" style="margin-top: 3000px; height: 80px">Far</p><script>
        card.ondragstart = (e) => e.dataTransfer.setData("text", "card");
        knob.onpointerdown = () => addEventListener("pointerup", (e) => log.push(`knob on ${e.target.id}`),
          {once: true});
        for (const zone of [near, far]) {
          zone.ondragover = (e) => e.preventDefault();
          zone.ondrop = (e) => log.push(`${e.dataTransfer.getData("text")} on ${zone.id}`);
        }</script>""")
    for source in ("Card", "Knob"):
        for zone in ("Near", "Far"):
            await tab.do("drag", {"text": source}, to={"text": zone})
    assert await tab.run("log") == ["card on near", "card on far", "knob on near", "knob on far"]


@pytest.mark.parametrize("mark", ["role=dialog", "class=modal"])
async def test_a_modal_keeps_what_it_covers_from_competing(visit, mark):
    tab = await visit(f"""<button onclick="log.push('page')">Save</button><div style="position: fixed; inset: 0"></div>
        <div {mark} style="position: fixed; top: 40%; left: 40%">
          <button onclick="log.push('dialog')">Save</button></div>""")
    await tab.do("click", "Save")
    assert await tab.run("log") == ["dialog"]


async def test_a_page_that_hydrates_late(visit, site):
    site.routes["/late"] = """<button id="b">Like</button><script>
        setTimeout(() => b.addEventListener("click", () => b.after("Liked")), 1500)</script>"""
    tab = await visit(site.routes["/late"])
    assert "Like Liked" in (await tab.do("click", "Like")).appeared
    await tab.do("goto", url="/late")
    assert "Like Liked" in (await tab.do("click", "Like")).appeared


@pytest.mark.parametrize("state", ["hidden", "frozen"])
async def test_a_tab_in_the_background_acts_now(visit, browser, state):
    async def put_away(tab):
        browser.open_tab("about:blank")
        await tab.until("document.hidden")

    tab = await visit(
        """<button onclick="app.paint()">Paint</button><script>
        app = {marks: ["first"], paint() { return new Promise((done) => requestAnimationFrame(() => setTimeout(() =>
          done(this.marks.push("next")), 20))) }}
        </script>""",
        before=put_away,
    )
    for number, action in enumerate([("app.paint", {}), ("screen.click", {"target": {"name": "Paint"}})], 2):
        if state == "frozen":
            await tab.devtools.send("Page.setWebLifecycleState", {"state": "frozen"})
        assert (await tab.session.execute(*action, verify_timeout_ms=30_000)).outcome == "succeeded"
        assert await tab.run("app.marks.length") == number


@pytest.mark.parametrize("mark", ["class=modal", "role=dialog"])
async def test_the_dialog_on_top_need_not_be_the_last_in_the_page(visit, mark):
    sheet = "position: fixed; inset: 0; background: #0006; padding: 30vh"
    tab = await visit(f"""
        <div id=ask {mark} style="{sheet}; z-index: 2" hidden>Close it?
          <button onclick="log.push('ask'); ask.hidden = true">Cancel</button></div>
        <div {mark} style="{sheet}; z-index: 1">New record
          <button onclick="log.push('form'); ask.hidden = false">Cancel</button></div>""")
    assert (await tab.do("click", "Cancel")).dialog.startswith("Close it?")
    for _ in range(2):
        await tab.do("click", "Cancel")
    assert await tab.run("log") == ["form", "ask", "form"]


@pytest.mark.parametrize("closed", ["position: absolute; top: -100%", "position: fixed; top: 0; translate: 100vw"])
async def test_a_dialog_that_is_closed_by_its_position_alone(visit, closed):
    tab = await visit(f"""<style>div {{ {closed}; left: 0; width: 100%; height: 100%; transition: 0.2s }}
          div:target {{ top: 0; translate: 0 }}</style>
        <a href="#ask">Open</a><div id=ask role=dialog>Sure? <a href="#">No</a></div>""")
    assert await tab.lines() == ["Open"]
    assert (await tab.do("click", "Open")).dialog == "Sure? No"
    await tab.do("click", "No", proof="screen.dialogs.length === 0")
