"""MiniWoB++: scripted solvers with only the screen and its actions, judged by each page's own reward and time limit.

`TASKS=click-*,enter-date` chooses tasks. On a busy machine, `PATIENCE=5` multiplies the time limits.
"""

import os
import sys
import tempfile
from pathlib import Path

from nsp_client import NSPError
from tests.support.browser import Browser, evaluate, serve_folder
from tests.support.daemon import Daemon
from tests.support.tools import need_cached
from tests.tasks.choice import is_chosen
from tests.tasks.miniwob import SOLVERS
from tests.tasks.miniwob.hands import Hands
from tests.tasks.tally import at_least

SEEDS = 5
PATIENCE = float(os.environ.get("PATIENCE", 1))
# Some pages give it a moment after the last action.
REWARD = """(async () => {
  for (let turn = 0; turn < 40 && !WOB_DONE_GLOBAL; turn++) await new Promise((wake) => setTimeout(wake, 50));
  return WOB_RAW_REWARD_GLOBAL;
})()"""
# A solver that misreads the screen ends in one of these.
MISREAD = (NSPError, LookupError, ValueError, TypeError, AttributeError, RuntimeError)


async def _episode(screen, tab, url, solver, seed):
    """Why the episode earned no full reward, if it did not."""
    await screen.goto(url, verify_expression="screen.text.includes('START')")
    await evaluate(tab, f"core.EPISODE_MAX_TIME *= {PATIENCE}, Math.seedrandom('{seed}'), core.startEpisodeReal()")
    try:
        await solver(Hands(screen, (await screen.read()).text.partition("\n")[0]))
    except MISREAD as error:
        return f"{error!r}\n{(await screen.read()).text}"
    reward = await evaluate(tab, REWARD)
    return None if reward == 1 else f"reward {reward}\n{(await screen.read()).text}"


async def run(report):
    solvers, solved = {name: solver for name, solver in sorted(SOLVERS.items()) if is_chosen(name)}, 0
    with (
        serve_folder(need_cached("miniwob", "miniwob", "html")) as url,
        Browser(f"{url}/miniwob/click-test.html") as browser,
        tempfile.TemporaryDirectory() as home,
        Daemon(Path(home), [browser.pid]) as daemon,
    ):
        async with browser.session() as tab, daemon.client() as client:
            screen = (await client.wait_for_app("Click Test")).screen
            for name, solver in solvers.items():
                for seed in range(SEEDS):
                    if fault := await _episode(screen, tab, f"{url}/miniwob/{name}.html", solver, f"{name} {seed}"):
                        print(f"{name}, seed {seed}: {fault}", file=sys.stderr, flush=True)
                        break
                else:
                    print(f"{name}: solved", file=sys.stderr, flush=True)
                    solved += 1
    work = f"MiniWoB++ tasks with the full reward on all of {SEEDS} seeds, of {len(solvers)} tried"
    report.add(work, "SDK", solved, unit="tasks", target=at_least(60))
