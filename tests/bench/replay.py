"""Each write task, learned from one run and replayed in one call. docs/tasks.md has the method.

`TASKS=django,gitea/comment` chooses tasks, and `PEERS=no` leaves the peer out.
"""

import os

from tests.bench.harness import at_most, faster
from tests.tasks.agents import nsp, playwright_mcp
from tests.tasks.choice import chosen
from tests.tasks.runner import do_tasks, learn_and_replay
from tests.tasks.tally import Tally, at_least

TARGETS = {"calls": faster(5), "bytes": None, "ms": faster(10)}


async def run(report):
    ours, theirs = Tally("Replay"), Tally(playwright_mcp.NAME)
    for name, app, tasks in chosen():
        if writes := [task for task in tasks if task.is_write]:
            ours.add(name, await learn_and_replay(app, writes, nsp))
            if app.in_browser and os.environ.get("PEERS") != "no":
                theirs.add(name, await do_tasks(app, writes, playwright_mcp))
    report.add(
        f"Tasks replayed, of {len(ours)}", "MCP", 100 * len(ours.done) / len(ours), unit="%", target=at_least(90)
    )
    denied = sum(result.claimed for result in ours.wrong)
    report.add("Replays that claim a success which the backend denies", "MCP", denied, unit="tasks", target=at_most(0))
    if both := ours.done & theirs.done:
        for unit, target in TARGETS.items():
            peer = (theirs.tool, theirs.mean(both, unit))
            work = f"A task done again, mean of the {len(both)} that both did"
            report.add(work, "MCP", ours.mean(both, unit), peer=peer, target=target, unit=unit)
