"""Whole tasks on third-party apps, through `nsp mcp` and through its peers. docs/tasks.md has the method.

`TASKS=django,gitea/comment` chooses tasks, and `PEERS=no` leaves the peers out.
"""

import os

from tests.bench.harness import at_most, faster
from tests.tasks.agents import agent_browser, nsp, playwright_mcp
from tests.tasks.choice import chosen
from tests.tasks.runner import do_tasks
from tests.tasks.tally import Tally, at_least

TARGETS = {"calls": faster(2), "bytes": faster(3), "ms": faster(2)}


async def _tally(tool):
    tally = Tally(tool.NAME)
    for name, app, tasks in chosen():
        if app.in_browser or tool is nsp:
            tally.add(name, await do_tasks(app, tasks, tool))
    return tally


async def run(report):
    ours = await _tally(nsp)
    report.add(f"Tasks done, of {len(ours)}", "MCP", 100 * len(ours.done) / len(ours), unit="%", target=at_least(95))
    report.add("Tasks reported wrongly", "MCP", len(ours.wrong), unit="tasks", target=at_most(0))
    for tool in () if os.environ.get("PEERS") == "no" else (playwright_mcp, agent_browser):
        theirs = await _tally(tool)
        both = [name for name in ours.done & theirs.done if not ours[name].task.must_fail]
        if not both:
            continue
        wrong, peer = sum(ours[name].is_wrong for name in theirs), (tool.NAME, len(theirs.wrong))
        report.add(f"Web tasks reported wrongly, of {len(theirs)}", "MCP", wrong, peer=peer, unit="tasks")
        for unit, target in TARGETS.items():
            peer = (tool.NAME, theirs.mean(both, unit))
            work = f"A whole task, mean of the {len(both)} that both did"
            report.add(work, "MCP", ours.mean(both, unit), peer=peer, target=target, unit=unit)
