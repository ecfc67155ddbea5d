"""PDFsam Basic, judged by the files that it writes."""

from tests.support.tools import need_program
from tests.tasks import desktop
from tests.tasks.task import App, Task, click, fill

QUIET = ("checkforupdate", "checkfornews", "fetch.premium.modules", "donate.notification", "play.sounds")
FLAGS = ("-Djdk.gtk.version=3", "-Dprism.order=sw", *(f"-Dorg.pdfsam.default.{name}=false" for name in QUIET))


def pdf(pages):
    kids = " ".join(f"{number + 3} 0 R" for number in range(pages))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {pages}>>"]
    objects += ["<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Resources<<>>>>"] * pages
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{text}{table}trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF\n"


def start():
    def command(home):
        for name in ("report", "minutes"):
            (home / name).mkdir()
            (home / f"{name}.pdf").write_text(pdf(3))
        return [need_program("pdfsam")]

    return desktop.program(command, "PDF Split and Merge", *FLAGS)


TASKS = [
    Task(
        "split",
        "Split {name}.pdf after every page, into the folder {name}.",
        [
            click("button", "Split"),
            fill("textbox", "PDF you want to split", "/proc/self/cwd/{name}.pdf"),
            click("radio", "Split after"),
            fill("textbox", "Select a directory", "/proc/self/cwd/{name}"),
            click("button", "Run"),
        ],
        lambda site, name: len([*(site.home / name).glob("*.pdf")]) == 3,
        {"name": ("report", "minutes")},
        shows="Completed",
    ),
]

APP = App("PDFsam", "JavaFX", start, TASKS, in_browser=False)
