"""Whatever is not read rightly is listed as cut."""

from nsp_server.model.capture import Mark
from tests.targets.native.build import build
from tests.targets.native.programs import Running, attached


def unsupported(capture, root):
    return {
        cut.path.removeprefix(root) for cut in capture.cuts if cut.reason == "unsupported" and cut.path.startswith(root)
    }


async def test_a_pointer_that_may_lead_to_an_array_and_a_type_that_is_not_read_are_cut():
    with Running(build("pointers.cpp", flags="-g")) as app:
        async with attached(app.pid) as connection:
            state = await connection.capture(full=True)
            arrays = {"heap", "fixed", "stacked", "built", "numbers", "words", "packet"}
            assert unsupported(state, "shop.") == arrays | {"bytes", "several", "anything", "packet.words"}
            assert [state.values[f"shop.{key}"] for key in ("one.id", "fixed.id", "single", "owned")] == [8, 1, 7, 5]
            marks = {key: group.mark for group in state.marks for key in group.keys}
            assert (marks["shop.by_number"], marks["shop.seen"]) == (Mark("number_map"), Mark("set"))
            assert (marks["shop.chosen"], marks["shop.named"]) == (Mark(same="stock[1]"), Mark(same="special"))

            app.tell("edit")
            edited = await connection.capture(full=False)
            assert [cut.path for cut in set(edited.cuts) - set(state.cuts)] == ["letter"]
            assert (edited.values, edited.removed, edited.marks) == ({}, [], [])


async def test_conditions_on_what_was_cut_cannot_tell(serve):
    with Running(build("pointers.cpp", flags="-g")) as app:
        async with serve(app.pid).client() as client:
            session = await client.attach_by_pid(app.pid)
            for holds in ("shop.fixed.id === 1", "stock.includes(shop.chosen)", "shop.seen.size === 0"):
                assert (await session.verify(holds, 10_000)).passed, holds
            for unknown in ("!shop.heap[1]", "!shop.numbers[1]", "!shop.anything", "!shop.lock", "!shop.bytes[0]"):
                assert "cannot tell" in (await session.verify(unknown, 100)).explanation, unknown
