"""No call ends a Node app for want of a function that the caller could not give."""

import pytest

from nsp_client import NSPInvalidRequestError

STORE = """
const later = (id, then) => setTimeout(() => { store.rows.push(id); then(null, id); }, 5);
globalThis.store = {
  rows: [{ id: 0 }],
  flush(k, complete) { setTimeout(() => complete(null, k), 5); },
  wipe(...args) { const end = args.pop(); setTimeout(() => end(null, args.length), 5); },
  send({ to, callback }) { setTimeout(() => callback(to), 5); },
  *migrate() { store.rows.push("migrated"); },
  wrapped: (...args) => void later(...args),
  waiting: (...args) => new Promise(() => later(...args)),
};
process.on("uncaughtException", () => process.exit(9));
"""


@pytest.fixture(scope="module")
async def app(node_app):
    return await node_app(STORE)


@pytest.mark.parametrize(("action", "result"), [("flush", 7), ("wipe", 1)])
async def test_a_callback_is_known_by_its_use(app, action, result):
    assert (await app.session.execute(f"store.{action}", {"arg1": 7})).result == result


async def test_a_field_that_is_called_is_refused(app):
    with pytest.raises(NSPInvalidRequestError, match="needs a function as `callback`"):
        await app.session.execute("store.send", {"arg1": {"to": "ann"}})


async def test_a_generator_that_nobody_iterates_is_no_success(app):
    done = await app.session.execute("store.migrate")
    assert (done.outcome, "has not run" in done.error_message) == ("failed", True)


async def test_the_app_outlives_a_callback_that_the_source_hides(app):
    await app.session.execute("store.wrapped", {"arg1": 1})
    failed = await app.session.execute("store.waiting", {"arg1": 2})
    assert (failed.outcome, "then is not a function" in failed.error_message) == ("failed", True)
    assert app.ask("store.rows[1]") == "1"


async def test_the_apps_own_crash_still_ends_it(node_app):
    app = await node_app(STORE)
    await app.session.execute("store.waiting", {"arg1": 1})
    app.ask("null.x")
    assert app.process.wait(30) == 9
