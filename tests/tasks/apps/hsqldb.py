"""HSQLDB's Database Manager, judged by the database's own log."""

from tests.support.tools import need_program
from tests.targets.jvm import jdks
from tests.tasks import desktop
from tests.tasks.task import App, Task, click, fill

JARS = "/usr/share/java/hsqldbutil.jar:/usr/share/java/hsqldb.jar"


def start():
    def command(home):
        url = f"jdbc:hsqldb:file:{home}/shop;hsqldb.write_delay=false;hsqldb.lock_file=false"
        # Debian's script for it takes no options.
        need_program("hsqldb-databasemanagerswing")
        return [jdks.java(17), "-cp", JARS, "org.hsqldb.util.DatabaseManagerSwing", "--url", url, "--user", "SA"]

    return desktop.program(command, "Database Manager")


TASKS = [
    Task(
        "create-table",
        "Create the table {name}.",
        [fill("textbox", None, "CREATE TABLE {name} (ID INT)"), click("button", "Execute SQL")],
        lambda site, name: any(name in file.read_text() for file in site.home.glob("shop.log")),
        {"name": ("ORDERS", "INVOICES")},
    ),
]

APP = App("HSQLDB's manager", "Swing", start, TASKS, in_browser=False)
