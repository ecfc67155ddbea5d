"""How a person starts one app, puts text into it and sees that text, with no help from NSP."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from playwright.async_api import expect

from tests.targets.web.servers import Site

TEXT = "{text}"
ENTRY = {"$key": "{entry}"}


class Act:
    """A function of the app, as its source or manual gives it, and how to call it with some text.

    `name` is a regular expression for the end of the action's name. In the arguments, which are in call order,
    `{text}` stands for new text and `{entry}` for the key of the record that holds what was entered. The screen
    must then come to show `shows`, or with None, stop showing what was entered.
    """

    def __init__(self, name, *arguments, shows="{text}"):
        self.name = name
        self.arguments = arguments
        self.shows = shows


async def type_line(page, site, text, selector="input"):
    field = page.locator(selector).first
    # React empties a form some time after it is sent, and would take the next line with it.
    await expect(field).to_have_value("", timeout=60_000)
    await field.fill(text)
    await field.press("Enter")


def text_of(page, text):
    return page.get_by_text(text).filter(visible=True).first


@dataclass(frozen=True)
class Driver:
    name: str
    start: Callable[[], AbstractContextManager[Site]]
    # Tried in turn. More than one, where the app has several ways to do the job.
    acts: tuple[Act, ...]
    # async (page, site, text)
    enter: Callable = type_line
    # (page, text), giving the locator that is visible while the text is on the screen. None for a canvas.
    shown: Callable | None = text_of
    # The app to read is the Node server behind the page.
    in_server: bool = False
    # Attach before anything is entered, rather than after.
    attach_first: bool = False
    # The path of the page on the site.
    path: str = ""
    # What the app's model is, in words.
    model: str = ""
