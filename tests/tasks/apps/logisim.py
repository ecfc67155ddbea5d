"""Logisim, judged by the project that it saves."""

from tests.support.tools import need_program
from tests.targets.jvm import jdks
from tests.tasks import desktop
from tests.tasks.task import App, Task, click, fill, press

PROJECT = """<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<project source="2.7.1" version="1.0"><lib desc="#Base" name="0"/><main name="main"/><circuit name="main"/></project>
"""


def start():
    def command(home):
        (home / "board.circ").write_text(PROJECT)
        return [jdks.java(17), "-jar", need_program("logisim"), "-nosplash", home / "board.circ"]

    return desktop.program(command, "of board")


TASKS = [
    Task(
        "add-circuit",
        "Add a circuit named {name}, and save.",
        [
            click("menuitem", "Project"),
            click("menuitem", "Add Circuit..."),
            fill("textbox", "Circuit Name", "{name}"),
            click("button", "OK"),
            press("Control+s"),
        ],
        lambda site, name: f'<circuit name="{name}"' in (site.home / "board.circ").read_text(),
        {"name": ("adder", "latch")},
    ),
]

APP = App("Logisim", "Swing", start, TASKS, in_browser=False)
