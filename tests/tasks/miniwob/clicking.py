"""Tasks of finding something and clicking it."""

import re
import time
from asyncio import sleep

from tests.tasks.miniwob.hands import solves


@solves("click-test")
async def only_button(hands):
    await hands.click({"role": "button"})


@solves("click-test-2", "click-test-transfer", "click-button-sequence")
async def buttons_in_order(hands):
    for name in re.findall("ONE|TWO", hands.words):
        await hands.click(name)


@solves("button-delay")
async def buttons_with_pause(hands):
    due = time.monotonic() + int(hands.said(r"wait (\d+)"))
    await hands.click("ONE")
    await sleep(due - time.monotonic())
    await hands.click("TWO")


@solves("click-button", "unicode-test")
async def named_button(hands):
    await hands.click((await hands.controls("button", hands.quoted[0]))[0])


@solves("click-link")
async def named_link(hands):
    await hands.click((await hands.controls(name=hands.quoted[0]))[0])


@solves("click-dialog", "click-dialog-2")
async def dialog_button(hands):
    await hands.submit("Close" if hands.quoted[0] == "x" else hands.quoted[0])


@solves("click-tab")
async def tab(hands):
    await hands.click({"role": "tab", "name": hands.said(r"(Tab #\d)")})


@solves("click-tab-2", "click-tab-2-easy", "click-tab-2-medium", "click-tab-2-hard")
@solves("click-collapsible-2", "click-collapsible-2-nodelay")
async def link_behind_tabs(hands):
    for tab in [None, *await hands.controls("tab")]:
        if tab:
            await hands.click(tab)
        if links := await hands.controls(name=hands.quoted[0]):
            return await hands.click(links[0])
    return None


@solves("click-collapsible", "click-collapsible-nodelay")
async def expand_and_submit(hands):
    await hands.click({"role": "tab", "name": "Section"})
    await hands.click({"text": "Submit"})


@solves("click-menu")
async def menu_path(hands):
    *parents, item = hands.said("Select (.*)").split(">")
    for name in parents:
        await hands.hover({"role": "menuitem", "name": name})
    await hands.click({"role": "menuitem", "name": item})


@solves("ascending-numbers")
async def numbers_in_order(hands):
    """The first click covers the other numbers, and the covers keep their order."""
    await hands.click({"text": "1", "exact": True, "nth": 0})
    for cover in await hands.controls(name="rect"):
        await hands.click(cover)


@solves("focus-text", "focus-text-2")
async def focus(hands):
    await hands.click({"role": "textbox", "nth": int((re.findall(r"\d", hands.words) or [1])[0]) - 1})


@solves("navigate-tree")
async def tree(hands):
    """Pressing a wrong name would end the task, so folders are opened by their markers."""
    pressed = set()
    while hands.quoted[0] not in await hands.lines():
        marker = next(each for each in await hands.controls() if "hitarea" in each.name and each.ref not in pressed)
        pressed.add(marker.ref)
        await hands.click(marker)
    await hands.click((await hands.controls(name=hands.quoted[0]))[-1])


@solves("odd-or-even")
async def parity(hands):
    for row, number in enumerate(re.findall(r"-?\d+", " ".join(await hands.lines()))):
        await hands.click({"role": "button", "name": "Odd" if int(number) % 2 else "Even", "nth": row})
    await hands.submit()


@solves("generate-number")
async def generate(hands):
    def fits(number):
        if bound := re.search(r"(less|greater) than (\d+)", hands.words):
            return number < int(bound[2]) if bound[1] == "less" else number > int(bound[2])
        return number % 2 == ("odd" in hands.words)

    await hands.submit("Generate")
    while not fits(int((await hands.lines())[0])):
        await hands.submit("Generate")
    await hands.submit()


def _minutes(hours, minutes):
    return 60 * int(hours) + int(minutes)


async def book_the_best(hands):
    buttons = [button for button in await hands.controls("button") if "$" in button.name]
    if re.search("shortest|longest", hands.words):
        costs = [_minutes(*time) for time in re.findall(r"(\d+)h (\d+)m", " ".join(await hands.lines()))]
    else:
        costs = [int(button.name.partition("$")[2]) for button in buttons]
    best = min if re.search("shortest|cheapest", hands.words) else max
    await hands.click(buttons[costs.index(best(costs))])


solves("buy-ticket")(book_the_best)


@solves("phone-book")
async def phone_book(hands):
    name, wanted = hands.said(r"Find (\w+) .* their (\w+)")
    while name not in (lines := await hands.lines()):
        await hands.click({"role": "link", "name": ">"})
    line = next(line for line in lines if line.lower().startswith(wanted))
    await hands.click({"text": line.partition(":")[2].strip()})


@solves("search-engine")
async def search(hands):
    page, place = divmod(int(hands.said(r"(\d+)\w\w search result")) - 1, 3)
    await hands.fill({"role": "textbox"}, hands.quoted[0])
    await hands.submit("Search")
    if page:
        await hands.click({"role": "link", "name": str(page + 1)})
    await hands.click({"role": "link", "nth": place})


@solves("social-media")
async def post_action(hands):
    user, action = hands.said(r"user (@\w+)"), hands.quoted[0]
    users = re.findall(r"^\S+ (@\w+) \d", "\n".join(await hands.lines()), re.MULTILINE)
    is_icon = action in ("Reply", "Retweet", "Like")
    await hands.click({"name": action if is_icon else "more", "nth": users.index(user)})
    if not is_icon:
        await hands.click(action)


@solves("social-media-all", "social-media-some")
async def action_on_posts(hands):
    count, user = hands.said(r"on (\w+) posts? by (@\w+)")
    users = re.findall(r"@\w+", " ".join(await hands.lines()))
    icons = [each for each in await hands.controls() if each.name.startswith(hands.quoted[0].lower())]
    theirs = [icon for icon, each in zip(icons, users, strict=True) if each == user]
    for icon in theirs[: None if count == "all" else int(count)]:
        await hands.click(icon)
    await hands.submit()


@solves("email-inbox", "email-inbox-noscroll", "email-inbox-star-reply", "email-inbox-delete")
@solves("email-inbox-important", "email-inbox-reply", "email-inbox-forward")
async def mail(hands):
    sender = hands.said(r"by (\w+)")
    if icon := re.search("(trash|star) icon", hands.words):
        return await hands.click({"name": icon[1].replace("trash", "delete"), "within": sender})
    await hands.click({"text": sender, "nth": 1})
    await hands.click({"text": "Reply" if hands.quoted else "Forward"})
    await hands.fill({"role": "textbox", "nth": 0}, hands.quoted[0] if hands.quoted else hands.said(r"email to (\w+)"))
    return await hands.click("send")
