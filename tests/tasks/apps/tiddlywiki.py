"""TiddlyWiki on Node. The page shows a change at once, and sends it to the server a moment later."""

from contextlib import contextmanager

from tests.targets.web import servers
from tests.tasks.backend import api
from tests.tasks.task import App, Task, accept, click, fill


@contextmanager
def start():
    with servers.tiddlywiki() as site:
        for title in ("Shopping", "Reading"):
            path = f"recipes/default/tiddlers/{title}"
            api(
                site,
                path,
                {"text": "Old", "modified": "20240102030405000"},
                method="PUT",
                headers={"X-Requested-With": "TiddlyWiki"},
            )
        yield site


def titles(site):
    return [tiddler["title"] for tiddler in api(site, "recipes/default/tiddlers.json")]


def holds(site, title, text):
    return title in titles(site) and api(site, f"recipes/default/tiddlers/{title}")["text"] == text


WRITE = [
    click("button", "new tiddler"),
    fill("textbox", None, "{title}", within="Draft of", nth=0),
    fill("textbox", "Type the text for this tiddler", "{text}"),
    click("button", "Confirm changes"),
]

TASKS = [
    Task(
        "write-tiddler",
        "Write a tiddler {title} that says “{text}”.",
        WRITE,
        holds,
        {"title": ("Garden", "Travel"), "text": ("Sow the beans", "Book the ferry")},
        shows="{text}",
    ),
    Task(
        "delete-tiddler",
        "Delete the tiddler {title}.",
        [
            click("tab", "Recent"),
            click("link", "{title}"),
            click("button", "Edit this tiddler", within="{title}"),
            click("button", "Delete this tiddler"),
            accept(),
        ],
        lambda site, title: title not in titles(site),
        {"title": ("Shopping", "Reading")},
    ),
    Task(
        "write-offline",
        "Write a tiddler {title} that says “{text}”, as the server stops.",
        WRITE,
        holds,
        {"title": ("Kitchen", "Letters"), "text": ("Fix the tap", "Write to Jo")},
        shows="{text}",
        outage=True,
    ),
]

APP = App("TiddlyWiki", "its own widgets", start, TASKS)
