"""Values that the state shows as text or as a double, from an agent's tags to the answer."""

import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsp_server.engine.marking import Marking
from nsp_server.expression.messages import Question
from nsp_server.model.marks import NO_MARK
from nsp_server.probes import wire
from tests.support.states import FACETS, ledger_of


def typed(*tag):
    return {"$typed": tag}


APP = {
    "wei": 20 * 10**18,
    "iccid": "89014103211118510720",
    "third": typed("decimal", "1/3"),
    "none": typed("decimal", "0"),
    "tiny": typed("decimal", "1.00000000000000000001E-7"),
    "price": typed("decimal", 19.99),
    "high": typed("label", "HIGH", 2),
    "low": typed("label", "LOW", 0),
    "paid": typed("label", "PAID", "paid"),
    "version": typed("label", "1.10.0"),
    "id": typed("label", "0000abcd-0000-0000-0000-000000000010"),
    "took": typed("label", "PT10M"),
    "opens": typed("label", "09:30"),
    "url": typed("label", "http://localhost/?a=1"),
    "name": "10",
    "at": "2030-01-01T00:00:00Z",
}


def capture_of(values, **more):
    return wire.decode_capture(json.dumps({"values": {f"a.{name}": value for name, value in values.items()}, **more}))


async def answer(evaluator, values, expression):
    """None if it cannot tell."""
    ledger, capture = ledger_of(), capture_of(values)
    ledger.commit(capture.values, (), FACETS, Marking().admit(capture, capture.values, {}, None))
    evaluation = await evaluator.evaluate([ledger], lambda: Question(expression))
    assert evaluation.threw is None
    return None if evaluation.unknown else evaluation.passed


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("a.wei + 1n === 20000000000000000001n && [a.wei].includes('20000000000000000000')", True),
        ("a.iccid.length === 20 && a.name < '9' && a.name + 1 === '101' && a.name.foo === undefined", True),
        ("a.third > 0.3333333333333333 && a.third === '2/6' && a.tiny > 1e-7 && a.none === 0", True),
        ("a.third * 3 === 1", None),
        ("!a.none", None),
        ("a.price * 3 === 59.97 && 20 - a.price === 0.01 && a.price % 0.01 === 0", True),
        ("[a.price, 0.02, -20.01].reduce((sum, each) => (sum += each)) === 0", None),
        ("a.price.scale === 2", None),
        ("a.high > a.low && a.high === 2 && a.high == 2 && a.high + 1 === 3 && [a.high].includes(2)", True),
        ("a.high > 'LOW'", None),
        ("a.low", False),
        ("a.low ? 1 : 0", None),
        ("Math.max(a.high, a.low) > 1", None),
        ("a.paid === 'paid' && a.paid === 'PAID' && ['paid'].includes(a.paid) && 'is ' + a.paid === 'is PAID'", True),
        ("a.paid === 'open' || a.paid === null || a.paid === 0", False),
        ("new Set(['paid']).has(a.paid)", None),
        ("new Set(['PAID']).has(a.paid)", True),
        ("a.version > '1.9.0'", None),
        ("a.version.startsWith('1.') && a.version !== '1.1.0' && JSON.stringify(a.version) === '\"1.10.0\"'", True),
        ("a.id === a.id.toUpperCase()", None),
        ("a.id === a.id.replace('0010', '0001')", False),
        ("a.took > 'PT9M' && a.took === 'PT600S' && a.opens < '10:00' && a.opens === '09:30:00'", True),
        ("a.took === 600", None),
        ("a.url.hostname !== 'localhost'", None),
        ("a.url.search !== '?a=1'", None),
        ("a.at < '2030-01-02' && a.at >= '2030' && a.at !== '2030-01-01T00:00:01Z' && a.at.search(/T/) === 10", True),
        ("a.at > '2030-01-01T00:00:00.5Z'", None),
        ("a.at === '2030-01-01T05:00:00+05:00'", None),
    ],
)
async def test_it_gives_the_apps_answer_or_cannot_tell(evaluator, expression, expected):
    assert await answer(evaluator, APP, expression) is expected


amounts = st.decimals(-(10**5), 10**5, places=2)


@settings(max_examples=60)
@given(amounts, amounts, st.sampled_from("+-*"))
async def test_arithmetic_on_amounts_is_the_apps(evaluator, x, y, operator):
    exact = {"+": x + y, "-": x - y, "*": x * y}[operator]
    values = {"x": typed("decimal", float(x)), "y": typed("decimal", float(y))}
    assert await answer(evaluator, values, f"a.x {operator} a.y === {exact}")
    assert await answer(evaluator, values, f"a.x {operator} a.y < {exact + Decimal('0.0001')}")


def test_a_mark_goes_with_the_value_that_it_came_with():
    marking, first = Marking(), capture_of({"x": 10**30, "y": typed("label", "A")})
    marks = marking.admit(first, first.values, {}, None)
    later = capture_of({"x": "text"}, removed=["a.y"])
    assert marking.admit(later, later.values, marks, None) == dict.fromkeys(marks, NO_MARK) != {}


def test_a_result_has_its_marks():
    value, marks = wire.decode_result({"sums": [10**30, {"$typed": ["decimal", 0.5]}]})
    assert value == {"sums": [str(10**30), 0.5]}
    assert [(*group.keys, group.mark.kind) for group in marks] == [
        ("$result.sums[0]", "integer"),
        ("$result.sums[1]", "decimal"),
    ]
