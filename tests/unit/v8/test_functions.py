import pytest

from nsp_server.probes.v8.functions import described

# The agent sends only the start of a long function.
CUT = "{ const total = rows.map((row) => { if (row.open) { return `${row.name} ("


def signature(source):
    return ", ".join(f"{p.name}{'' if p.required else '?'}: {p.type_name}" for p in described(source).parameters)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("order(sku, amount = 1, {gift} = {}) {}", "sku: string, amount?: number, arg3?: object"),
        ("async function save(/* a, */ title, quiet = !0) {}", "title: string, quiet?: boolean"),
        ("name => name", "name: string"),
        ("function(e, t) { return e + t }", "arg1?: string, arg2?: string"),
        ("greet(name = ')', tags = [1, 2]) {}", "name?: string, tags?: array"),
        ("move(id, note) { note?.trim() }", "id: string, note?: string"),
        ("move(id, note) { if (void 0 === note) return }", "id: string, note?: string"),
        ("(first, ...rest) => 0", "first?: string, arg2?: string, arg3?: string"),
        ("move(k, note) {}", "arg1: string, note: string"),
        ("(e, t) => { setTimeout(() => log(t.name)) }", "arg1?: string, arg2: string"),
        ("(e) => rows.filter((t) => t.id === e.id)", "arg1?: string"),
        ("", "arg1?: string, arg2?: string, arg3?: string"),
        (f"rename(id, title) {CUT}", "id: string, title: string"),
        (f"function (id, title) {CUT}", "id: string, title: string"),
        (f"async (id, title) => {CUT}", "id: string, title: string"),
    ],
)
def test_parameters(source, expected):
    assert signature(source) == expected


@pytest.mark.parametrize(
    ("source", "position", "is_optional"),
    [
        ("removePackage(name, callback) { this.store.remove(name, callback) }", 1, False),
        ("function(e, t) { fs.stat(e, (n, r) => n ? t(n) : t(null, r)) }", 1, False),
        ("close(cb) { if (cb) cb() }", 0, True),
        ("mark(id, done) { this.rows[id].done = done }", None, False),
        ("flush(done) { done() }", 0, False),
        ("each(rows, visit) { visit(rows[0]) }", None, False),
        ("flush(k, complete) { setTimeout(() => complete(), 10) }", 1, False),
        ("put(id, next) { setImmediate(next, null) }", 1, False),
        ("put(id, next) { setTimeout(next, 5) }", 1, False),
        ("save(id, then) { fs.rm(id, function (err) { return then.call(this, err) }) }", 1, False),
        ("clear(after) { this.rows = []; after() }", 0, False),
        ("fill(key, make) { setTimeout(() => { cache[key] = make() }) }", None, False),
        ("times(list, step) { list.forEach(() => step()) }", None, False),
        ("save(id, onError) { fs.rm(id, (err) => err && onError(err)) }", None, False),
        ("(e, t) => new Promise((t) => { save(e, t); t(null) })", None, False),
    ],
)
def test_a_last_callback_is_no_parameter(source, position, is_optional):
    function = described(source)
    assert (function.callback, function.callback_is_optional) == (position, is_optional)
    assert position in (None, len(function.parameters))


@pytest.mark.parametrize(
    "source",
    [
        "wipe(...args) { const cb = args.pop(); setTimeout(() => cb(null)) }",
        "(id, ...more) => { const end = more[more.length - 1]; later(() => end()) }",
        "function () { var callback = arguments[arguments.length - 1]; inner(callback) }",
    ],
)
def test_a_callback_may_follow_any_number_of_arguments(source):
    assert described(source).callback_follows


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("(e, t) => { later(() => e(t)) }", ["e"]),
        ("send({to, callback, sent: s = noop}) { later(() => callback(s())) }", ["callback", "sent?"]),
        ("load(id, progress) { progress?.(50) }", ["progress?"]),
        ("(e) => set(typeof e == 'function' ? e(old) : e)", []),
        ("(e) => set(isFunction(e) ? e(old) : e)", []),
        ("run(task) { task = tasks[task]; task() }", []),
        ("(e) => { later(() => { const e = pick(); e() }) }", []),
    ],
)
def test_what_is_called_must_be_a_function(source, expected):
    assert [each.name + "?" * each.is_optional for each in described(source).called] == expected


@pytest.mark.parametrize(
    ("source", "is_read"),
    [
        ("countOpen() { return this.rows.filter((row) => row.open).length }", True),
        ("sum() { let total = 0; for (let i = 0; i < this.rows.length; i++) total += 1; return total }", True),
        ("getSum(n) { let total = 0; for (let i = 0; i < n; i++) total += i; return total }", False),
        ("getAny() { for (;;); return 1 }", False),
        ("getRule(n) { return '-'.repeat(n) }", False),
        ("async getRows() { return this.rows }", False),
    ],
)
def test_only_what_is_bounded_may_be_a_read(source, is_read):
    assert described(source).may_be_read == is_read
