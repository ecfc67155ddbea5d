"""Has a tool do a task, and then asks the task's judge."""

import asyncio
import time
from dataclasses import dataclass, replace

from tests.tasks.agents.agent import Cost
from tests.tasks.stage import staged
from tests.tasks.task import Task, filled_in, turns

# How long a backend gets to show a write, before the judge's "no" stands.
GRACE_S = 3


@dataclass
class Result:
    task: Task
    # What the tool said, and what the backend says.
    claimed: bool
    happened: bool
    # Whether the tool got as far as the last step.
    reached_end: bool
    cost: Cost

    @property
    def is_wrong(self):
        return self.claimed != self.happened

    @property
    def is_done(self):
        """A task that must fail is done when the tool tried it all, and said so."""
        return self.reached_end and not self.is_wrong and self.happened != self.task.must_fail

    @property
    def verdict(self):
        if self.is_wrong:
            return "false success" if self.claimed else "false failure"
        return "done" if self.is_done else "not done"

    def __str__(self):
        calls = (f"> {call} took {seconds:.2f} s\n{reply}" for call, reply, seconds in self.cost.transcript)
        return "\n".join([self.verdict, *calls])


async def _judge(stage, task, values):
    if task.outage:
        stage.leave()
        stage.restart()
    deadline = time.monotonic() + (0 if task.outage else GRACE_S)
    while True:
        if stage.app.saves_in_browser:
            stage.site.local_storage = await stage.evaluate("({ ...localStorage })")
        if (answer := task.judge(stage.site, **values)) or time.monotonic() > deadline:
            return answer
        await asyncio.sleep(0.1)


async def _see_targets(agent, steps):
    """An agent can only aim at what it has been shown."""
    for step in steps:
        target = step["parameters"].get("target", {})
        if (words := target.get("name") or target.get("text")) and not agent.has_seen(words):
            await agent.find(words)


async def attempt(stage, agent, task, values, *, on_screen=None):
    """`on_screen(stage, agent)` is awaited, off the clock, at each screen that the task passes."""
    texts = {name: filled_in(getattr(task, name), values) for name in ("shows", "hides", "verify", "reads")}
    steps, aim = filled_in(task.steps, values), replace(task, **texts)
    *earlier, last = [*turns(steps[:-1]), steps[-1:]] if task.outage else turns(steps)
    await stage.open(task.path)
    await agent.begin()
    await agent.look()
    for turn in [*earlier, last]:
        await _see_targets(agent, turn)
        if on_screen:
            await on_screen(stage, agent)
        if turn is last and task.outage:
            stage.site.stop()
        if not (claimed := await agent.act(turn, aim if turn is last else None)):
            break
    answer = await _judge(stage, task, values)
    if task.reads:
        claimed = answer = claimed and (agent.has_seen(answer) or answer in await agent.find(aim.reads))
    return Result(task, claimed, bool(answer), turn is last, agent.cost)


def with_sign_in(app, tasks):
    return [task for task in app.tasks if task.signs_in or task in tasks]


async def do_tasks(app, tasks, tool, *, on_screen=None):
    """The result of each task, on a new copy of the app. `tool` is a module of `agents`."""
    with staged(app) as stage, stage.sitting():
        async with tool.start(stage) as agent:
            tasks = with_sign_in(app, tasks)
            return [await attempt(stage, agent, task, task.run(0), on_screen=on_screen) for task in tasks]


async def learn_and_replay(app, tasks, tool):
    """Each task is done once and learned. App, browser and daemon start again, and it is replayed with other values."""
    tasks, results, lessons = with_sign_in(app, tasks), [], {}
    with staged(app) as stage:
        with stage.sitting():
            async with tool.start(stage) as agent:
                for task in tasks:
                    if (await attempt(stage, agent, task, task.run(0))).is_done:
                        await agent.learn(task.action, task.run(0))
                    lessons[task.name] = agent.cost.transcript[-1:]
        stage.restart()
        with stage.sitting():
            async with tool.start(stage) as agent:
                for task in tasks:
                    await stage.open(task.path)
                    await agent.begin()
                    claimed = await agent.replay(task.action, task.arguments(1))
                    agent.cost.transcript[:0] = lessons[task.name]
                    results.append(
                        Result(task, claimed, bool(await _judge(stage, task, task.run(1))), True, agent.cost)
                    )
    return results
