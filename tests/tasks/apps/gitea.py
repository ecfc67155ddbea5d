"""Gitea, with one repository and a few issues."""

import base64
from contextlib import contextmanager

from tests.support.tools import need_cached
from tests.targets.web import servers
from tests.tasks.backend import api, run
from tests.tasks.task import App, Task, click, fill

SETTINGS = """
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""
ISSUES = ("Crash on start", "Slow search", "Typo in footer", "Dark theme", "Export to CSV", "Broken avatar")


def forge(site, path, body=None):
    return api(
        site,
        f"api/v1/{path}",
        body,
        headers={"Authorization": f"Basic {base64.b64encode(b'ada:ada-opens-it').decode()}"},
    )


@contextmanager
def start():
    def command(port, home):
        (home / "app.ini").write_text(SETTINGS.format(port=port))
        gitea = [need_cached("gitea", "env", "bin", "gitea"), "--work-path", home, "--config", home / "app.ini"]
        run(home, *gitea, "migrate")
        for name in ("ada", "grace"):
            account = [f"--username={name}", f"--password={name}-opens-it", f"--email={name}@example.com"]
            run(home, *gitea, "admin", "user", "create", *account, "--admin", "--must-change-password=false")
        return [*gitea, "web"]

    with servers.program(command) as site:
        forge(site, "user/repos", {"name": "engine", "auto_init": True})
        for name in ("urgent", "question", "design"):
            forge(site, "repos/ada/engine/labels", {"name": name, "color": "#336699"})
        for title in ISSUES:
            forge(site, "repos/ada/engine/issues", {"title": title})
        yield site


def issues(site):
    return {issue["title"]: issue for issue in forge(site, "repos/ada/engine/issues?state=all")}


def has_open_issue_with(site, title, comment):
    issue = issues(site)[title]
    comments = forge(site, f"repos/ada/engine/issues/{issue['number']}/comments")
    return issue["state"] == "open" and [each["body"] for each in comments] == [comment]


def has_file(site, name, text):
    files = [entry["name"] for entry in forge(site, "repos/ada/engine/contents")]
    return (
        name in files and base64.b64decode(forge(site, f"repos/ada/engine/contents/{name}")["content"]) == text.encode()
    )


TASKS = [
    Task(
        "sign-in",
        "Sign in as {user} with the password {password}.",
        [
            click("link", "Sign In"),
            fill("textbox", "Username or Email Address", "{user}"),
            fill("textbox", "Password", "{password}"),
            click("button", "Sign In"),
        ],
        lambda site, user, password: not forge(site, f"users/{user}")["last_login"].startswith("1970"),
        {"user": ("ada", "grace"), "password": ("ada-opens-it", "grace-opens-it")},
        signs_in=True,
    ),
    Task(
        "open-issue",
        "Open an issue “{title}” that says “{body}”, with the label {label}.",
        [
            click("link", "New Issue"),
            fill("textbox", "Title", "{title}"),
            fill("textbox", "Leave a comment", "{body}"),
            click(text="Labels"),
            click(text="{label}"),
            click("textbox", "Title"),
            click("button", "Create Issue"),
        ],
        lambda site, title, body, label: (
            (issue := issues(site).get(title))
            and (issue["body"], [each["name"] for each in issue["labels"]]) == (body, [label])
        ),
        {
            "title": ("Login loops", "Wrong time zone"),
            "body": ("It happens on Mondays.", "All dates are an hour off."),
            "label": ("urgent", "question"),
        },
        path="ada/engine/issues",
        shows="{body}",
    ),
    Task(
        "comment",
        "Comment “{comment}” on the issue “{title}”, and leave it open.",
        [click("link", "{title}"), fill("textbox", "Leave a comment", "{comment}"), click("button", "Comment")],
        has_open_issue_with,
        {"title": ("Slow search", "Dark theme"), "comment": ("An index would help.", "Planned for spring.")},
        path="ada/engine/issues",
        shows="{comment}",
    ),
    Task(
        "close-issue",
        "Close the issue “{title}”.",
        [click("link", "{title}"), click("button", "Close Issue")],
        lambda site, title: issues(site)[title]["state"] == "closed",
        {"title": ("Typo in footer", "Broken avatar")},
        path="ada/engine/issues",
        shows="closed this issue",
    ),
    Task(
        "commit-file",
        "Commit a new file {name} that holds “{text}”.",
        [
            click(text="Add File"),
            click(text="New File"),
            fill("textbox", "Name your file", "{name}"),
            fill("textbox", "Editor content", "{text}"),
            click("button", "Commit Changes"),
        ],
        has_file,
        {"name": ("notes.txt", "plans.txt"), "text": ("Oil the gears", "Paint the boiler")},
        path="ada/engine",
    ),
]

APP = App("Gitea", "server-rendered, with Vue", start, TASKS)
