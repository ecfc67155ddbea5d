import asyncio

import pytest

from nsp_client import (
    NSPInvalidRequestError,
    NSPIrreversibleNotConfirmedError,
    NSPNotFoundError,
    NSPPreconditionError,
)
from tests.targets.warehouse import PASSWORD

pytestmark = pytest.mark.methods


def call(live, method, *arguments, **options):
    """Names the arguments by position, as a build without debug information has no names for them."""
    action = f"{live.root}.{method}"
    names = [parameter.name for parameter in live.session.actions[action].parameters]
    return live.session.execute(action, dict(zip(names, arguments, strict=False)), **options)


async def test_an_action_runs_once_and_proves_its_effect(live):
    calls, quantity = int(live.app.tell("calls")), f"{live.root}.items[0].quantity"
    old = (await live.session.refresh(fresh_probe=True)).objects[quantity]
    done = await call(live, "restock", "A-1", 4, verify_expression=f"{quantity} === before.{quantity} + 4")
    assert (done.outcome, done.success, done.result) == ("succeeded", True, old + 4)
    assert not done.verification.already_true
    assert (quantity, old, old + 4) in [(change.path, change.before, change.after) for change in done.changed_fields]
    assert live.session.get(quantity) == old + 4
    assert int(live.app.tell("calls")) == calls + 1


async def test_a_cached_read_has_the_effect_of_an_action_that_returned(live):
    done = await call(live, "restock", "B-2", 1)
    assert (await live.client.get_state(live.session.app_id)).objects[f"{live.root}.items[1].quantity"] == done.result
    assert "no condition was checked" in done.verification.explanation


async def test_text_travels_as_data(live):
    text = "\"); throw 1; // '`${x}` \\ </script> \u2028 \x00 é 😀"
    assert (await call(live, "echo", text)).result == text


async def test_a_condition_that_never_holds_is_unverified(live):
    done = await call(live, "restock", "A-1", 1, verify_expression=f"!{live.root}.open", verify_timeout_ms=100)
    assert (done.outcome, done.success, done.executed) == ("unverified", False, True)


async def test_the_apps_exception_is_reported_without_its_secret(live):
    done = await call(live, "fail")
    assert done.outcome == "failed"
    assert "the door is locked" in done.error_message
    assert PASSWORD not in done.error_message


async def test_whatever_is_refused_does_not_run(live):
    calls = live.app.tell("calls")
    for error, options in (
        (NSPIrreversibleNotConfirmedError, {"verify": False}),
        (NSPPreconditionError, {"precondition": f"{live.root}.name === 'Annex'"}),
        (NSPInvalidRequestError, {"verify_expression": "1 +"}),
    ):
        with pytest.raises(error):
            await call(live, "restock", "A-1", 1, **options)
    with pytest.raises(NSPInvalidRequestError, match="colour"):
        await live.session.execute(f"{live.root}.restock", {"colour": "red"})
    with pytest.raises(NSPNotFoundError, match="restock"):
        await live.session.execute(f"{live.root}.restok")
    assert not (await call(live, "restock", "A-1", 1, dry_run=True)).executed
    assert live.app.tell("calls") == calls


async def test_repeats_of_an_idempotency_key_run_nothing(live):
    calls = int(live.app.tell("calls"))
    tries = await asyncio.gather(*(call(live, "restock", "A-1", 2, idempotency_key="once") for _ in range(5)))
    assert len({(done.action_id, done.result) for done in tries}) == 1
    assert int(live.app.tell("calls")) == calls + 1
    with pytest.raises(NSPInvalidRequestError):
        await call(live, "restock", "A-1", 3, idempotency_key="once")


async def test_no_answer_is_unknown_and_the_app_stays_usable(live):
    done = await call(live, "hang", timeout_ms=2000)
    assert (done.outcome, done.success) == ("unknown", False)
    assert (await call(live, "echo", "still here")).result == "still here"


async def test_steps_run_functions_in_order_and_stop_at_one_that_throws(live):
    calls = int(live.app.tell("calls"))
    restock = f"{live.root}.restock"
    given = dict(zip((p.name for p in live.session.actions[restock].parameters), ("A-1", 1), strict=True))
    steps = [
        {"action": restock, "parameters": given},
        {"action": f"{live.root}.fail"},
        {"action": restock, "parameters": given},
    ]
    done = await live.session.execute("screen.steps", {"steps": steps})
    assert (done.outcome, done.result, int(live.app.tell("calls"))) == ("failed", {"steps_done": 1}, calls + 1)
