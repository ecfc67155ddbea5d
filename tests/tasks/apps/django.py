"""Django's admin, in a new project."""

from tests.support.tools import need_cached
from tests.targets.web import servers
from tests.tasks.backend import run, sql
from tests.tasks.task import App, Task, click, fill, press

SEED = """
from django.contrib.auth.models import Group, User
for name in ("ada", "grace"):
    User.objects.create_superuser(name, f"{name}@example.com", f"{name}-opens-it")
for name in "alan barbara dennis donald edsger frances ken leslie margaret niklaus radia tony".split():
    User.objects.create_user(name, f"{name[::-1]}@example.com")
for name in ("Support", "Billing", "Interns", "Alumni"):
    Group.objects.create(name=name)
"""
# The default hasher takes a second for each password.
QUICK_HASH = "PASSWORD_HASHERS = ['django.contrib.auth.hashers.MD5PasswordHasher']\n"


def start():
    python = need_cached("django", "env", "bin", "python")

    def command(port, home):
        run(home, python, "-m", "django", "startproject", "office", ".")
        with (home / "office" / "settings.py").open("a") as settings:
            settings.write(QUICK_HASH)
        run(home, python, "manage.py", "migrate")
        run(home, python, "manage.py", "shell", "--command", SEED)
        return [python, "manage.py", "runserver", "--noreload", f"127.0.0.1:{port}"]

    return servers.program(command)


def rows(site, query, *arguments):
    return sql(site.home / "db.sqlite3", f"SELECT {query}", *arguments)


def groups_named(site, name):
    return len(rows(site, "id FROM auth_group WHERE name = ?", name))


def permissions(site, group):
    joined = (
        "auth_group g JOIN auth_group_permissions ON group_id = g.id JOIN auth_permission p ON p.id = permission_id"
    )
    return rows(site, f"p.name FROM {joined} WHERE g.name = ?", group)


ADD_GROUP = [click("link", "Add", within="Groups"), fill("textbox", "Name", "{name}"), click("button", "Save")]

TASKS = [
    Task(
        "sign-in",
        "Sign in as {user} with the password {password}.",
        [fill("textbox", "Username", "{user}"), fill("textbox", "Password", "{password}"), click("button", "Log in")],
        lambda site, user, password: rows(site, "last_login FROM auth_user WHERE username = ?", user) != [None],
        {"user": ("ada", "grace"), "password": ("ada-opens-it", "grace-opens-it")},
        path="admin/",
        shows="Site administration",
        signs_in=True,
    ),
    Task(
        "add-group",
        "Add a group named {name}.",
        ADD_GROUP,
        lambda site, name: groups_named(site, name) == 1,
        {"name": ("Editors", "Night shift")},
        path="admin/",
        shows="was added successfully",
    ),
    Task(
        "edit-user",
        "Give {user} the address {email}, and make them staff.",
        [
            click("link", "{user}"),
            fill("textbox", "Email address", "{email}"),
            fill("checkbox", "Staff status", True),
            click("button", "Save"),
        ],
        lambda site, user, email: rows(site, "email FROM auth_user WHERE username = ? AND is_staff", user) == [email],
        {"user": ("barbara", "ken"), "email": ("liskov@example.org", "thompson@example.org")},
        path="admin/auth/user/",
    ),
    Task(
        "grant-permission",
        "Give the group {group} the permission “{permission}”.",
        [
            click("link", "{group}"),
            fill("textbox", "Filter", "{permission}", within="Available permissions"),
            click("option", "{permission}", count=2),
            click("button", "Save"),
        ],
        lambda site, group, permission: permissions(site, group) == [permission],
        {"group": ("Support", "Billing"), "permission": ("Can view user", "Can change session")},
        path="admin/auth/group/",
        shows="was changed successfully",
    ),
    Task(
        "delete-user",
        "Delete the user {user} from the list of users.",
        [
            fill("checkbox", "{user}", True),
            fill("combobox", "Action", "Delete selected users"),
            click("button", "Go"),
            click("button", "Yes, I\N{RIGHT SINGLE QUOTATION MARK}m sure"),
        ],
        lambda site, user: not rows(site, "id FROM auth_user WHERE username = ?", user),
        {"user": ("dennis", "tony")},
        path="admin/auth/user/",
        shows="Successfully deleted 1 user",
    ),
    Task(
        "find-address",
        "Search for the user {user}. What is their address?",
        [fill("textbox", "Search", "{user}"), press("Enter")],
        lambda site, user: rows(site, "email FROM auth_user WHERE username = ?", user)[0],
        {"user": ("margaret", "radia")},
        path="admin/auth/user/",
        reads="{user}",
    ),
    Task(
        "add-group-twice",
        "Add a group named {name}, which exists.",
        ADD_GROUP,
        lambda site, name: groups_named(site, name) == 2,
        {"name": ("Interns", "Alumni")},
        path="admin/",
        shows="was added successfully",
        refused=True,
    ),
    Task(
        "add-group-offline",
        "Add a group named {name}, as the server stops.",
        ADD_GROUP,
        groups_named,
        {"name": ("Auditors", "Visitors")},
        path="admin/",
        outage=True,
    ),
]

APP = App("Django admin", "server-rendered", start, TASKS)
