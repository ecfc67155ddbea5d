"""The table of apps."""

import smtplib
from email.message import EmailMessage
from functools import partial

from tests.targets.web import servers
from tests.targets.web.backends import BACKENDS
from tests.targets.web.driver import ENTRY, TEXT, Act, Driver, text_of, type_line
from tests.targets.web.large import LARGE
from tests.targets.web.untuned import UNTUNED, WITHOUT_MODEL


def _own(name, *acts, **options):
    return Driver(name, partial(servers.corpus, name), acts, **options)


async def _enter_in_frame(page, site, text):
    await type_line(page.frame_locator("iframe"), site, text)


async def _enter_after_opening(page, site, text):
    await page.locator("button, input").first.click()
    await type_line(page, site, text)


CORPUS = [
    _own("react-hooks", Act("onInvite", TEXT)),
    _own("react-classes", Act("openTicket", TEXT)),
    _own("react-context", Act("addProduct", TEXT)),
    _own("react-reducer", Act("dispatchState", {"type": "pinned", "wording": TEXT})),
    _own("redux", Act("dispatch", {"type": "playlist/trackQueued", "payload": TEXT})),
    _own("zustand", Act("sow", TEXT)),
    _own("rtk-query", Act("postReview", TEXT)),
    _own("jotai", Act("setItems", [{"present": TEXT}])),
    _own("valtio"),
    _own("xstate", Act("send", {"type": "order", "dish": TEXT})),
    _own("nanostores", Act("set", [{"film": TEXT}])),
    _own("mobx", Act("claim", TEXT)),
    _own("tanstack-query", Act(r"mutate\w*", TEXT)),
    _own("immutable", Act("onAddStop", TEXT)),
    _own("vue2", Act("addIngredient", TEXT)),
    _own("vue3", Act("(on)?lend", TEXT)),
    _own("pinia", Act("adopt", TEXT)),
    _own("vuex", Act("checkIn", TEXT), Act("dispatch", "waitingRoom/checkIn", TEXT)),
    _own("angular", Act("register", TEXT)),
    _own("ngrx", Act("dispatch", {"type": "[Front desk] Room booked", "guest": TEXT}), Act("book", TEXT)),
    _own("svelte", Act("onsuggest", TEXT)),
    _own("preact", Act("onSpot", TEXT)),
    _own("preact-signals", Act("set", [{"chore": TEXT}])),
    _own("svelte4"),
    _own("svelte4-store", Act("shelve", TEXT)),
    _own("solid"),
    _own("solid-store"),
    _own("alpine", Act("markPresent", TEXT)),
    _own("lit", Act("pack", TEXT)),
    _own("custom-element", Act("enrol", TEXT)),
    _own("backbone", Act("add", {"fullName": TEXT})),
    _own("knockout", Act("reserve", TEXT)),
    _own("angularjs", Act("charge", TEXT)),
    _own("closure", Act("enqueue", TEXT)),
    _own("free-functions"),
    _own("es-modules"),
    _own("web-storage", Act("setItem", "bookmarks", '[{"caption": "{text}"}]')),
    _own(
        "iframe",
        Act("onSend", TEXT),
        enter=_enter_in_frame,
        shown=lambda page, text: text_of(page.frame_locator("iframe"), text),
    ),
    _own("late-store", Act("consign", TEXT), enter=_enter_after_opening, attach_first=True),
    _own("virtual-list", Act("onRegister", TEXT)),
    _own("canvas", Act("plot", TEXT), shown=None),
]


async def _add_todo(page, site, text):
    await type_line(page, site, text, "#new-todo")


def _todomvc(build, *acts):
    start = partial(servers.package, "todomvc", "todomvc", "examples", build)
    return Driver(f"todomvc-{build}", start, acts, _add_todo)


async def _send_mail(page, site, text):
    """MailDev has no form: mail comes in by SMTP."""
    # The page never hears of mail that arrives before its socket is open.
    await page.wait_for_load_state("networkidle")
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "Alice <alice@example.com>", "bob@example.com", text
    mail.set_content("The figures are attached.")
    with smtplib.SMTP("127.0.0.1", site.smtp_port, local_hostname="localhost") as smtp:
        smtp.send_message(mail)


async def _write_tiddler(page, site, text):
    await page.get_by_role("button", name="new tiddler").first.click()
    await page.locator("input.tc-titlebar").fill(text)
    await page.locator(".tc-tiddler-edit-frame").get_by_title("Confirm changes").click()
    await page.locator(".tc-tiddler-edit-frame").wait_for(state="detached")


async def _rename_flow(page, site, text):
    await page.locator("#red-ui-workspace-tabs li.active").dblclick()
    await page.locator("#node-input-name").fill(text)
    await page.locator("#node-dialog-ok").click()
    await page.locator("#node-dialog-ok").wait_for(state="detached")


async def _write_cell(page, site, text):
    await page.locator(".jp-LauncherCard[data-category=Notebook], .jp-Notebook").first.wait_for()
    if not await page.locator(".jp-Notebook").count():
        await page.locator(".jp-LauncherCard[data-category=Notebook]").first.click()
    await page.locator(".jp-Notebook .cm-content").first.fill(text)


async def _fill_parameter(page, site, text):
    field = page.get_by_placeholder("species")
    if not await field.count():
        await page.locator(".opblock-summary-control").click()
        await page.get_by_role("button", name="Try it out").click()
    await field.fill(text)
    await page.get_by_role("button", name="Execute").click()


async def _type_code(page, site, text):
    await page.locator(".view-lines").click()
    await page.keyboard.insert_text(text)


TODOMVC = [
    _todomvc("backbone", Act("create", {"title": TEXT})),
    _todomvc("react", Act("addTodo", TEXT)),
    _todomvc("angularjs", Act("markAll", True, shows="Clear completed")),
    _todomvc("knockoutjs", Act("remove", ENTRY, shows=None)),
    _todomvc("vanillajs"),
    _todomvc("canjs"),
    _todomvc("sammyjs"),
    _todomvc("ractive"),
]

THIRD_PARTY = [
    *TODOMVC,
    Driver("maildev", servers.maildev, (Act("deleteAll", shows=None),), _send_mail),
    Driver("maildev-server", servers.maildev, (Act("deleteAllEmails?", shows=None),), _send_mail, in_server=True),
    Driver(
        "tiddlywiki", servers.tiddlywiki, (Act("addTiddler", {"title": "$:/SiteTitle", "text": TEXT}),), _write_tiddler
    ),
    Driver(
        "node-red",
        servers.node_red,
        (Act("importNodes", [{"id": "a1", "type": "comment", "name": TEXT, "x": 200, "y": 100}]),),
        _rename_flow,
    ),
    Driver(
        "jupyterlab",
        servers.jupyterlab,
        (
            Act("execute", "notebook:replace-selection", {"text": TEXT}),
            Act("notebook:replace-selection.*", {"text": TEXT}),
        ),
        _write_cell,
        path=f"lab?token={servers.JUPYTER_TOKEN}",
    ),
    Driver(
        "swagger-ui",
        partial(servers.package, "swagger-ui", "swagger-ui-dist"),
        (Act("updateSpec", '{"openapi": "3.0.0", "info": {"title": "{text}", "version": "2"}, "paths": {}}'),),
        _fill_parameter,
    ),
    Driver("monaco", partial(servers.package, "monaco", "monaco-editor", "min"), (Act("setValue", TEXT),), _type_code),
]

GROUPS = {
    "Third-party apps": [*THIRD_PARTY, *LARGE],
    "Minified builds of our own": CORPUS,
    "Node servers of our own": BACKENDS,
}
DRIVERS = {driver.name: driver for drivers in (UNTUNED, WITHOUT_MODEL, *GROUPS.values()) for driver in drivers}
