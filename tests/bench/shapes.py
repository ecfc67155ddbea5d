"""Flat, deep and string-heavy states in a page, beside Playwright's `evaluate` of the same model."""

from playwright.async_api import async_playwright

from tests.bench.harness import measure
from tests.bench.stage import attached
from tests.targets.v8.target import PageWarehouse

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

            for shape, group in GROUPS.items():
                for size in (100, 5000, 50_000):
                    await page.evaluate(BUILD.format(group=group), size)
                    state = await session.refresh(fresh_probe=True)
                    assert len(state.objects) > size and not state.truncated
                    ours = await measure(lambda: session.refresh(fresh_probe=True), prepare=churn, warm_up=20)
                    theirs = await measure(lambda: page.evaluate("warehouse.model"), prepare=churn, warm_up=1, least=3)
                    work = f"Fresh read, 1% changed, {shape}, {size:,} values"
                    report.add(work, "SDK", ours, peer=("Playwright evaluate", theirs))
