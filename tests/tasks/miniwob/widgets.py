"""Tasks with widgets that the page draws itself: calendars, sliders, suggestions, sortable lists."""

import calendar
import re

from tests.tasks.miniwob.clicking import book_the_best
from tests.tasks.miniwob.hands import solves


async def _pick_date(hands, field):
    month, day, _ = map(int, hands.said(r"(\d+)/(\d+)/(\d+)"))
    await hands.click(field)
    shown = re.search("|".join(calendar.month_name[1:]), " ".join(await hands.lines()))[0]
    distance = month - list(calendar.month_name).index(shown)
    for _ in range(abs(distance)):
        await hands.click("Next" if distance > 0 else "Prev")
    await hands.click({"role": "link", "name": str(day)})


@solves("choose-date", "choose-date-easy", "choose-date-medium", "choose-date-nodelay")
async def date_picker(hands):
    await _pick_date(hands, {"role": "textbox"})
    await hands.submit()


async def _suggestions(hands, field, text):
    """Types, and gives the controls that then appear."""
    known = {control.ref for control in await hands.controls()}
    count = f"Object.keys(screen.controls).length > {len(known)}"
    await hands.fill(field, text, verify_expression=count)
    return [control for control in await hands.controls() if control.ref not in known]


@solves("use-autocomplete", "use-autocomplete-nodelay")
async def autocomplete(hands):
    start, end = [*hands.quoted, ""][:2]
    offered = await _suggestions(hands, {"role": "textbox"}, start)
    await hands.click([each for each in offered if each.name.startswith(start) and each.name.endswith(end)][-1])
    await hands.submit()


@solves("book-flight", "book-flight-nodelay")
async def flight(hands):
    for field, place in zip(("From:", "To:"), hands.said("from: (.*) to: (.*) on "), strict=True):
        offered = await _suggestions(hands, {"role": "textbox", "name": field}, place)
        wanted = f"({place})" if place.isupper() else place
        await hands.click([each for each in offered if wanted in each.name][-1])
    await _pick_date(hands, {"role": "textbox", "nth": 2})
    await hands.submit("Search")
    await book_the_best(hands)


@solves("use-spinner")
async def spinner(hands):
    number = int(hands.said(r"(-?\d+)"))
    for _ in range(abs(number)):
        await hands.click({"role": "button", "nth": 0 if number > 0 else 1})
    await hands.submit()


async def _slide(hands, index, wanted):
    """These sliders have no role, and show their value beside them."""
    await hands.click((await _handles(hands))[index])
    shown = [int(line) for line in await hands.lines() if re.fullmatch(r"-?\d+", line)][index]
    key = "ArrowRight" if wanted > shown else "ArrowLeft"
    if wanted != shown:
        await hands.steps([{"action": "press", "keys": key}] * abs(wanted - shown))


async def _handles(hands):
    return [
        control for control in await hands.controls() if control.role not in ("checkbox",) and control.name != "Submit"
    ]


@solves("use-slider", "use-slider-2")
async def sliders(hands):
    for index, wanted in enumerate(re.findall(r"-?\d+", hands.words)):
        await _slide(hands, index, int(wanted))
    await hands.submit()


@solves("form-sequence")
async def slider_and_box(hands):
    wanted, box = map(int, re.findall(r"-?\d+", hands.words))
    await _slide(hands, 0, wanted)
    await hands.fill({"role": "checkbox", "nth": box - 1}, True)
    await hands.submit()


@solves("form-sequence-3")
async def drop_down(hands):
    await hands.click({"text": "\N{BLACK DOWN-POINTING SMALL TRIANGLE}"})
    await hands.click({"text": hands.said("Choose (.*) from"), "exact": True})
    await hands.submit(hands.quoted[0])


@solves("drag-box")
async def box_into_box(hands):
    await hands.drag({"text": "s", "exact": True}, {"text": "L", "exact": True})
    await hands.submit()


@solves("drag-sort-numbers")
async def sort_by_dragging(hands):
    def item(numbers, index):
        return {"text": numbers[index], "exact": True, "nth": numbers[:index].count(numbers[index])}

    for place in range(3):
        numbers = [line for line in await hands.lines() if re.fullmatch(r"-?\d+", line)]
        if (least := min(numbers[place:], key=int)) != numbers[place]:
            await hands.drag(item(numbers, numbers.index(least, place)), item(numbers, place))
    await hands.submit()


@solves("terminal")
async def terminal(hands):
    async def run(command):
        keys = [*("Space" if key == " " else key for key in command), "Enter"]
        await hands.steps([{"action": "press", "keys": key} for key in keys])

    await hands.click({"text": "Welcome"})
    await run("ls")
    lines = await hands.lines()
    files = lines[next(index for index, line in enumerate(lines) if line.endswith("ls")) + 1].split()
    ending = re.search(r"extension (\.\w+)", hands.words)
    await run(f"rm {next(file for file in files if (file.endswith(ending[1]) if ending else '.' not in file))}")
