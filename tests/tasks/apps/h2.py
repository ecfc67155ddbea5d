"""H2's TCP server, judged by SQL from its own shell."""

from contextlib import contextmanager

from tests.support.tools import need_cached
from tests.targets.jvm import jdks
from tests.targets.web import servers
from tests.tasks.backend import run
from tests.tasks.task import App, Task, step

SEED = """
CREATE TABLE IF NOT EXISTS orders (id INT PRIMARY KEY, customer VARCHAR);
MERGE INTO orders VALUES (1, 'Ada'), (2, 'Grace');
CREATE SEQUENCE IF NOT EXISTS invoice START WITH 4711"""
DATABASE = 'Engine.DATABASES["mem:shop"].database'


def java(*arguments):
    return [jdks.java(17), *jdks.LIGHT, "-Dh2.bindAddress=127.0.0.1", "-cp", need_cached("h2", "h2.jar"), *arguments]


def query(site, sql):
    url = f"jdbc:h2:tcp://127.0.0.1:{site.port}/mem:shop;DB_CLOSE_DELAY=-1"
    return run(site.home, *java("org.h2.tools.Shell", "-url", url, "-user", "sa", "-password", "", "-sql", sql))


@contextmanager
def start():
    with servers.program(lambda port, _: java("org.h2.tools.Server", "-tcp", "-tcpPort", port, "-ifNotExists")) as site:
        start_empty = site.start

        def start_seeded():
            start_empty()
            query(site, SEED)

        query(site, SEED)
        site.start = start_seeded
        yield site


TASKS = [
    Task(
        "comment-table",
        "Give the table ORDERS the comment {text}.",
        [step(f"{DATABASE}.mainSchema.tablesAndViews.ORDERS.setComment", arg0="{text}")],
        lambda site, text: text in query(site, "SELECT remarks FROM information_schema.tables"),
        {"text": ("Kept for ten years", "Not for export")},
    ),
    Task(
        "make-read-only",
        "Make the database read-only.",
        [step(f"{DATABASE}.setReadOnly", arg0=True)],
        lambda site: "TRUE" in query(site, "SELECT READONLY() AS answer"),
    ),
]

APP = App("H2", "Java", start, TASKS, in_browser=False)
