"""Dropped objects, guards, cuts and marks: the places where an answer could be false."""

import pytest

from nsp_server.model.capture import Mark
from nsp_server.model.errors import NspError
from nsp_server.probes.interface import Call, Guard, Returned, Stale
from tests.support.calls import answer_to
from tests.targets.jvm import jdks
from tests.targets.jvm.program import PATIENT, attached, java


@pytest.fixture(scope="module", params=[17, "newest"])
def app(request):
    with java(jdks.compiled("market", 17), "market.Market", version=request.param) as running:
        yield running


@pytest.fixture
async def mirror(app):
    async with attached(app.pid) as opened:
        yield opened


async def test_a_replaced_variable_is_never_read_or_called(app, mirror):
    for _ in range(30):
        number = int(app.tell("replace").split()[0])
        assert (await mirror.capture())["cart.id"] == number
        app.tell("replace")
        assert await mirror.call("cart.add", amount=5) == 5
        assert app.tell("show") == f"{number + 1} 5"


async def test_a_dropped_object_is_gone_from_the_next_read(app, mirror):
    assert mirror.values["session.visits"] == 0
    app.tell("logout")
    assert "session.visits" not in await mirror.capture()
    app.tell("login")


async def test_a_librarys_object_is_cut_and_read_by_its_key(mirror):
    assert not mirror.under("Market.request")
    assert mirror.cuts["Market.request.headers"].reason == "machinery"
    read = await mirror.connection.read("Market.request.headers", PATIENT)
    assert read.values == {"Market.request.headers.values.Accept": "text/plain"}


async def test_only_what_is_sure_to_end_and_takes_no_lock_is_a_read(mirror):
    risks = {name: mirror.actions[f"cart.{name}"].reversibility for name in ("spin", "locked", "sign")}
    assert risks == {"spin": "irreversible_write", "locked": "irreversible_write", "sign": "read"}


async def test_an_argument_that_is_left_out_keeps_its_place(app):
    signature = """name = "M"\n[match]\nruntime = "jvm"\nidentity = "market.Market"
        [actions.send]
        call = "Market.send"
        parameters = [
            { name = "to", type = "string" },
            { name = "cc", type = "string", required = false },
            { name = "bcc", type = "string", required = false },
        ]"""
    async with attached(app.pid, signature) as mirror:
        assert await mirror.call("send", to="a", bcc="c") == "a,null,c"
        assert await mirror.call("send", to="a") == "a,null,null"


async def test_a_call_is_stale_if_what_was_checked_has_changed(app, mirror):
    first = await mirror.connection.read("Market.rows[0].id", PATIENT)
    for guard in (Guard(("Market.rows[0].id",)), Guard(fetched={"Market.rows[0].id": first.digest}, limits=PATIENT)):
        call = Call("Market.rows[0].add", {"amount": 0}, 60_000, guard=guard)
        await mirror.capture()
        assert isinstance((await mirror.connection.invoke(call)).answer, Returned)
        app.tell("swap")
        assert (await mirror.connection.invoke(call)).answer == Stale()
        app.tell("swap")


async def test_a_call_gets_the_object_that_was_checked(app, mirror):
    call = Call("Market.idOf", {"cart": {"$key": "Market.queue[0]"}}, 60_000, guard=Guard(("Market.queue[0].id",)))
    app.tell("turn")
    try:
        ran = 0
        while ran < 50:
            checked = (await mirror.capture())["Market.queue[0].id"]
            exchange = await mirror.connection.invoke(call)
            for capture in filter(None, (exchange.before, exchange.after)):
                mirror._absorb(capture)
            if isinstance(exchange.answer, Returned):
                assert exchange.answer.value == checked
                ran += 1
    finally:
        app.tell("rest")


async def test_sets_maps_and_shared_objects_are_marked(mirror):
    marks = {key: marked.mark for marked in mirror.last.marks for key in marked.keys}
    assert marks["Market.tags"] == Mark(kind="set")
    assert marks["Market.byNumber"] == Mark(kind="map")
    # The list owns it, though the field is nearer.
    assert marks["Market.selected"] == Mark(same="Market.rows[1]")


async def test_an_edit_past_the_cut_of_a_string_is_seen(app, mirror):
    before = mirror.cuts["Market.essay"].revision
    app.tell("edit")
    await mirror.capture()
    assert mirror.cuts["Market.essay"].revision > before


async def test_a_large_result_is_whole(mirror):
    text, items, shared, again = await mirror.call("Market.large")
    assert (len(text), len(items), len(shared), len(again)) == (100_000, 150_000, 300, 300)


async def test_a_result_that_is_too_long_to_copy_is_cut(mirror):
    answer = await answer_to(mirror.connection, Call("Market.tooLongToCopy", {}, 60_000), mirror._absorb)
    assert [(cut.path, cut.reason) for cut in answer.cuts] == [("$result", "unreadable")]


async def test_a_returned_object_is_called_and_passed_on(mirror):
    key = (await answer_to(mirror.connection, Call("Market.open", {"id": 7}, 60_000), mirror._absorb)).key
    assert f"{key}.add" in [action.name for action in await mirror.connection.methods(key)]
    await mirror.call(f"{key}.add", amount=4)
    assert await mirror.call("Market.totalOf", cart={"$key": key}) == 4
    with pytest.raises(NspError, match="gone or was replaced"):
        await mirror.call(f"{key}.getClass")
