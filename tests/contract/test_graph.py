"""Every walker reads the same object graph alike, and a condition on it says what the app would."""

import pytest

from nsp_client import NSPPreconditionError
from tests.support.key_vectors import STEPS

TRUTHS = [
    "{0}.tags.size === 1 && {0}.tags.has('new') && {0}.seen.size === 0",
    "{0}.prices.size === 1 && {0}.prices.get(7) === 2.5 && !{0}.prices.has(8)",
    "{0}.labels.absent === undefined",
    "{0}.shelf.includes({0}.picked) && {0}.picked !== {0}.shelf[0]",
    "{0}.door.room.name === 'Annex' && {0}.door.room === {0}",
]
# By the kind that they need. All are true in the app, and NSP must say so.
TOLD = {
    "balance": [
        "k.balance < k.price && k.balance === 20000000000000000000n && k.price - k.balance === 4n * k.balance",
        "k.balance === '20000000000000000000' && k.balance > 1e19",
    ],
    "share": [
        "k.share > k.cap && k.share > 33.333 && k.share !== 33",
        "k.tenth + k.fifth === 0.3 && k.tenth * 3 <= 0.3",
    ],
    "level": ["k.level === 'HIGH' && k.level !== k.floor && ['HIGH'].includes(k.level) && `${k.floor}` === 'LOW'"],
    "took": ["k.took > k.limit"],
    "sent": ["Date.parse(k.seen) - Date.parse(k.sent) === 500 && k.sent.startsWith('2030-01-01')"],
    "banned": ["k.banned.has('Mallory') && k.banned.size === 1"],
    "queue": ["k.queue.a === 1 && k.queue.size === 1 && !k.queue.has('b') && !k.queue.has('paused')"],
}
# These are true as well, and NSP may be unable to tell.
NEVER_DENIED = {
    "share": ["k.share * 2 > 66", "k.share + k.cap < 41", "[k.tenth, k.fifth].reduce((a, b) => (a += b)) === 0.3"],
    "level": ["k.level > k.floor", "k.level > 1", "k.level === 2", "k.level > 'LOW'", "k.floor < 1", "k.level & 2"],
    "took": ["k.took - k.limit > 0", "Math.max(k.took, k.limit) > 0"],
    "sent": [
        "k.seen > k.sent",
        "k.sent === '2030-01-01T00:00:00+00:00'",
        "+k.seen > +k.sent",
        "k.sent.year !== undefined",
    ],
    "banned": ["k.banned.has('mallory')", "k.banned.includes('MALLORY')"],
    "queue": ["k.queue.paused"],
    "plan": ["k.plan.seats === 99"],
}


@pytest.fixture
def annex(live):
    live.app.tell("annex")
    return f"{live.root}.annex"


def row(key, number):
    fields = {"id": number, "sender": f"user{number}@example.com", "subject": f"Subject {number}", "size": number}
    return {f"{key}.{name}": value for name, value in (fields | {"unread": True}).items()}


async def test_the_graph_has_the_same_keys(live, annex):
    state = await live.session.read(f"{annex}.", fresh=True)
    plain = {"name": "Annex", "tags[0]": "new", "seen": [], 'prices["7"]': 2.5, "labels": {}, "door.room": "[circular]"}
    expected = plain | row("shelf[0]", 0) | row("shelf[1]", 1) | row("picked", 1)
    graph = {key: value for key, value in state.objects.items() if not key.startswith(f"{annex}.kinds.")}
    assert graph == {f"{annex}.{key}": value for key, value in expected.items()}


async def test_any_name_makes_the_same_key_and_an_expression_for_its_value(live, annex):
    for name in STEPS:
        live.app.tell(f"label x{name.encode().hex()}")
    expected = {f"{annex}.labels{step}": 1 for step in STEPS.values()}
    assert (await live.session.read(f"{annex}.labels", fresh=True)).objects == expected
    assert (await live.session.verify(" && ".join(f"{key} === 1" for key in expected), 100)).passed


async def test_a_map_keeps_the_apps_order_as_it_changes(live, annex):
    """That of a Java `HashMap` of letters is the alphabet's. In Go and Rust it is random."""
    for name in "bdca":
        live.app.tell(f"label x{name.encode().hex()}")
        order = (await live.session.verify(f"[...{annex}.labels.keys()].join('')", 100)).computed_value
    order = "".join(sorted(order)) if live.app.label in ("go", "rust") else order
    assert order == ("abcd" if live.app.runtime in ("jvm", "native") else "bdca")


async def test_a_condition_agrees_with_the_app(live, annex):
    for truth in (each.format(annex) for each in TRUTHS):
        verdicts = [await live.session.verify(text, 100) for text in (truth, f"!({truth})")]
        assert [verdict.passed for verdict in verdicts] == [True, False], verdicts[0].explanation


async def test_a_value_that_shows_as_text_or_in_part_never_gives_the_opposite(live, annex):
    shown = {"balance": "20000000000000000000", "level": "HIGH"}
    state = await live.session.read(f"{annex}.kinds", fresh=True)
    for kind in live.app.kinds:
        if kind in shown:
            assert state.objects[f"{annex}.kinds.{kind}"] == shown[kind]
        for truth in TOLD.get(kind, ()):
            verdict = await live.session.verify(f"(k => {truth})({annex}.kinds)", 100)
            assert verdict.passed, (truth, verdict.explanation)
        for truth in NEVER_DENIED.get(kind, ()):
            verdict = await live.session.verify(f"(k => [Boolean({truth})])({annex}.kinds)", 100)
            assert verdict.computed_value == [True] or "cannot tell" in verdict.explanation, truth


async def test_what_is_computed_or_redacted_cannot_be_told(live, annex):
    for key, condition in [(f"{annex}.hasErrors", "!{}"), (f"{live.root}.password", "{}.length >= 8")]:
        verdict = await live.session.verify(condition.format(key), 100)
        assert not verdict.passed
        assert f"cannot tell, as `{key}`" in verdict.explanation


@pytest.mark.methods
async def test_any_path_runs_and_a_returned_object_can_be_passed_on(live, annex):
    async def call(action, *arguments, proof, **options):
        schema = live.session.actions.get(action)
        names = [p.name for p in schema.parameters] if schema else [{"resize": "size"}[action.rpartition(".")[2]]]
        done = await live.session.execute(action, dict(zip(names, arguments, strict=True)), True, proof, **options)
        assert done.success, done.error_message
        return done

    await live.session.refresh(fresh_probe=True)
    live.app.tell("rows 50")
    await call(f"{live.root}.rows[40].resize", 7, proof=f"{live.root}.rows[40].size === 7")
    made = (await call(f"{annex}.makeRow", 9, proof="$result.id === 9")).result_key
    await call(f"{annex}.shelve", {"$key": made}, proof=f"{annex}.shelf[2].id === 9")
    await call(f"{made}.resize", 3, proof=f"{annex}.shelf[2].size === 3")
    with pytest.raises(NSPPreconditionError, match="cannot tell"):
        await call(f"{made}.resize", 4, proof="true", precondition=f"!{annex}.hasErrors")
    assert len((await call(f"{annex}.dashes", 100_000, proof="$result.length === 100000")).result) == 100_000
