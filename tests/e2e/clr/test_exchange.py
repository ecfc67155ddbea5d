"""The bridge's side of the agent protocol: guards, marks, results and methods by path."""

import pytest

from nsp_server.model.capture import Mark, WalkLimits
from nsp_server.probes.interface import Call, Guard, Pending, Refused, Returned, Stale
from tests.targets.clr import dotnet


@pytest.fixture
async def till(major):
    with dotnet.Program([*dotnet.command(dotnet.HERE / "Till", major), "statics"]) as app:
        async with dotnet.connected(app) as connection:
            await connection.capture(full=True)
            yield app, connection


async def call(connection, action, guard=None, **arguments):
    answer = (await connection.invoke(Call(action, arguments, 60_000, guard=guard or Guard()))).answer
    return await answer.result() if isinstance(answer, Pending) else answer


def marks_of(holder):
    return {key: group.mark for group in holder.marks for key in group.keys}


async def test_a_guarded_call_gets_the_row_that_was_judged_while_another_thread_reorders(till):
    app, connection = till
    app.tell("shuffle")
    judged, ran, stale = 0, 0, 0
    while ran < 200 or stale < 20:
        call_ = Call("Shelf.Pick", {"row": {"$key": "Shelf.Rows[0]"}}, 60_000, guard=Guard(("Shelf.Rows[0].Id",)))
        exchange = await connection.invoke(call_)
        answer = await exchange.answer.result() if isinstance(exchange.answer, Pending) else exchange.answer
        assert isinstance(answer, Stale) or answer.value == judged
        ran, stale = ran + isinstance(answer, Returned), stale + isinstance(answer, Stale)
        for capture in filter(None, (exchange.before, exchange.after)):
            judged = capture.values.get("Shelf.Rows[0].Id", judged)


async def test_an_edit_past_a_strings_cut_is_seen_and_breaks_a_guard(till):
    app, connection = till
    wide = WalkLimits().widened()
    fetched = Guard(fetched={"Shelf.Letter": (await connection.read("Shelf.Letter", wide)).digest}, limits=wide)
    assert await call(connection, "Drawer.Drop", fetched) == Returned(1)
    async with dotnet.connected(app) as other:
        await other.capture(full=True)
        await call(other, "Shelf.Sign")
    exchange = await connection.invoke(Call("Drawer.Drop", {}, 60_000, guard=Guard(("Shelf.Letter",))))
    assert (exchange.answer, [cut.revision for cut in exchange.before.cuts]) == (Stale(), [1])
    assert await call(connection, "Drawer.Drop", fetched) == Stale()
    assert app.tell("coins") == "1"


async def test_results_are_whole_and_their_objects_can_be_passed_on(till):
    _, connection = till
    twice = await call(connection, "Shelf.Twice")
    assert (twice.value, twice.cuts) == ([list(range(300))] * 2, ())
    assert marks_of(twice) == {"$result[1]": Mark(same="$result[0]")}
    assert marks_of(await call(connection, "Shelf.First")) == {"$result": Mark(same="Shelf.Rows[0]")}

    made = await call(connection, "Shelf.Make", id=9)
    assert (await call(connection, "Shelf.Pick", row={"$key": made.key})).value == 9
    assert [action.name for action in await connection.methods(made.key)] == [f"{made.key}.Hold"]
    await call(connection, f"{made.key}.Hold")
    assert (await connection.read(f"{made.key}.Held", WalkLimits())).values == {f"{made.key}.Held": True}
    for key in ("Shelf.Letter", "Shelf.Rows", "Shelf.Rows[7]", "$returned[99]"):
        assert isinstance(await call(connection, "Shelf.Pick", row={"$key": key}), Refused)
    assert await connection.methods("Shelf.Letter") == []


async def test_a_walk_fits_a_small_heap_and_any_row_past_the_cut_can_be_read_and_called(major):
    command = [*dotnet.command(dotnet.HERE / "Till", major), "statics"]
    with dotnet.Program(command, DOTNET_GCHeapHardLimit=f"{40 << 20:x}") as app:
        app.tell("crowd")
        async with dotnet.connected(app) as connection:
            cuts = (await connection.capture(full=True)).cuts
            assert ("Shelf.Rows", "memory", 400_000) in [(cut.path, cut.reason, cut.size) for cut in cuts]
            assert (await call(connection, "Shelf.Rows[399999].Hold")).value == 399_999
            last = await connection.read("Shelf.Rows[399999].Held", WalkLimits().widened())
            assert last.values == {"Shelf.Rows[399999].Held": True}
            assert (await connection.read("Shelf.Rows", WalkLimits().widened())).cuts
        assert app.tell("coins") == "0"


async def test_marks_tell_sets_maps_and_shared_objects(gallery):
    async with dotnet.connected(gallery.app) as connection:
        marks = marks_of(await connection.capture(full=True))
        kinds = {name: marks[f"Containers.{name}"].kind for name in ("Tags", "Prefs", "ByNumber", "ByPoint", "Empty")}
        assert kinds == {"Tags": "set", "Prefs": "map", "ByNumber": "number_map", "ByPoint": "map", "Empty": "map"}
        assert marks["Graph.Ann.Friend.Friend"] == Mark(same="Graph.Ann")
        gallery.app.tell("share")
        assert marks_of(await connection.capture(full=False)) == {"Graph.Alias": Mark(same="Graph.Large")}
        assert marks_of(await connection.read("Graph.Alias", WalkLimits())) == {"Graph.Alias": Mark(same="Graph.Large")}
        assert marks_of(await connection.read("Graph.Large", WalkLimits())) == {}
        assert marks_of(await connection.read("Graph.Ann.Friend", WalkLimits())) == {
            "Graph.Ann.Friend.Friend": Mark(same="Graph.Ann")
        }


async def test_a_librarys_methods_run_by_path_on_the_object_that_raises_its_events(gallery):
    async with dotnet.connected(gallery.app) as connection:
        await connection.capture(full=True)
        offered = {action.name: action for action in await connection.methods("Containers.Watched")}
        assert offered["Containers.Watched.Add"].origin == "library"
        assert not {"Containers.Watched.GetType", "Containers.Watched.ToString"} & set(offered)
        assert await call(connection, "Containers.Watched.Move", oldIndex=0, newIndex=0) == Returned()
        assert await connection.methods("Scalars.Kind") == []
        parts = await call(connection, "Desk.Front.Parts")
        assert (parts.value, [(cut.path, cut.reason) for cut in parts.cuts]) == (
            [1, None],
            [("$result[1]", "machinery")],
        )
