"""What NSP must not claim: a model that it missed, or a key that has come to mean something else."""

LISTS = """
    const draw = (q, id) => {
      const u = document.body.appendChild(document.createElement("pre"));
      u.textContent = q.map((j) => Object.values(j)[0]).join("\\n");
      u.onclick = () => q;
    };
"""


async def test_a_made_up_key_keeps_its_meaning_across_a_reload(visit):
    page = await visit(
        "{"
        + LISTS
        + """if (!location.hash) draw([{file: "Minutes"}, {file: "Agenda"}]);
             draw([{guest: "Ada Byron"}]); }"""
    )
    assert page.state == {"items[0].file": "Minutes", "items[1].file": "Agenda", "items2[0].guest": "Ada Byron"}
    await page.run("location.hash = 'guests'; location.reload()")
    await page.until(lambda state: len(state) == 1)
    assert page.state == {"items2[0].guest": "Ada Byron"}


async def test_rows_that_the_state_does_not_hold_mean_that_the_model_was_missed(visit):
    page = await visit("var retries = 3, todos;", html="<ul><li>Press Enter to add</ul>")
    assert page.last.relevance == 1
    await page.run("document.querySelector('ul').innerHTML += '<li>Buy milk'")
    await page.until(lambda _: page.last.relevance == 0)
    await page.run("todos = ['Buy milk', 'Buy eggs']; document.querySelector('ul').innerHTML += '<li>Buy eggs'")
    await page.until(lambda _: page.last.relevance == 1)


async def test_a_librarys_global_is_neither_state_nor_actions(visit):
    page = await visit("""
        var toolkit = {version: "1.2", keys: {TAB: 9}, isTouch: false};
        for (let i = 0; i < 50; i++) toolkit[`helper${i}`] = () => i;
    """)
    assert (page.state, page.actions) == ({}, {})
