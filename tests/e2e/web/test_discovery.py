"""The general ways in. tests/e2e/apps drives real builds of each framework."""

import asyncio

from tests.e2e.web.pages import PATIENCE_S

SHOW = "document.body.innerHTML = '<button>Go</button><ul id=\"print-queue\"></ul>';"


async def test_a_reassigned_variable_in_a_minified_closure_is_read_live(visit):
    page = await visit(
        SHOW
        + """((b, u) => {
          let q = [{file: "Minutes"}];
          const d = () => (u.innerHTML = q.map((j) => `<li>${j.file}`).join(""));
          const a = {enqueue(f) { q = [...q, {file: f}]; d(); }};
          b.onclick = () => a.enqueue("Agenda");
          d();
        })(...document.body.children);"""
    )
    assert page.state == {"printQueue[0].file": "Minutes"}
    for number in range(1, 30):
        await page.call("app.enqueue", arg1=f"Page {number}")
        assert (await page.capture())[f"printQueue[{number}].file"] == f"Page {number}"


async def test_a_model_that_the_app_has_replaced_gives_its_key_to_the_new_one(visit):
    page = await visit(
        SHOW
        + """window[Symbol.for("draw")] = (q) => {
          const u = document.querySelector("ul");
          u.innerHTML = q.map((j) => `<li>${j.file}`).join("");
          u.firstChild.onclick = () => q;
        };
        window[Symbol.for("draw")]([{file: "Minutes"}]);"""
    )
    assert page.state == {"printQueue[0].file": "Minutes"}
    await page.run('window[Symbol.for("draw")]([{file: "Agenda"}])')
    await page.until(lambda state: state == {"printQueue[0].file": "Agenda"})


async def test_private_fields_of_a_custom_element_in_a_shadow_root(visit):
    page = await visit("""
        customElements.define("tally-counter", class extends HTMLElement {
          #count = 0;
          increment() { this.#count += 1; }
        });
        document.body.appendChild(document.createElement("div")).attachShadow({mode: "open"})
          .append(document.createElement("tally-counter"));
    """)
    await page.call("tallyCounter.increment")
    assert await page.capture() == {"tallyCounter.count": 1}


async def test_a_frame_of_the_same_origin_is_read_and_another_origins_is_not(visit, pages):
    (pages.folder / "inner.html").write_text("<script>var chat = {host: location.hostname}</script>")
    foreign = pages.site.replace("127.0.0.1", "localhost")
    page = await visit(
        html=f'<iframe name="ours" src="inner.html"></iframe><iframe src="{foreign}/inner.html"></iframe>'
    )
    assert page.state == {"ours.chat.host": "127.0.0.1"}


async def test_late_globals_and_functions_are_found(visit):
    page = await visit("var early = 1")
    await page.run("window.late = {count: 2}; const later = 3; function greet() {}")
    await page.until(lambda state: state == {"early": 1, "late.count": 2, "later": 3} and "greet" in page.actions)


async def test_a_list_that_only_a_timer_holds_is_found_on_the_heap(visit):
    page = await visit(
        SHOW + '((q) => setInterval(() => q, 1000))([{file: "Minutes", copies: 2}]); document.body.append("Minutes");'
    )
    assert page.state == {"items[0].file": "Minutes", "items[0].copies": 2}


async def test_a_store_and_the_screen_both_push_their_changes(visit):
    page = await visit("""
        var store = ((state, listeners) => ({
          getState: () => state,
          subscribe: (fn) => (listeners.add(fn), () => listeners.delete(fn)),
          dispatch(action) { state = {last: action.type}; listeners.forEach((fn) => fn()); },
        }))({last: null}, new Set());
    """)
    for change in ("store.dispatch({type: 'sold'})", "document.body.append('Sold')", "store.dispatch({type: 'paid'})"):
        await page.capture()
        await page.run(change)
        await asyncio.wait_for(page.pushed.wait(), PATIENCE_S)
    assert await page.capture() == {"store.last": "paid"}


async def test_a_page_without_a_model_has_no_state(visit):
    page = await visit("document.body.onclick = () => {}", html="<h1>Opening hours</h1>")
    assert (page.state, page.actions) == ({}, {})


async def test_a_signature_can_name_what_only_the_search_finds(visit):
    signature = """
        name = "Printer"
        discover = false
        match = { runtime = "v8", has = ["ready"] }
        state = { "queue.first" = "printQueue[0].file", "queue.size" = "$state('printQueue').length" }
    """
    script = """var ready = true;
        ((q, [b, u]) => { u.innerHTML = `<li>${q[0].file}`; b.onclick = () => q; })(
          [{file: "Minutes"}], document.body.children);"""
    page = await visit(SHOW + script, signature=signature)
    assert page.state == {"queue.first": "Minutes", "queue.size": 1}
