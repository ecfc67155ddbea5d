"""Tasks of filling fields."""

import operator
import re
from datetime import datetime

from tests.tasks.miniwob.hands import solves

OPERATORS = {"+": operator.add, "-": operator.sub, "x": operator.mul}


@solves("enter-text", "enter-text-dynamic", "enter-text-2")
async def text(hands):
    change = str.upper if "upper case" in hands.words else str.lower if "lower case" in hands.words else str
    await hands.enter(change(hands.quoted[0]))


@solves("enter-password")
async def password_twice(hands):
    for name in ("Password", "Verify password"):
        await hands.fill(name, hands.quoted[0])
    await hands.submit()


@solves("login-user")
async def sign_in(hands):
    await hands.fill("Username", hands.quoted[0])
    await hands.fill("Password", hands.quoted[1])
    await hands.submit("Login")


@solves("login-user-popup")
async def sign_in_past_popup(hands):
    for name, value in zip(("Username", "Password"), hands.quoted, strict=True):
        await hands.click(name)
        if await hands.controls("button", "Cancel"):
            await hands.submit("Cancel")
        await hands.fill(name, value)
    await hands.submit("OK")


@solves("enter-date")
async def date(hands):
    month, day, year = hands.said(r"(\d+)/(\d+)/(\d+)")
    await hands.fill((await hands.controls())[0], f"{year}-{month}-{day}")
    await hands.submit()


@solves("enter-time")
async def time(hands):
    await hands.fill(
        (await hands.controls())[0], f"{datetime.strptime(hands.said('Enter (.*M) as'), '%I:%M %p'):%H:%M}"
    )
    await hands.submit()


@solves("click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer", "click-option")
async def boxes(hands):
    wanted = hands.said("Select (.*) and click").split(", ")
    for box in await hands.controls():
        if box.role in ("checkbox", "radio") and box.name in wanted:
            await hands.fill(box, True)
    await hands.submit()


@solves("choose-list")
async def one_option(hands):
    await hands.fill({"role": "combobox"}, hands.said("Select (.*) from the list"))
    await hands.submit()


@solves("click-scroll-list")
async def several_options(hands):
    await hands.fill({"role": "listbox"}, hands.said("Select (.*) from the scroll").split(", "))
    await hands.submit()


@solves("copy-paste", "copy-paste-2")
async def copy(hands):
    fields = await hands.controls("textbox")
    await hands.click([field for field in fields if field.value][int((re.findall(r"\d", hands.words) or [1])[0]) - 1])
    await hands.press("Control+a")
    await hands.press("Control+c")
    await hands.press("Control+v", next(field for field in fields if not field.value))
    await hands.submit()


@solves("scroll-text")
async def last_word(hands):
    await hands.enter((await hands.controls("textbox"))[0].value.split()[-1].strip("."))


@solves("scroll-text-2")
async def scroll(hands):
    await hands.scroll({"role": "textbox"}, by=(0, 5000 if "bottom" in hands.words else -5000))
    await hands.submit()


@solves("sign-agreement")
async def agreement(hands):
    if hands.quoted:
        await hands.scroll({"role": "textbox", "nth": 0}, by=(0, 5000))
        await hands.fill({"role": "textbox", "nth": 1}, hands.quoted[0])
    await hands.submit(hands.quoted[1] if hands.quoted else "Cancel")


@solves("find-word")
async def nth_word(hands):
    place = int((re.findall(r"\d+", hands.words) or [0])[0])
    await hands.enter((await hands.lines())[0].split()[place - 1].strip(".,"))


@solves("text-transform")
async def letters(hands):
    await hands.enter("".join("".join(await hands.lines()).removesuffix("Submit").split()))


@solves("read-table")
async def table_value(hands):
    await hands.enter(dict((await hands.read()).tables[0])[hands.said("value of (.*) into")])


@solves("read-table-2")
async def table_values(hands):
    table = dict((await hands.read()).tables[0])
    for field in await hands.controls("textbox"):
        await hands.fill(field, table[field.name.rstrip(":")])
    await hands.submit()


@solves("simple-arithmetic")
async def arithmetic(hands):
    left, sign, right = (await hands.lines())[0].split()[:3]
    await hands.enter(OPERATORS[sign](int(left), int(right)))


@solves("simple-algebra")
async def algebra(hands):
    left, sign, right, _, total = (await hands.lines())[0].split()

    def holds(x):
        return OPERATORS[sign](*(x if term == "x" else int(term) for term in (left, right))) == int(total)

    await hands.enter(next(filter(holds, range(-300, 300))))


@solves("guess-number")
async def guess(hands):
    low, high = 0, 9
    while low <= high:
        await hands.fill((await hands.controls())[0], str(middle := (low + high) // 2))
        await hands.submit()
        text = (await hands.read()).text
        if "Correct" in text or "START" in text:
            return
        low, high = (low, middle - 1) if "lower" in text else (middle + 1, high)


@solves("form-sequence-2")
async def radio_and_field(hands):
    radio, field = hands.said(r"(\d)\w\w radio .* (\d)\w\w textbox")
    await hands.fill({"role": "radio", "nth": int(radio) - 1}, True)
    await hands.fill({"role": "textbox", "nth": int(field) - 1}, hands.quoted[0])
    await hands.submit()


@solves("multi-layouts", "multi-orderings")
async def movie_search(hands):
    values = hands.said(r"for (.*) movies directed by (.*) from year (\d+)")
    for label, value in zip(("Genre", "Director", "Year|Date"), values, strict=True):
        fields = await hands.controls("textbox")
        await hands.fill(next(field for field in fields if re.search(label, field.name, re.IGNORECASE)), value)
    await hands.click((await hands.controls("button"))[-1])
