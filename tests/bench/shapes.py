"""Flat, deep and string-heavy states in a page, beside Playwright's `JSON.stringify` of the same model."""

import json

from playwright.async_api import async_playwright

from tests.bench.harness import in_turns
from tests.bench.stage import attached
from tests.targets.v8.target import PageWarehouse

TURNS = 20
# Each makes a group of ten values.
GROUPS = {
    "flat": "(i, into) => { for (let k = 0; k < 10; k++) into[`field${i}_${k}`] = k; return [into, `field${i}_0`]; }",
    "deep": """(i, into) => {
        let node = (into[`branch${i}`] = { level: 0 });
        for (let level = 1; level < 10; level++) node = node.inner = { level };
        return [node, "level"];
    }""",
    "string-heavy": """(i, into) => {
        const texts = Array.from({ length: 10 }, (_, k) => `Note ${i}.${k}: lorem ipsum dolor sit amet. `.repeat(8));
        return [(into[`notes${i}`] = texts), 0];
    }""",
}
BUILD = """size => {{
    const model = (warehouse.model = {{}});
    const changing = Array.from({{ length: size / 10 }}, (_, i) => ({group})(i, model)).filter((_, i) => i % 10 === 0);
    let turn = 0;
    window[Symbol.for("churn")] = () => {{
        turn += 1;
        for (const [holder, name] of changing) {{
            holder[name] = typeof holder[name] === "string" ? holder[name].slice(0, 250) + turn : turn;
        }}
    }};
}}"""


async def run(report):
    with PageWarehouse() as app:
        async with attached(app.process.pid, app.pid) as (_, _, session), async_playwright() as playwright:
            page = (await playwright.chromium.connect_over_cdp(app.browser.address)).contexts[0].pages[0]

            def churn():
                return page.evaluate("window[Symbol.for('churn')]()")

            async def stringify():
                json.loads(await page.evaluate("JSON.stringify(warehouse.model)"))

            for shape, group in GROUPS.items():
                for size in (100, 5000, 50_000):
                    await page.evaluate(BUILD.format(group=group), size)
                    state = await session.refresh(fresh_probe=True)
                    assert len(state.objects) > size and not state.truncated
                    ours, theirs = await in_turns([lambda: session.refresh(fresh_probe=True), stringify], TURNS, churn)
                    work = f"Fresh read, 1% changed, {shape}, {size:,} values"
                    report.add(work, "SDK", ours, peer=("Playwright JSON.stringify", theirs))
