"""What the solvers share."""

import re

SOLVERS = {}
SCOREBOARD = ("Last reward", "Last 10 average", "Time left", "Episodes done")


def solves(*names):
    def register(solver):
        SOLVERS.update(dict.fromkeys(names, solver))
        return solver

    return register


class Hands:
    """The screen's actions, and the page's instruction as `words`."""

    def __init__(self, screen, words):
        self._screen, self.words = screen, words
        self.quoted = re.findall(r'"([^"]*)"', words)

    def __getattr__(self, action):
        return getattr(self._screen, action)

    def said(self, pattern):
        groups = re.search(pattern, self.words).groups()
        return groups[0] if len(groups) == 1 else groups

    async def lines(self):
        """The text, without the instruction and the scoreboard."""
        return [line for line in (await self.read()).text.splitlines()[1:] if not line.startswith(SCOREBOARD)]

    async def controls(self, role=None, name=None):
        """Here a name must match in case too, as the pages offer both "ok" and "Ok"."""
        found = (await self.read()).controls.values()
        return [control for control in found if role in (None, control.role) and name in (None, control.name)]

    async def submit(self, name="Submit"):
        await self.click({"role": "button", "name": name})

    async def enter(self, text):
        """Fills the last field, and submits."""
        await self.fill((await self.controls("textbox"))[-1], str(text))
        await self.submit()
