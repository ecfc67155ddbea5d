"""Tools that a page declares through WebMCP."""

import asyncio

SHOP = """<a href="/away">Away</a><script>
    document.modelContext.registerTool({
      name: "add-to-cart", description: "Adds one.",
      execute: async ({size, lines}) => String(log.push(size, lines[0].count)),
      inputSchema: {
        type: "object", required: ["size"], $defs: {line: {type: "object", properties: {count: {type: "integer"}}}},
        properties: {size: {type: "string", enum: ["S", "M"]}, lines: {type: "array", items: {$ref: "#/$defs/line"}}},
      },
    });
    document.modelContext.registerTool({
      name: "peek", description: "Fails.", annotations: {readOnlyHint: true},
      execute: async () => { throw new Error("closed") },
    });
    onpageshow = (event) => (window.isRestored = event.persisted)</script>"""
ADD = 'tools["add-to-cart"]'


async def actions_once(tab, is_right):
    async with asyncio.timeout(30):
        while not is_right(actions := (await tab.client.get_state(tab.session.app_id, fresh=True)).actions):
            await asyncio.sleep(0.02)
    return actions


async def test_tools_come_with_their_schemas_and_outlive_a_trip_back(visit, site):
    site.routes["/away"] = "Away"
    tab = await visit(SHOP)
    actions = await actions_once(tab, lambda actions: "tools.peek" in actions)
    size, lines = actions[ADD].parameters
    assert (actions[ADD].reversibility, actions["tools.peek"].reversibility) == ("irreversible_write", "read")
    assert (size.allowed_values, lines.json_schema["items"]["properties"]) == (
        ["S", "M"],
        {"count": {"type": "integer"}},
    )
    assert "closed" in (await tab.session.execute("tools.peek")).error_message

    await tab.do("click", "Away")
    await actions_once(tab, lambda actions: ADD not in actions)
    await tab.do("back")
    assert await tab.run("isRestored")
    await actions_once(tab, lambda actions: ADD in actions)
    assert (await tab.session.execute(ADD, {"size": "M", "lines": [{"count": 2}]})).outcome == "succeeded"
    assert await tab.run("log") == ["M", 2]


async def test_a_form_that_waits_for_the_user(visit):
    tab = await visit("""<form id="form" toolname="book" tooldescription="Books.">
        <input name="guest"><button>Book</button></form><script>form.onsubmit = (event) => {
          event.preventDefault();
          log.push(event.agentInvoked);
          if (event.agentInvoked) event.respondWith(Promise.resolve(`Booked ${form.guest.value}`));
        }</script>""")
    actions = await actions_once(tab, lambda actions: "tools.book" in actions)
    assert "waits for the user" in actions["tools.book"].description
    response = await tab.session.execute("tools.book", {"guest": "Ada"}, timeout_ms=3000)
    assert (response.outcome, "did not send it" in response.error_message) == ("failed", True)
    await tab.until("!form.matches(':tool-form-active')")

    booking = asyncio.ensure_future(tab.session.execute("tools.book", {"guest": "Bo"}))
    await tab.until("form.guest.value === 'Bo'")
    await tab.run("form.querySelector('button').click()")
    assert ((await booking).result, await tab.run("log")) == ("Booked Bo", [True])
