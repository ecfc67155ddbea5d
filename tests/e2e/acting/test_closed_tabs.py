import asyncio

import pytest

NEVER = "desk.people.length === 99"


@pytest.mark.parametrize("waits_for", ["its condition", "its function"])
async def test_a_tab_that_closes_under_an_action_ends_it_and_leaves_the_daemon_serving(desk, waits_for):
    await desk.run("""
        window.began = new Promise((begin) => {
          const add = desk.add;
          desk.add = (name) => (begin(), name === "its function" ? new Promise(() => {}) : add.call(desk, name));
        }), 0
    """)
    acting = asyncio.create_task(
        desk.session.execute(
            "desk.add", {"name": waits_for}, verify_expression=NEVER, verify_timeout_ms=30_000, auto_refresh=False
        )
    )
    await desk.run("began.then(() => new Promise((done) => setTimeout(done, 1000)))")
    desk.browser.close_tab(desk.window_id)
    async with asyncio.timeout(10):
        assert (await acting).outcome in ("unknown", "unverified")
        assert all(app.window_id != desk.window_id for app in await desk.client.list_apps())
