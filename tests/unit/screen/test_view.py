import re
from random import Random

import pytest

from nsp_server.model.screen import Trait
from tests.support.screens import Element, Shown, button, control, div, row, table


def invoices(*numbers):
    return table(["Name", "State", ""], *(row(f"Invoice {n}", "open", [button("Delete")]) for n in numbers))


def test_text_has_a_line_for_each_block_and_row():
    link = control("link", "terms", "terms", href="/terms")
    shown = Shown(div(Element("heading", " Bills "), div("Read the ", link, "."), invoices(1), "a\nb"))
    assert shown.values["screen.text"] == "Bills\nRead the terms.\nName\tState\nInvoice 1\topen\tDelete\na\nb"
    assert shown.values["screen.headings[0]"] == "Bills"
    assert shown.values["screen.order"].split("\n")[1] == shown.ref(link)
    assert shown.values[f"screen.controls.{shown.ref(link)}.href"] == "/terms"


def test_rows_are_maps_by_header_or_else_lists():
    values = Shown(div(invoices(7), table([], row("a", "b")))).values
    assert values["screen.tables[0].rows[0].Name"] == "Invoice 7"
    assert values['screen.tables[0].rows[0]["column 3"]'] == "Delete"
    assert values["screen.tables[1].rows[0][1]"] == "b"


def test_namesakes_are_told_apart_by_their_rows():
    values = Shown(div(invoices(7, 70))).values
    assert sorted(value for key, value in values.items() if key.endswith(".within")) == ["Invoice 7", "Invoice 70"]


def test_a_ref_outlasts_an_edit_of_its_row_but_not_a_recycling():
    bills = invoices(1, 2)
    name, state, actions = bills.content[1].content
    shown = Shown(div(bills))
    ref = shown.ref(actions.content[0])
    state.content = ["paid"]
    assert set(shown.capture()) >= {"screen.tables[0].rows[0].State"}
    assert shown.ref(actions.content[0]) == ref
    # As a list that is keyed by index deletes its first row.
    name.content, bills.content[2:] = ["Invoice 2"], []
    shown.capture()
    assert shown.ref(actions.content[0]) != ref
    assert not any(key.startswith(f"screen.controls.{ref}.") for key in shown.values)


def test_a_counter_keeps_its_ref_and_a_recycled_item_does_not():
    counter, item = button("Count: 1"), button("Item 1")
    shown = Shown(div(counter, item, button("Item 2")))
    refs = shown.ref(counter), shown.ref(item)
    counter.name, item.name = "Count: 2", "Item 9"
    shown.capture()
    assert shown.ref(counter) == refs[0]
    assert shown.ref(item) != refs[1]


def test_a_password_is_hidden_wherever_it_shows():
    field = control("textbox", "Code", traits=Trait.SECRET, value="")
    shown = Shown(div(div("You chose marmalade"), field, table(["User", "Token"], row("ann", "x8Kq2-77fj3"))))
    field.details["value"] = "marmalade"
    shown.capture()
    assert not re.search("marmalade|x8Kq2", str(shown.values))
    assert shown.values[f"screen.controls.{shown.ref(field)}.value"] == "[redacted]"


def test_a_frame_that_the_key_may_not_see_is_left_out():
    frame = div(button("Pay"), "Balance 9", frame="https://bank.example")
    shown = Shown(div("Shop", frame), lambda identity: identity != "https://bank.example")
    frame.content[1] = "Balance 8"
    shown.capture()
    assert (shown.values["screen.text"], shown.values["screen.controls"]) == ("Shop", {})


def without_refs(values):
    places = {ref: place for place, ref in enumerate(values["screen.order"].split())}
    return {
        re.sub(r"\be\d+\b", lambda ref: str(places[ref[0]]), key): value
        for key, value in values.items()
        if key != "screen.order" and not key.endswith(".within")
    }


@pytest.mark.parametrize("seed", range(8))
def test_any_series_of_changes_gives_what_one_whole_capture_would(seed):
    random = Random(seed)

    def word():
        return random.choice(["Ann", "Bob", "Item 1", "Item 2", "Save"])

    makers = [
        lambda: div(word()),
        lambda: button(word()),
        lambda: row(word(), [button("Delete")]),
        lambda: table(random.choice([[], ["A", "B"]]), row(word(), word())),
        lambda: Element("dialog", word(), button(word()), traits=Trait.MODAL),
        lambda: Element("alert", word()),
    ]

    def elements(top):
        return [top, *(found for item in top.content if not isinstance(item, str) for found in elements(item))]

    shown = Shown(root := div(invoices(*range(40 * (seed % 2)))))
    for _ in range(80):
        parent, edit = random.choice(elements(root)), random.randrange(5)
        if edit < 2 or not parent.content:
            parent.content.insert(random.randint(0, len(parent.content)), random.choice(makers)())
        elif edit == 2:
            parent.content[random.randrange(len(parent.content))] = word()
        else:
            taken = parent.content.pop(random.randrange(len(parent.content)))
            if edit == 3:
                random.choice(elements(root)).content.append(taken)
        if random.random() < 0.6:
            shown.capture()
            assert without_refs(shown.values) == without_refs(Shown(root).values)
