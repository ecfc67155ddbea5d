"""Scores NSP on every web app that has a driver, with signatures off, and rewrites docs/scorecard.md.

Given the names of apps, it prints their rows instead, and with `--state` all their keys and actions. An untuned app's
first run is kept in first_tries.json, and no later run changes it.
"""

import argparse
import asyncio
import json
from pathlib import Path

from tests.support.tools import ROOT
from tests.targets.web.drivers import DRIVERS, GROUPS
from tests.targets.web.exam import ECHOES, MAX_NAMESAKES, examine
from tests.targets.web.stage import Stage
from tests.targets.web.untuned import UNTUNED, WITHOUT_MODEL

PATIENCE_S = 15
FIRST_TRIES = Path(__file__).with_name("first_tries.json")
SURE, MISSED = 0.95, 0.40

METHOD = f"""\
## Method

Each app is opened in a new tab of headless Chromium, and two words are entered: by Playwright through its interface,
or through its server and then a reload. Only then does NSP attach, through a real daemon and the SDK, with the
built-in signatures off. A third word is entered after that. A `-server` row reads the Node process behind the page.

- **Found** means that the second word is in the state, and that the third then appears too, each within {PATIENCE_S}
  s. The shortest key that holds the third is shown. A key does not count if it has any of these in it, which mark a
  leftover copy: {", ".join(ECHOES)}.
- **Confidence is right** if it is {SURE:.2f} or more for a model found, and under {MISSED:.2f} for one missed.
- **A first try** is an app's first run ever. The app and its model were written down in `tests/targets/web/untuned.py`
  before it. Six are whole apps; the rest are frameworks or components, in a few lines from their manuals.
- **The action is not found blind.** An app's driver names a function and its arguments, as a user would take them from
  `nsp actions`. It counts if NSP offers an action of that name (the {MAX_NAMESAKES} shortest are tried), the call
  passes the ordinary gates, and Playwright sees the screen change. An app whose functions have no names has none, and
  is operated by its screen.
"""


def _result(score):
    state = score.state
    keys, confidence = (len(state.objects), state.confidence) if state else (0, 0)
    return {"key": score.key, "keys": keys, "confidence": confidence, "action": score.action}


def _code(text):
    return "**no**" if text is None else f"`{text}`".replace("|", r"\|")


def _table(headings, rows):
    return [f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows)]


def _cells(result):
    return _code(result["key"]), f"{result['keys']:,}", f"{result['confidence']:.2f}"


def _share(flags):
    return f"{sum(flags)} of {len(flags)}" if flags else ""


def _totals(title, results):
    hits = [each["confidence"] >= SURE for each in results if each["key"]]
    misses = [each["confidence"] < MISSED for each in results if not each["key"]]
    return title, _share([bool(each["key"]) for each in results]), _share(hits), _share(misses)


def _page(results, first):
    new = {"Untuned apps": UNTUNED, "Apps with no model in the page": WITHOUT_MODEL}
    totals = [_totals(f"**{title}, first try**", [first[each.name] for each in new[title]]) for title in new]
    totals += [_totals(f"{title}, today", [results[each.name] for each in new[title]]) for title in new]
    totals += [_totals(f"{title} (tuned to)", [results[each.name] for each in GROUPS[title]]) for title in GROUPS]
    lines = [
        "# Scorecard",
        "",
        "What NSP makes of web and Node apps with no signature and no configuration. Only the first tries say what to",
        "expect of a new app. `scripts/bench scorecard` writes this page.",
        "",
        *_table(("Group", "Model found", "Confidence right when found", "Confidence right when missed"), totals),
    ]
    for title, drivers in new.items():
        rows = [(each.name, each.model, *_cells(first[each.name]), *_cells(results[each.name])) for each in drivers]
        headings = ("App", "Its model", "First try", "Keys", "Confidence", "Today", "Keys", "Confidence")
        lines += ["", f"## {title}", "", *_table(headings, rows)]
    for title, drivers in GROUPS.items():
        rows = [
            (each.name, *_cells(results[each.name]), _code(results[each.name]["action"]) if each.acts else "")
            for each in drivers
        ]
        headings = ("App", "Found under", "Keys", "Confidence", "Action that changed the screen")
        lines += ["", f"## {title}", "", *_table(headings, rows)]
    return "\n".join([*lines, "", METHOD])


async def run(_report):
    await main([], False)


async def main(names, with_state):
    results, first = {}, json.loads(FIRST_TRIES.read_text())
    async with Stage(signatures=False) as stage:
        for name in names or DRIVERS:
            async with stage.open(DRIVERS[name]) as app:
                score = await examine(app, PATIENCE_S)
            result = results[name] = _result(score)
            if DRIVERS[name].model and name not in first:
                first[name] = result
                FIRST_TRIES.write_text(json.dumps(first, indent=2) + "\n")
            print(f"{name}: {json.dumps(result)}", *score.misses, sep="\n    ", flush=True)
            if with_state and score.state:
                print(*(f"    {key} = {value!r:.80}" for key, value in score.state.objects.items()), sep="\n")
                print(*(f"    {name} {action.signature}" for name, action in score.state.actions.items()), sep="\n")
    if not names:
        (ROOT / "docs" / "scorecard.md").write_text(_page(results, first))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", metavar="APP", help=", ".join(DRIVERS))
    parser.add_argument("--state", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.apps) - set(DRIVERS):
        parser.error(f"there is no driver for {', '.join(unknown)}; --help lists them")
    asyncio.run(main(options.apps, options.state))
