"""The share of Chromium's accessible controls that the screen has, at each screen that the tasks pass.

`TASKS=django,gitea/comment` chooses tasks. Each control that is missing is printed.
"""

import sys
from collections import Counter

from tests.support.accessibility import compare_with_chromium
from tests.tasks.agents import nsp
from tests.tasks.choice import chosen
from tests.tasks.runner import do_tasks
from tests.tasks.tally import Tally, at_least


async def _agreements(name, app, tasks):
    found = []

    async def compare(stage, agent):
        session = await agent.sdk.attach(agent.app, model=False)
        screen = await session.screen.read()
        # Chromium does not answer while one of its dialogs is open.
        if not screen.state.get_bool("screen.dialogs[0].browser"):
            async with stage.browser.session(stage.window_id) as tab:
                found.append(await compare_with_chromium(tab, screen.state.objects))

    Tally(nsp.NAME).add(name, await do_tasks(app, tasks, nsp, on_screen=compare))
    return found


async def run(report):
    total = missed = 0
    for name, app, tasks in chosen():
        if app.in_browser:
            found = await _agreements(name, app, tasks)
            controls, missing = sum(each.total for each in found), Counter(c for each in found for c in each.missing)
            print(f"{name}: {missing.total()} of {controls} missing: {dict(missing)}", file=sys.stderr, flush=True)
            total, missed = total + controls, missed + missing.total()
    work = f"Chromium's controls that the screen has with the same role and name, of {total:,}"
    report.add(work, "SDK", 100 * (1 - missed / total), unit="%", target=at_least(98))
