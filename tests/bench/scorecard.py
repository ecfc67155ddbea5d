"""Scores NSP on every web app that has a driver, with signatures off, and rewrites docs/scorecard.md.

Given the names of apps, it prints their rows instead, and with `--state` all their keys and actions.
"""

import argparse
import asyncio
import os
import platform
import subprocess

from tests.support.tools import ROOT, need_program
from tests.targets.web.drivers import DRIVERS, GROUPS
from tests.targets.web.exam import ECHOES, MAX_NAMESAKES, examine
from tests.targets.web.stage import Stage

PATIENCE_S = 10
FIRST_STATE_MS = 2000

HEADINGS = ("App", "Found under", "Keys", "Confidence", "Action that changed the screen", "Attach ms", "Capture ms")
METHOD = f"""\
## Method

Each app is opened in a new tab of headless Chromium, and Playwright enters two words through its interface. Only then
does NSP attach, through a real daemon and the SDK, with the built-in signatures off. A third word is entered after
that. MailDev has no form, so its words come by SMTP; `late-store` is attached to before its store exists; and a
`-server` row reads the Node process behind the page, attached by signal or, for Koa and ws, launched by NSP.

- **Found** means that the second word is in the state, and that the third then appears too, each within {PATIENCE_S}
  s. The shortest key that holds the third is shown. A key does not count if it has any of these in it, which mark a
  leftover copy: {", ".join(ECHOES)}.
- **The action is not found blind.** For each app, its driver in `tests/targets/web/` names one or two of its functions
  and their arguments, taken from the app's source or from the list that `nsp actions` prints, as a user would take
  them. It counts if NSP offers an action of that name (the {MAX_NAMESAKES} shortest are tried), the call passes the
  ordinary gates, and Playwright sees the expected text appear or go. On a canvas, the picture must change. This shows
  that one useful action works, not that all those offered do.
- **Attach** runs from the first request until the state holds the word. **Capture** is the median of nine fresh reads
  with nothing changed. Both are timed at the SDK.
- An action under `forms` fills in the app's own form, as its handler has no name or takes only an event.
- Where the function that the app's own button calls is not offered, or leaves the screen stale, a lesser one counts:
  Optuna Dashboard's only shows a notice, and Gradio's is the framework's own.
- The finders were developed against these apps, so expect less on a new one.
"""


def _code(text):
    return "**no**" if text is None else f"`{text}`".replace("|", r"\|")


def _line(cells):
    return f"| {' | '.join(cells)} |"


def _row(score):
    size = (f"{len(score.state.objects):,}", f"{score.state.confidence:.2f}") if score.state else ("", "")
    times = ("" if ms is None else f"{ms:,.{digits}f}" for ms, digits in ((score.attach_ms, 0), (score.capture_ms, 1)))
    return _line((score.app, _code(score.key), *size, _code(score.action), *times))


def _totals(title, scores):
    quick = [score.attach_ms is not None and score.attach_ms <= FIRST_STATE_MS for score in scores]
    columns = ([bool(score.key) for score in scores], [bool(score.action) for score in scores], quick)
    return _line((title, str(len(scores)), *(f"{sum(hits)} ({sum(hits) / len(hits):.0%})" for hits in columns)))


def _page(scores):
    browser = subprocess.run([need_program("chromium"), "--version"], capture_output=True, text=True).stdout.split()[1]
    groups = {title: [scores[driver.name] for driver in drivers] for title, drivers in GROUPS.items()}
    lines = [
        "# Scorecard",
        "",
        "What NSP makes of web and Node apps with no signature and no configuration. `scripts/bench scorecard` writes",
        f"this page. This run: Chromium {browser}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores.",
        "",
        _line(("Group", "Apps", "Model found", "Working action", f"Found within {FIRST_STATE_MS // 1000} s")),
        _line(["---"] * 5),
        *(_totals(title, group) for title, group in groups.items()),
        _totals("**All**", list(scores.values())),
    ]
    for title, group in groups.items():
        lines += ["", f"## {title}", "", _line(HEADINGS), _line(["---"] * len(HEADINGS)), *map(_row, group)]
    if misses := [f"- **{score.app}**: {'; '.join(score.misses)}" for score in scores.values() if score.misses]:
        lines += ["", "## Misses", "", *(" ".join(miss.split()) for miss in misses)]
    return "\n".join([*lines, "", METHOD])


async def run(_report):
    await main([], False)


async def main(names, with_state):
    scores = {}
    async with Stage(signatures=False) as stage:
        for name in names or DRIVERS:
            async with stage.open(DRIVERS[name]) as app:
                score = scores[name] = await examine(app, PATIENCE_S)
            print(_row(score), *score.misses, sep="\n    ", flush=True)
            if with_state and score.state:
                print(*(f"    {key} = {value!r:.80}" for key, value in score.state.objects.items()), sep="\n")
                print(*(f"    {name} {action.signature}" for name, action in score.state.actions.items()), sep="\n")
    if not names:
        (ROOT / "docs" / "scorecard.md").write_text(_page(scores))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", metavar="APP", help=", ".join(DRIVERS))
    parser.add_argument("--state", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.apps) - set(DRIVERS):
        parser.error(f"there is no driver for {', '.join(unknown)}; --help lists them")
    asyncio.run(main(options.apps, options.state))
