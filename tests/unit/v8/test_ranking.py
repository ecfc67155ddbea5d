"""Choosing and naming the model, on reports alone."""

import itertools

import pytest
from msgspec import structs

from nsp_server.probes.v8.ranking import parsing
from nsp_server.probes.v8.ranking.planner import Planner, Planning
from nsp_server.probes.v8.ranking.report import Candidate, Report, Text

ROWS = [Text("row")] * 10 + [Text("label")] * 10


def table(number, source, *path, rows=3, field="title", **more):
    facts = {"size": rows, "values": 2 * rows, "tables": 1, "is_table": True, "fields": ("id", field), **more}
    return Candidate(number, source, path, "list", **facts)


def keys(*candidates, planner=None, **more):
    """The keys in the state, by candidate."""
    plan = (planner or Planner(Planning())).plan(Report(list(candidates), ROWS, **more))
    return {pick.id: pick.key for pick in plan.picks if not pick.is_machinery}


def test_an_owner_wins_over_the_copies_that_are_passed_around():
    owner = table(1, "field", "inbox", "mail", rows=40, shown=(0, 1))
    page = table(2, "prop", "grid", "data", shown=(0, 1), within=(1,))
    assert keys(page, owner, components=200) == {1: "inbox.mail"}
    assert keys(page, components=200) == {2: "grid.data"}


def test_what_a_widget_was_first_given_loses_to_the_rows_that_it_has_now():
    given = table(1, "closure", "data", rows=1, shown=(0,), distance=2)
    assert keys(given, table(2, "closure", "lines", shown=(0, 1, 2), distance=9, is_trimmed=True)) == {2: "lines"}


def test_a_router_is_machinery_with_a_reason_and_its_parts_are_no_data():
    router = Candidate(2, "field", ("app", "router"), "instance", values=800, is_wired=True, group=9)
    routes = table(3, "field", "app", "router", "config", functions=6, parent=2, depth=1, group=9)
    planner = Planner(Planning())
    todos = table(1, "field", "app", "todos", shown=(0,), group=9)
    assert keys(todos, router, routes, planner=planner, components=3) == {1: "app.todos"}
    assert planner.take_reasons(True)["app.router"] == "Left out: it leads into functions, elements or many classes."
    assert planner.take_reasons(False) is None


def test_translations_and_menus_are_not_taken_for_showing_labels():
    wording = Candidate(2, "closure", ("en",), values=900, shown=tuple(range(10, 20)), distance=3)
    menu = table(3, "closure", "commands", functions=3, shown=(10, 11, 12), distance=3)
    assert keys(table(1, "cell", "app", "notes", shown=(0,)), wording, menu) == {1: "app.notes"}


def test_what_has_no_sign_of_being_the_model_is_bounded():
    fields = [Candidate(n, "field", ("panel", f"setting{n}"), "scalar", values=1) for n in range(1000)]
    assert len(keys(*fields, components=500)) == 100


def test_keys_do_not_depend_on_the_order_of_the_report():
    lists = [
        table(1, "closure", "", field="file", shown=(0,), mark="a", distance=2),
        table(2, "closure", "", field="file", shown=(1,), mark="b", distance=2),
        table(3, "closure", "", field="guest", shown=(2,), mark="c", distance=2),
    ]
    for order in itertools.permutations(lists):
        assert keys(*order) == {1: "fileItems", 2: "fileItems2", 3: "guestItems"}


def test_a_key_never_passes_to_other_data_on_a_new_attach():
    app = Planning()
    files, guests = (
        table(1, "closure", "", field="file", shown=(0,)),
        table(2, "closure", "", field="guest", shown=(1,)),
    )
    assert keys(files, planner=Planner(app)) == {1: "items"}
    assert keys(guests, planner=Planner(app)) == {2: "guestItems"}
    assert keys(guests, files, planner=Planner(app)) == {1: "items", 2: "guestItems"}


def test_data_keeps_its_key_off_the_screen_until_other_data_takes_its_place():
    planner, first = Planner(Planning()), table(1, "closure", "", shown=(0,))
    hidden = structs.replace(first, shown=())
    assert keys(first, planner=planner) == keys(hidden, planner=planner) == {1: "items"}
    assert keys(hidden, table(2, "closure", "", shown=(1,)), planner=planner) == {2: "items"}


def test_a_report_with_circles_and_stray_numbers_is_ranked_all_the_same():
    loop = [table(n, "closure", "", parent=3 - n, depth=1, shown=(999,), within=(77,)) for n in (1, 2)]
    assert len(keys(*loop)) == 1


def test_a_modules_variables_are_known_by_parsing():
    source = """
        import fs, {join as j} from "node:fs"; // const fake = 1
        const {a, b: [c = 1]} = f(), text = "let other = 2", {d} = require("x").y, e = __importDefault(require("z"));
        export let count = 0; var old;
        function inner() { const local = 1 }
    """
    found = parsing.bindings(source)
    assert {name for name, kind in found.items() if kind == "const"} == {"a", "c", "text"}
    assert {name for name, kind in found.items() if kind == "let"} == {"count", "old"}
    assert {"fs", "j", "d", "e"} <= {name for name, kind in found.items() if kind == "import"}


@pytest.mark.parametrize("source", ["e => cart.add('drop()')", "submit(e) { this.cart.add(/drop()/) }"])
def test_what_a_control_calls_is_known_by_parsing(source):
    assert parsing.called(source) == ["add"]
