"""State with no signature."""

import math

import pytest

from nsp_client import NSPInvalidRequestError, NSPNotFoundError, NSPTimeoutError
from tests.targets.clr import dotnet


async def under(gallery, root):
    state = await gallery.session.refresh(fresh_probe=True)
    return {key[len(root) + 1 :]: value for key, value in state.objects.items() if key.startswith(f"{root}.")}


async def test_scalars_read_as_values_and_machinery_is_left_out(gallery):
    found = await under(gallery, "Scalars")
    assert math.isnan(found.pop("Missing"))
    assert type(found["Whole"]) is float
    assert found == {
        "Least": -(2**63),
        "Most": 2**64 - 1,
        "Small": -3,
        "Whole": 2.0,
        "Huge": 1e300,
        "Tenth": 0.1,
        "Price": 19.99,
        "Fine": "0.1234567890123456789012345678",
        "Vast": str(10**30),
        "Modest": 12,
        "Letter": "é",
        "Broken": "a\ufffdb",
        "Colour": "Green",
        "Sides": "Left, Back",
        "Nothing": None,
        "Something": 4,
        "Noon": "2024-02-29T12:00:00Z",
        "Local": "2024-02-29T12:00:00.5+02:00",
        "Day": "2024-02-29",
        "Wait": "PT90.5S",
        "Id": "00112233-4455-6677-8899-aabbccddeeff",
        "Home": "https://example.com/a",
        "Draft": "dear",
        "Fault": "TimeoutException: late",
        "Total": 5,
    }
    cuts = {cut.path: cut.reason for cut in gallery.session.state.truncated}
    assert [cuts[key] for key in ("Scalars.Worker", "Scalars.Loose", "Traps.Query")] == [
        "machinery",
        *["unsupported"] * 2,
    ]
    assert (await gallery.session.read("Scalars.Worker")).objects["Scalars.Worker.Name"] == "idle"


async def test_collections_and_records_read_as_their_contents(gallery):
    found = await under(gallery, "Containers")
    assert {found.pop(f"Clashing[{index}].key") for index in (0, 1)} == {1, "1"}
    assert found == {
        **{f"Grid[{row}][{column}]": 2 * row + column + 1 for row in (0, 1) for column in (0, 1)},
        "Spans[0].Label": "first",
        "Spans[0].From.X": 1,
        "Spans[0].From.Y": 2,
        "Spans[0].Cost": 1.5,
        "Pair.Item1": 1,
        "Pair.Item2": "one",
        "Heading.X": 1.0,
        "Heading.Y": 0.5,
        'Prefs["font.size"]': 12,
        'Prefs["a\\"\\n"]': 1,
        "Prefs.plain": 2,
        "ByColour.Red": True,
        'ByNumber["7"]': "seven",
        "Fixed.one": 1,
        "Empty": {},
        "ByPoint[0].key.X": 1,
        "ByPoint[0].key.Y": 2,
        "ByPoint[0].value": "here",
        "Clashing[0].value": "same",
        "Clashing[1].value": "same",
        "Tags[0]": "new",
        "Line[0]": 1,
        "Line[1]": 2,
        "Watched[0]": "seen",
        "Frozen[0]": 3,
        "Anonymous.Size": 3,
        "Gauge.Level": 0.25,
        "Gauge.Unit": "bar",
    }


async def test_a_package_has_no_roots_and_no_actions(gallery):
    assert await under(gallery, "Gauge") == {}
    assert not [name for name in gallery.session.actions if name.startswith("Containers.")]


async def test_reading_runs_none_of_the_apps_code(gallery):
    traps = await under(gallery, "Traps")
    assert traps == {"Sprung": 0, "Nosy.Plain": 1, "Later": None, "List[0]": 1, "Map.one": 1, "Unhurried.Early": 2}
    await gallery.session.clr.heap_snapshot()
    with pytest.raises(NSPNotFoundError, match="static constructor"):
        await gallery.session.clr.read_field("Gallery.Sleeper", "Mood")
    assert await under(gallery, "Sleeper") == {}
    assert gallery.app.tell("sprung") == "0"

    assert gallery.app.tell("wake") == "awake 1"
    assert await under(gallery, "Sleeper") == {"Mood": "awake 1"}


async def test_a_large_object_stays_at_its_home_when_an_earlier_field_shares_it(gallery):
    gallery.app.tell("share")
    graph = await under(gallery, "Graph")
    assert (graph["Large[299]"], graph["Ann.Friend.Friend"]) == (299, "[circular]")
    shared = [(cut.path, cut.size) for cut in gallery.session.state.truncated if cut.reason == "shared"]
    assert shared == [("Graph.Alias", 300)]
    assert (await gallery.session.read("Graph.Alias")).objects["Graph.Alias[299]"] == 299


async def test_objects_that_no_static_leads_to_are_found(gallery):
    assert await under(gallery, "Game") == {"Name": "first", "Board.Moves": 0}
    assert await under(gallery, "Board") == {}
    assert sorted((await under(gallery, "Worker")).values()) == [1, 2]
    before = (await under(gallery, "Program"))["answered"]
    gallery.app.tell("anything")
    assert (await under(gallery, "Program"))["answered"] == before + 1


async def test_dead_objects_are_not_found_even_with_a_finalizer(gallery):
    assert await under(gallery, "Ghost") == await under(gallery, "Haunt") == {}
    gallery.app.tell("litter")
    names = {found["type_name"] for found in await gallery.session.clr.heap_snapshot(include_prefix="Gallery")}
    assert "Gallery.Game" in names
    assert not names & {"Gallery.Ghost", "Gallery.Haunt"}


async def test_an_object_that_the_app_drops_takes_no_action_and_gives_way(gallery):
    assert (await gallery.session.execute("Game.Play")).result == 1
    gallery.app.tell("replace")
    assert (await gallery.session.execute("Game.Play")).result == 1
    assert (await under(gallery, "Game"))["Name"] == "second"


async def test_one_of_several_instances_is_picked_by_its_key(gallery):
    with pytest.raises(NSPInvalidRequestError, match="2 live instances"):
        await gallery.session.clr.invoke("Gallery.Worker", "Double")
    number = (await under(gallery, "Worker"))["instances[1].Number"]
    assert await gallery.session.clr.invoke("Gallery.Worker", "Double", instance="Worker.instances[1]") == 2 * number
    with pytest.raises(NSPNotFoundError, match="does not hold"):
        await gallery.session.clr.invoke("Gallery.Worker", "Double", instance="Desk.Front")


async def test_background_collection_still_works(gallery):
    assert gallery.app.tell("background") == "True"


async def test_a_no_gc_region_is_not_ended(gallery):
    assert gallery.app.tell("no-gc") == "True"
    with pytest.raises(NSPTimeoutError, match="no-GC region"):
        await gallery.session.clr.heap_snapshot()
    # Nothing can show that the app still holds its game, so that is cut, and takes no action.
    assert await under(gallery, "Game") == {}
    assert "Game.Name" in [cut.path for cut in gallery.session.state.truncated]
    with pytest.raises(NSPTimeoutError, match="no-GC region"):
        await gallery.session.clr.invoke("Gallery.Game", "Play", instance="Game")
    assert gallery.app.tell("end-no-gc") == "ok"


async def test_a_plugin_is_read_without_starting_it_and_can_still_be_unloaded(gallery):
    gallery.app.tell("load")
    assert await under(gallery, "Extension") == {}
    assert gallery.app.tell("plugin") == "untouched"
    gallery.app.tell("use")
    assert await under(gallery, "Extension") == {"Uses": 1}
    gallery.app.tell("unload")
    assert await under(gallery, "Extension") == {}
    assert any(gallery.app.tell("unloaded") == "True" for _ in range(20))


async def test_the_variables_of_an_async_main_are_state(serve, major):
    with dotnet.Program(dotnet.command(dotnet.HERE / "Script", major)) as app:
        app.tell("first")
        async with serve(app.pid).client() as client:
            session = await client.attach_by_pid(app.pid)
            app.tell("second")
            assert (await session.verify("Program.lines.join() === 'first,second'", 30_000)).passed


async def test_collections_on_the_stack_and_a_workers_variables_are_state(serve, major):
    with dotnet.Program(dotnet.command(dotnet.HERE / "Service", major)) as app:
        async with serve(app.pid).client() as client:
            session = await client.attach_by_pid(app.pid)
            app.tell("order")
            for expression in (
                "Program.orderList.length === 151",
                "Program.accountMap.ann.Balance === 5 && Account.Balance === 5",
                "Worker.rounds === 1 && Object.keys(Worker).length === 1",
            ):
                assert (await session.verify(expression, 30_000)).passed, expression


async def test_the_names_that_the_fsharp_compiler_makes_up_are_left_out(serve, tmp_path):
    script = tmp_path / "wait.fsx"
    script.write_text('printfn "ready"\nstdin.ReadLine()\n')
    (interactive,) = dotnet.root(8).glob("sdk/*/FSharp/fsi.dll")
    dotnet.build_bridge()
    with dotnet.Program([dotnet.root(8) / "dotnet", interactive, "--nologo", "--exec", script]) as app:
        async with serve(app.pid).client() as client:
            state = (await client.attach_by_pid(app.pid)).state.objects
            assert "LegacyMSBuildReferenceResolver.DotNetFrameworkReferenceAssembliesRootDirectory" in state
            assert not [key for key in state if "@" in key or key.endswith(".init")]
