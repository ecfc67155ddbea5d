import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from nsp_server.expression.messages import Question
from nsp_server.expression.pool import rewind
from nsp_server.model.capture import Cut
from nsp_server.model.errors import NspError
from nsp_server.model.state import Context
from tests.support.states import FACETS, become, flatten, ledger_of, trees

INBOX = {"emails": [{"id": 2}, {"id": 1}], "count": 2}


def ask(evaluator, ledger, expression, **more):
    return evaluator.evaluate([ledger], lambda: Question(expression, **more))


def as_text(values):
    """Equal for values that JavaScript cannot tell apart."""
    return {
        key: repr(int(value) if type(value) is float and value.is_integer() else value) for key, value in values.items()
    }


@settings(max_examples=60)
@given(st.lists(trees, min_size=2, max_size=4))
async def test_every_key_evaluates_to_its_own_value_as_the_state_changes(evaluator, history):
    ledger = ledger_of()
    for tree in history:
        with ledger.baseline() as baseline:
            old = dict(ledger.values)
            become(ledger, app=tree)
            before = [rewind(ledger, baseline)]
        assert as_text({key: (await ask(evaluator, ledger, key)).value for key in ledger.values}) == as_text(
            ledger.values
        )
        assert as_text(flatten("app", (await ask(evaluator, ledger, "app")).value)) == as_text(ledger.values)
        was = {key: (await ask(evaluator, ledger, f"before.{key}", before=before)).value for key in old}
        assert as_text(was) == as_text(old)


async def test_the_context_is_in_scope(evaluator):
    facets = structs.replace(FACETS, context=Context(url="http://mail/#inbox", view="inbox"))
    assert (await ask(evaluator, ledger_of(facets), "context.url.includes('inbox') && context.view == 'inbox'")).passed


@pytest.mark.parametrize(
    ("expression", "complaint"),
    [
        ("inbox.count >", "position 14"),
        ("inbox.count === = 2", "position 17"),
        ("1; 2", "position"),
        ("1) || (2", "position"),
        ("", "position"),
        ("inbox.count = 0", "write ==="),
        ("delete inbox.count", "only read"),
        ("() => inbox.count", "function"),
    ],
)
async def test_a_faulty_expression_is_refused_with_its_cause(evaluator, expression, complaint):
    with pytest.raises(NspError, match=complaint) as refusal:
        await ask(evaluator, ledger_of(inbox=INBOX), expression)
    assert refusal.value.code == "invalid_expression"


@pytest.mark.parametrize(
    "expression",
    [
        "(() => { for (;;); })()",
        "(() => { for (;;) try { for (;;); } catch {} })()",
        "(function f() { return f() + 1; })()",
        "/(a+)+$/.test('a'.repeat(99) + 'b')",
        "Array(2 ** 31).join('')",
        "'x'.repeat(2 ** 30).repeat(8)",
        "Array.from({ length: 2 ** 31 }, () => [])",
        "JSON.parse('['.repeat(1e6))",
    ],
)
async def test_an_endless_or_huge_expression_is_stopped_while_others_are_served(evaluator, expression):
    ledger = ledger_of(inbox=INBOX)
    hostile, innocent = await asyncio.gather(
        ask(evaluator, ledger, expression), ask(evaluator, ledger, "inbox.count === 2"), return_exceptions=True
    )
    assert isinstance(hostile, NspError), hostile
    assert innocent.passed
    assert (await ask(evaluator, ledger, "inbox.count")).value == 2


@pytest.mark.parametrize(
    "vandal",
    [
        "globalThis.left = 1",
        "Array.prototype.some = () => true",
        "Object.prototype.left = 1",
        "inbox.emails.sort((a, b) => a.id - b.id)",
        "inbox.emails.pop()",
        "Object.assign(inbox, { count: 9 })",
        "Function('left = 1')()",
    ],
)
async def test_an_expression_leaves_nothing_for_the_next(evaluator, vandal):
    ledger = ledger_of(inbox=INBOX)
    await asyncio.gather(ask(evaluator, ledger, vandal), return_exceptions=True)
    after = await ask(evaluator, ledger, "[typeof left, typeof {}.left, [0].some(Boolean), inbox]")
    assert after.value == ["undefined", "undefined", False, INBOX]


@pytest.mark.parametrize(
    "expression",
    ["rows.every(row => row > 0)", "rows[5]", "(() => { try { return rows[5]; } catch { return true; } })()"],
)
async def test_reaching_cut_data_voids_the_answer(evaluator, expression):
    ledger = ledger_of(structs.replace(FACETS, truncated=(Cut("rows", "values", "list", 9),)), rows=[1, 2])
    evaluation = await ask(evaluator, ledger, expression)
    assert (evaluation.passed, evaluation.wanted.within) == (False, "rows")
    known = await ask(evaluator, ledger, "rows.length === 9 && rows[1] === 2")
    assert (known.passed, known.wanted) == (True, None)
