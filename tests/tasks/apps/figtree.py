"""FigTree, judged by the tree file that it saves."""

from tests.support.tools import need_program
from tests.tasks import desktop
from tests.tasks.task import App, Task, click

TREE = "#NEXUS\nbegin trees;\ntree one = [&R] ((ant:1,(bee:1,wasp:1):1):1,moth:3);\nend;\n"


def start():
    def command(home):
        (home / "first.tree").write_text(TREE)
        # Anew at each start, since FigTree cannot open the file that it has saved.
        return ["sh", "-c", 'cp first.tree "$1" && exec "$0" "$1"', need_program("figtree"), home / "insects.tree"]

    return desktop.program(command, "insects")


TASKS = [
    Task(
        "order-nodes",
        "Put the nodes in {order} order, and save.",
        [
            click("menuitem", "Tree"),
            click("menuitem", "{order} node order"),
            click("menuitem", "File"),
            click("menuitem", "Save"),
        ],
        lambda site, order: all(
            f"set trees.{setting};" in (site.home / "insects.tree").read_text()
            for setting in ("order=true", f'orderType="{order}"')
        ),
        {"order": ("increasing", "decreasing")},
    ),
]

APP = App("FigTree", "Swing", start, TASKS, in_browser=False)
