"""jEdit, judged by the files that it saves."""

from tests.support.tools import need_program
from tests.tasks import desktop
from tests.tasks.task import App, Task, click, fill, press, step


def start():
    def command(home):
        (home / "properties").write_text("firstTime=false\ntip.show=false\n")
        (home / "note.txt").write_text("The red fox met a red hen.\n")
        return [need_program("jedit"), f"-settings={home}", "-noserver", "-nosplash", home / "note.txt"]

    return desktop.program(command, "note.txt")


def note(site):
    return (site.home / "note.txt").read_text()


TASKS = [
    Task(
        "replace-all",
        "Replace every {old} with {new}, and save.",
        [
            click("menuitem", "Search"),
            click("menuitem", "Find..."),
            fill("textbox", "Search for", "{old}"),
            fill("textbox", "Replace with", "{new}"),
            click("button", "Replace All"),
            click("button", "Close"),
            click("menuitem", "File"),
            click("menuitem", "Save"),
        ],
        lambda site, old, new: old not in note(site) and new in note(site),
        {"old": ("red", "fox"), "new": ("blue", "wolf")},
    ),
    Task(
        "insert-heading",
        "Put the line {line} at the top, and save.",
        [step("jEdit.buffersFirst.insert", offset=0, str="{line}\n"), press("Control+s")],
        lambda site, line: note(site).startswith(f"{line}\n"),
        {"line": ("Chapter one", "Preface")},
    ),
]

APP = App("jEdit", "Swing", start, TASKS, in_browser=False)
