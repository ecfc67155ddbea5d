"""Discovered actions, and `session.clr`."""

import pytest

from nsp_client import NSPActionError, NSPInvalidRequestError, NSPNotFoundError, NSPTimeoutError
from tests.targets.clr import dotnet

ID = "00112233-4455-6677-8899-aabbccddeeff"


@pytest.fixture
def call(gallery):
    return lambda method, **parameters: gallery.session.execute(f"Desk.Front.{method}", parameters)


async def test_reversibility_comes_from_the_code_and_not_from_the_name(gallery):
    found = {name.rpartition(".")[2]: action.reversibility for name, action in gallery.session.actions.items()}
    assert [found[name] for name in ("Twice", "Spare", "set_Title")] == ["read", "read", "reversible_write"]
    assert {found[name] for name in ("GetCount", "get_Counted", "set_Note", "set_ApiKey")} == {"irreversible_write"}
    # These write nothing, but may never end, or wait for a lock.
    assert {found[name] for name in ("Spin", "Fall", "Locked", "Guarded", "Indirect")} == {"irreversible_write"}
    assert not {"set_Serial", "ToString", "Main"} & set(found)


async def test_setters_run(gallery, call):
    await call("set_Title", value="till")
    await call("set_Note", value="closed")
    assert (gallery.session.get("Desk.Front.Title"), gallery.session.get("Desk.Front._note")) == ("till", "closed")


async def test_the_closest_overload_is_called(call):
    for value, called in [(1, "int 1"), (2**40, f"long {2**40}"), (1.5, "double 1.5"), ("1", "string 1")]:
        assert (await call("Take", value=value)).result == called
    assert (await call("Take", value="a", times=2)).result == "string a x2"


async def test_arguments_are_converted(call):
    assert (await call("Narrow")).result == [1, 1.0, 1.0, "Green", None]
    fine, when = "0.1234567890123456789012345678", "2024-02-29T12:00:00Z"
    exact = await call("Narrow", small=255.0, single=0.1, amount=fine, colour="Red", when=when)
    assert exact.result == [255, 0.1, fine, "Red", when]
    placed = await call("Place", order={"sku": "A", "route": [{"x": 1, "y": 2}]}, delays={"3": "PT90S"}, ids=[ID])
    assert placed.result == [{"Sku": "A", "Route": [{"X": 1, "Y": 2}]}, {"3": "PT90S"}, [ID]]


async def test_an_argument_that_would_lose_something_is_refused(gallery, call):
    calls = (await gallery.session.refresh(fresh_probe=True)).objects["Desk.Front.calls"]
    lossy = [("small", 256), ("small", 1.5), ("single", 16777217), ("single", 1e300), ("amount", 1e-40)]
    for name, value in [*lossy, ("amount", "0." + "1" * 40), ("colour", "Blue"), ("when", "03/04/2024")]:
        with pytest.raises(NSPInvalidRequestError, match=f"`{name}`"):
            await call("Narrow", **{name: value})
    for order, culprit in [({"skew": "A"}, "order.skew"), ({"route": [{"x": 1}]}, r"order.route\[0\]")]:
        with pytest.raises(NSPInvalidRequestError, match=culprit):
            await call("Place", order=order, delays={})
    assert (await gallery.session.refresh(fresh_probe=True)).objects["Desk.Front.calls"] == calls


async def test_tasks_are_awaited_and_iterators_run(call):
    assert (await call("Later")).result == (await call("Nested")).result == 42
    assert (await call("Soon")).result == "soon"
    assert (await call("Count", to=3)).result == [1, 2, 3]
    assert (await call("Sour")).error_message.startswith("InvalidOperationException: sour")
    assert (await call("Stream")).result == [7]


async def test_a_long_result_is_whole(call):
    assert (await call("Repeat", times=70_000)).result == "x" * 70_000


async def test_messages_may_add_up_to_more_than_the_ring(call):
    for _ in range(3):
        assert (await call("Measure", text="é" * 300_000)).result == 300_000


async def test_an_async_void_method_that_throws_does_not_end_the_app(gallery, call):
    assert (await call("Careless")).error_message.startswith("InvalidOperationException: careless")
    assert gallery.app.tell("anything") == "ok"


async def test_calls_and_their_continuations_run_on_the_ui_thread(call):
    assert (await call("Threads")).result == [1, 1]


async def test_a_call_that_a_busy_ui_never_began_does_not_run_later(gallery, call):
    count = (await call("GetCount")).result
    gallery.app.tell("block")
    with pytest.raises(NSPTimeoutError, match="UI thread is busy"):
        await gallery.session.execute("Desk.Front.GetCount", timeout_ms=3000)
    gallery.app.tell("unblock")
    assert (await call("GetCount")).result == count + 1


async def test_direct_calls(gallery):
    clr = gallery.session.clr
    assert await clr.invoke("Gallery.Desk", "Twice", [21]) == 42
    assert await clr.invoke("Desk", "Take", ["a", 3]) == "string a x3"
    assert await clr.read_fields("Gallery.Game", "name", "BOARD") == {"name": "first", "BOARD": {"Moves": 0}}
    assert await clr.read_field("Gallery.Scalars", "total") == 5
    assert await clr.read_field("Gallery.Desk", "apikey") == "[redacted]"
    assert (await clr.heap_snapshot_for_type("Gallery.Desk"))["ApiKey"] == "[redacted]"
    assert await clr.heap_snapshot_for_type("Gallery.Order") is None
    with pytest.raises(NSPActionError, match="sour"):
        await clr.invoke("Gallery.Desk", "Sour")
    for type_name, method in [("Gallery.Nope", "Twice"), ("Gallery.Desk", "Nope"), ("Gallery.Desk", "get_Nope")]:
        with pytest.raises(NSPNotFoundError, match="Nope"):
            await clr.invoke(type_name, method)


async def test_a_direct_call_keeps_to_the_timeout_among_its_parameters(gallery):
    parameters = {"type": "Gallery.Desk", "method": "Never", "instance": "Desk.Front", "timeout_ms": 2000}
    result = await gallery.session.execute("__clr_invoke__", parameters, verify=False)
    assert result.outcome == "unknown"
    assert "within 2000 ms" in result.error_message


async def test_a_snapshot_has_one_of_each_class_before_two_of_any(gallery):
    everything = [found["type_name"] for found in await gallery.session.clr.heap_snapshot(max_instances=1000)]
    kinds = len(set(everything))
    assert kinds < len(everything)
    assert len({found["type_name"] for found in await gallery.session.clr.heap_snapshot(max_instances=kinds)}) == kinds


async def test_a_signature_names_live_objects_and_hides_fields_from_direct_calls(serve):
    signature = """
        name = "Gallery"
        discover = false
        match = { runtime = "clr", has = "Gallery.Game.Board" }
        redact = { add = "desk.Salary" }
        state = { desk = "Gallery.Desk.Front", moves = "Gallery.Game.Board.Moves", worker = "Worker.instances[0]" }
        optional_state = { level = "Containers.Gauge.scratch", mood = "Gallery.Sleeper.Mood" }
        actions.play.call = "Gallery.Game.Play"
        actions.careless.call = "Desk.Front.Careless"
        actions.quit.call = "Desk.Front.Quit"
    """ + "".join(
        f"""
        actions.{name.lower()}.call = "Desk.Front.{name}"
        actions.{name.lower()}.parameters = [
            {{ name = "to", type = "string" }},
            {{ name = "cc", type = "string", required = false }},
            {{ name = "bcc", type = "string", required = false }},
        ]
        """
        for name in ("Send", "Post")
    )
    with dotnet.gallery(10) as app:
        async with serve(app.pid, signature=signature).client() as client:
            session = await client.attach_by_pid(app.pid)
            assert {key.split(".")[0] for key in session.state.objects} == {"desk", "moves", "worker", "level"}
            assert (await session.execute("play", verify_expression="moves === 1")).success
            assert await session.clr.read_field("Gallery.Desk", "salary") == "[redacted]"
            assert (await session.clr.heap_snapshot_for_type("Gallery.Desk"))["Salary"] == "[redacted]"
            assert (await session.execute("send", {"to": "a", "bcc": "c"})).result == "to a, cc , bcc c"
            with pytest.raises(NSPInvalidRequestError, match="`cc` is missing"):
                await session.execute("post", {"to": "a", "bcc": "c"})
            assert (await session.execute("careless")).outcome == "failed"
            assert (await session.execute("quit")).outcome == "unknown"
        assert app.process.wait(30) == 3
