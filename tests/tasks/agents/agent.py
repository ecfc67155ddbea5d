"""What the runner asks of a tool, and what it counts."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple


class Exchange(NamedTuple):
    call: tuple
    reply: str
    seconds: float


@dataclass
class Cost:
    calls: int = 0
    # Of the replies' text.
    bytes: int = 0
    seconds: float = 0
    transcript: list = field(default_factory=list)


class Agent(ABC):
    async def begin(self):
        """Called off the clock, once a task's first screen is open."""
        self.cost = Cost()

    @abstractmethod
    async def look(self):
        """Reads the screen for the first time."""

    @abstractmethod
    async def find(self, text):
        """What the tool shows around the text."""

    @abstractmethod
    async def act(self, steps, task=None):
        """Whether the tool says that the steps worked. The last steps come with their task, for its condition."""

    def has_seen(self, text):
        return any(text.lower() in each.reply.lower() for each in self.cost.transcript)

    async def count(self, call, answer):
        """Awaits `answer`, which gives whether the call worked and its reply."""
        started = time.perf_counter()
        worked, reply = await answer
        self.cost.seconds += (seconds := time.perf_counter() - started)
        self.cost.calls += 1
        self.cost.bytes += len(reply.encode())
        self.cost.transcript.append(Exchange(call, reply, seconds))
        return worked

    @property
    def reply(self):
        return self.cost.transcript[-1].reply


async def call_tool(client, tool, arguments):
    result = await client.call_tool(tool, arguments)
    return not result.is_error, "".join(part.text for part in result.content)
