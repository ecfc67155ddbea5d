"""Small programs, which have no package and keep their model in variables."""

import pytest

from tests.targets.jvm import jdks
from tests.targets.jvm.program import Program, attached, java

STATICS = {"Script.slots[0]": None, "Script.slots[1]": "taken", "Codes.last": 1, "Counter_Holder.INSTANCE.total": 2}


@pytest.mark.parametrize("version", [11, "newest"])
async def test_variables_have_their_names_and_tables_are_left_out(version):
    with java(jdks.compiled("script"), "Script", "--password=planted", version=version) as app:
        async with attached(app.pid) as mirror:
            variables = {"lines": [], "stock.nails": 3, "passwords.ann": "planted", "rounds": 7}
            assert mirror.values == STATICS | variables | {"spares[0].total": 0, "spares[1].total": 0}
            assert mirror.cuts["Script.slots"].size == 60_000
            app.tell("hello")
            assert (await mirror.capture())["lines[0]"] == "hello"

            assert "Counter_Holder.INSTANCE.wipe" not in mirror.actions
            await mirror.call("Counter_Holder.INSTANCE.add", amount=3)
            assert (await mirror.capture())["Counter_Holder.INSTANCE.total"] == 5


async def test_a_variable_with_no_name_shows_no_text():
    source = jdks.PROGRAMS / "script" / "Script.java"
    with Program(jdks.java(17), *jdks.LIGHT, "-cp", jdks.compiled("script"), source) as app:
        async with attached(app.pid) as mirror:
            spares = {"counterList[0].total": 0, "counterList[1].total": 0}
            assert mirror.values == STATICS | spares | {"numberMap.nails": 3, "atomicInteger": 7}
