"""What a condition says of things that the state does not show, and what it costs the app."""

import json
from contextlib import suppress

import pytest

from nsp_client import NSPInvalidRequestError, NSPNotFoundError, NSPPreconditionError

SHOP = r"""
class Form { errors = ["empty"]; get hasErrors() { return this.errors.length > 0; } }
class Chair { constructor(name) { this.name = name; } setName(name) { this.name = name; } }
class Shop {
  form = new Form();
  tags = new Set(["new"]);
  prices = new Map([[7, 2.5]]);
  loading = Promise.resolve();
  rows = [{ id: "mine", hits: 0 }, { id: "other", hits: 0 }];
  selected = this.rows[1];
  root = { name: "root" };
  kid = (this.root.kid = { parent: this.root });
  password = "abc-first-secret";
  confirmPassword = "xyz-other-secret";
  token = "first-token-0123456789";
  byInitial = Object.fromEntries(["Ada", "😀 Bo"].map((name) => [name[0], name]));
  furniture = Array.from({ length: 5 }, (_, i) => new Chair(`Chair ${i}`));
  essay = "e".repeat(70_000);
  opened = new Date(0);
  defaults = new Proxy({ theme: "dark" }, { get: (known, name) => known[name] ?? true });
  observed = new Proxy({ theme: "dark" }, { set: Reflect.set });
  link = new URL("http://localhost/a?debug=1");
  due = new Date("nonsense");
  erased = 0;
  erase() { this.erased += 1; }
  rotate() { this.token = `${this.token}!`; }
  hit(row) { row.hits += 1; return row.id; }
  makeChair(name) { return new Chair(name); }
  placeChair(chair) { return chair instanceof Chair && this.furniture.push(chair); }
  exportAll() {
    const shared = Array.from({ length: 300 }, (_, i) => i);
    const [text, items] = ["word ".repeat(20_000), Array(150_000).fill(1)];
    return { text, items, first: shared, second: shared, tags: this.tags };
  }
  exportDeep() { return Array(40).fill().reduce((inner) => ({ inner }), { end: true }); }
}
globalThis.shop = new Shop();
globalThis.byInitial = { ...shop.byInitial };
globalThis.export = { status: "done" };
"""


@pytest.fixture(scope="module")
async def app(node_app):
    return await node_app(SHOP)


@pytest.mark.parametrize(
    "truth",
    [
        "shop.tags.size === 1 && shop.tags.has('new')",
        "shop.prices.size === 1 && shop.prices.get(7) === 2.5 && !shop.prices.has('7')",
        "shop.rows.includes(shop.selected) && shop.selected !== shop.rows[0]",
        "shop.kid.parent.name === 'root' && shop.kid.parent.kid === shop.kid",
        "shop.form.absent === undefined && !shop.rows[0].done",
        "shop.password && shop.password !== '' && shop.token != null",
        "Object.keys(shop.byInitial).length === 2 && shop.byInitial['😀'[0]] === '😀 Bo'",
        "export_.status === 'done'",
        "shop.observed.theme === 'dark' && shop.link.startsWith('http://localhost')",
        "$shown(`${$shown(shop.password)} x`).split(' ').join() === '…,x'",
    ],
)
async def test_it_agrees_with_the_app(app, truth):
    assert (await app.session.verify(truth, 100)).passed
    verdict = await app.session.verify(f"!({truth})", 100)
    assert not verdict.passed
    assert "cannot tell" not in verdict.explanation


@pytest.mark.parametrize(
    ("doubtful", "key"),
    [
        ("shop.form.hasErrors", "shop.form.hasErrors"),
        ("shop.loading", "shop.loading"),
        ("shop.erase", "shop.erase"),
        ("shop.defaults.sound", "shop.defaults.sound"),
        ("shop.defaults.theme", "shop.defaults.theme"),
        ("shop.due === null", "shop.due"),
        ("shop.password === shop.confirmPassword", "shop.password"),
        ("shop.password.length >= 8", "shop.password"),
        ("shop.password === '[redacted]'", "shop.password"),
        ("['abc'].includes(shop.password)", "shop.password"),
        ("new Set([shop.password, shop.confirmPassword]).size === 1", "shop.password"),
        ("(() => { try { return shop.form.hasErrors; } catch { return false; } })()", "shop.form.hasErrors"),
    ],
)
async def test_what_was_not_read_cannot_be_told_either_way(app, doubtful, key):
    for expression in (doubtful, f"!({doubtful})"):
        verdict = await app.session.verify(expression, 100)
        assert not verdict.passed
        assert f"cannot tell, as `{key}`" in verdict.explanation
        with pytest.raises(NSPPreconditionError, match="cannot tell"):
            await app.session.execute("shop.erase", precondition=expression)
    assert app.ask("shop.erased") == "0"


@pytest.mark.parametrize("condition", ["shop.token === before.shop.token", "shop.selected !== before.shop.selected"])
async def test_a_secret_or_an_object_cannot_be_compared_with_its_past(app, condition):
    done = await app.session.execute("shop.rotate", verify_expression=condition, verify_timeout_ms=100)
    assert done.outcome == "unverified"
    assert "cannot tell" in done.verification.explanation


async def test_a_date_is_not_taken_for_a_number(app):
    assert "Date.parse" in (await app.session.verify("!(shop.opened < Date.now())", 100)).explanation
    assert (await app.session.verify("Date.parse(shop.opened) < Date.now() && shop.opened < '1971'", 100)).passed


async def test_a_url_is_not_taken_for_its_text_after_a_change_either(app):
    for host in ("localhost", "127.0.0.1"):
        app.ask(f"shop.link.hostname = '{host}'")
        assert "cannot tell" in (await app.session.verify(f"shop.link.hostname !== '{host}'", 100)).explanation


async def test_a_reserved_root_is_named(app):
    with pytest.raises(NSPInvalidRequestError, match="`export_`"):
        await app.session.verify("export.status === 'done'")


async def test_a_verify_sees_the_latest_change_of_any_kind(app):
    for change, condition in [
        ("shop.rows[1].hits = 5", "shop.selected.hits === 5"),
        ("shop.tags.add('old').size", "shop.tags.size === 2"),
    ]:
        assert (await app.session.verify(f"!({condition})", 100)).passed
        app.ask(change)
        assert not (await app.session.verify(f"!({condition})", 100)).passed
        assert (await app.session.verify(condition, 100)).passed
    app.ask("shop.rows[1].hits = 0, shop.tags.delete('old')")
    assert (await app.session.read("shop.rows[1].h", fresh=True)).objects == {"shop.rows[1].hits": 0}
    app.ask("shop.rows[1].height = 3")
    assert len((await app.session.read("shop.rows[1].h", fresh=True)).objects) == 2


async def test_a_precondition_holds_at_the_moment_of_the_call(app):
    app.ask("void (globalThis[Symbol.for('mixer')] = setInterval(() => shop.rows.reverse(), 15))")
    hit = []
    try:
        while len(hit) < 40:
            try:
                arguments = {"row": {"$key": "shop.rows[0]"}}
                hit.append(
                    (await app.session.execute("shop.hit", arguments, precondition="shop.rows[0].id === 'mine'")).result
                )
            except NSPPreconditionError:
                continue
    finally:
        app.ask("clearInterval(globalThis[Symbol.for('mixer')])")
    assert set(hit) == {"mine"}


async def test_a_result_is_whole_or_says_where_it_is_not(app):
    done = await app.session.execute(
        "shop.exportAll", verify_expression="$result.first === $result.second && $result.tags.size"
    )
    assert done.success, done.error_message
    assert [len(done.result[name]) for name in ("text", "items", "first", "second")] == [100_000, 150_000, 300, 300]
    assert "[cut: 1 entries in all]" in json.dumps((await app.session.execute("shop.exportDeep")).result)


async def test_a_watch_sees_an_edit_past_a_strings_cut(app):
    async with app.session.watch(prefix="shop.essay") as stream:
        app.ask("void (shop.essay = shop.essay.slice(0, -1) + '!')")
        while not (event := await stream.next(30)).changed_keys:
            pass
    assert event.changed_keys == ["shop.essay"]


async def test_an_action_that_edits_past_a_strings_cut_has_changed_something(app):
    app.ask("void (shop.furniture[0].sign = () => void (shop.essay = shop.essay.slice(0, -1) + '?'))")
    assert (await app.session.execute("shop.furniture[0].sign")).outcome == "succeeded"
    app.ask("delete shop.furniture[0].sign")


async def test_any_path_runs_and_a_returned_object_can_be_passed_on(app):
    session = app.session
    assert "shop.furniture[3].setName" not in session.actions
    assert await session.execute(
        "shop.furniture[3].setName", {"name": "Stool"}, True, "shop.furniture[3].name === 'Stool'"
    )
    with pytest.raises(NSPNotFoundError, match=r"Did you mean `shop.furniture\[3\].setName`"):
        await session.execute("shop.furniture[3].setNam", {"name": "Stool"})
    with pytest.raises(NSPNotFoundError):
        await session.execute("shop.furniture[3].constructor")

    made = (await session.execute("shop.makeChair", {"name": "Bench"})).result_key
    await session.execute(f"{made}.setName", {"name": "Sofa"}, True, "true")
    assert (await session.execute("shop.placeChair", {"chair": {"$key": made}})).result == 6
    assert app.ask("shop.furniture[5].name") == '"Sofa"'


async def test_a_read_has_what_an_asynchronous_call_returned(node_app):
    script = """
        const tally = { count: 0, entries: [{ payee: "Grocer" }] };
        async function bump(turns) { while (turns--) await new Promise(setImmediate); return ++tally.count; }
        Object.assign(globalThis, { tally, bump });
    """
    session = (await node_app(script)).session
    for turns in range(64):
        returned = (await session.execute("bump", {"turns": turns})).result
        assert (await session.refresh()).objects["tally.count"] == returned == turns + 1


async def test_a_small_heap_is_enough_for_a_large_list(node_app):
    script = "globalThis.rows = Array.from({length: 200_000}, (_, id) => ({id, held: false, tags: [`${id}`]}));"
    app = await node_app(script, flags=["--max-old-space-size=128"], config="[walk]\ntime_ms = 20000")
    assert [(cut.path, cut.reason, cut.size) for cut in app.session.state.truncated][-1] == ("rows", "memory", 200_000)
    assert (await app.session.verify("rows.at(-1).held === false", 30_000)).passed
    assert (await app.session.read("rows[")).truncated
    assert app.ask("rows.length") == "200000"


@pytest.mark.parametrize("place", ["globalThis.job", "const job"])
async def test_text_that_the_heap_has_no_room_to_join_is_cut_whole(node_app, place):
    script = f"""
        {place} = {{ name: "export", output: "" }};
        for (let i = 0; i < 1440; i++) job.output += require("node:crypto").randomBytes(32768).toString("hex");
        let log = job.output + "!";
        globalThis.grow = () => (log += ".", job.output += ".").length;
    """
    app = await node_app(script, flags=["--max-old-space-size=128"], config="[walk]\ntime_ms = 20000")
    (cut,) = [cut for cut in app.session.state.truncated if cut.path.endswith("job.output")]
    assert (cut.reason, cut.size) == ("memory", 1440 * 65536)
    assert "cannot tell" in (await app.session.verify(f"{cut.path}.includes('z')", 100)).explanation
    assert app.ask("grow()") == str(cut.size + 1)
    assert cut.size + 1 in [each.size for each in (await app.session.refresh(fresh_probe=True)).truncated]


async def test_an_object_with_very_many_names_is_read(node_app):
    script = "globalThis.db = {users: {}}; for (let id = 0; id < 200_000; id++) db.users[`k${id}`] = {id, held: false};"
    app = await node_app(script, flags=["--max-old-space-size=128"], config="[walk]\ntime_ms = 20000")
    assert [(cut.path, cut.size) for cut in app.session.state.truncated] == [("db.users", 200_000)]
    assert (await app.session.verify("db.users.k199999.id === 199999", 30_000)).passed


async def test_a_last_callback_is_supplied_and_awaited(node_app):
    script = """
        globalThis.storage = {
          packages: [{ name: "left-pad" }, { name: "is-odd" }],
          removePackage(name, callback) {
            setTimeout(() => {
              const at = this.packages.findIndex((each) => each.name === name);
              at < 0 ? callback(new Error("no such package")) : callback(null, this.packages.splice(at, 1).length);
            }, 20);
          },
          onChange(callback) { this.listener = callback; },
          sortBy(compare) { this.packages.sort((a, b) => compare(a, b)); },
        };
    """
    app = await node_app(script)
    assert [parameter.name for parameter in app.session.actions["storage.removePackage"].parameters] == ["name"]
    removed = await app.session.execute("storage.removePackage", {"name": "left-pad"})
    assert (removed.outcome, removed.result, removed.changed_count > 0) == ("succeeded", 1, True)
    missed = await app.session.execute("storage.removePackage", {"name": "left-pad"})
    assert missed.outcome == "failed"
    assert "no such package" in missed.error_message
    for action, parameters in (("storage.onChange", {}), ("storage.sortBy", {"compare": "name"})):
        with pytest.raises(NSPInvalidRequestError, match="needs a function"):
            await app.session.execute(action, parameters)
    assert app.ask("storage.packages") == '[{"name":"is-odd"}]'


async def test_functions_past_the_list_are_counted_and_still_run(node_app):
    script = """
        globalThis.orders = { placed: [{ dish: "Soup" }] };
        for (let i = 0; i < 10_000; i++) globalThis[`placeOrder${i}`] = (dish) => orders.placed.push({ dish });
    """
    session = (await node_app(script)).session
    left_out = [name for i in range(10_000) if (name := f"placeOrder{i}") not in session.actions]
    assert f"{len(left_out):,} more functions" in [each.what for each in session.state.unread]
    assert (await session.execute(left_out[-1], {"dish": "Tea"})).result == 2


async def test_a_precondition_on_a_modules_variable_holds_at_the_moment_of_the_call(node_app):
    script = """
        let rows = [{ id: "mine", hits: 0 }, { id: "other", hits: 0 }];
        function hitFirst() { rows[0].hits += 1; return rows[0].id; }
        module.exports = { hitFirst };
        setInterval(() => { rows = rows.toReversed(); }, 7);
    """
    session, hit = (await node_app(script)).session, []
    (action,) = (name for name in session.actions if name.endswith("hitFirst"))
    (key,) = (key for key in session.state.objects if key.endswith("rows[0].id"))
    while len(hit) < 40:
        with suppress(NSPPreconditionError):
            hit.append((await session.execute(action, precondition=f"{key} === 'mine'")).result)
    assert set(hit) == {"mine"}
