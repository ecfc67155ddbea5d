import pytest

from nsp_server.model.errors import NspError
from nsp_server.model.screen import Trait
from nsp_server.screen import actions
from nsp_server.screen.targets import Description, choose
from tests.support.screens import Element, Shown, button, control, div, row, table


def chosen(root, wants_field=False, **target):
    try:
        return choose(Shown(root).view, Description(**target), None, wants_field=wants_field).node
    except NspError as error:
        return error.code, error.message


def test_a_whole_match_beats_whole_words_which_beat_part_of_a_word():
    whole, words, part = button("Save"), button("Save  DRAFT"), button("Unsaved")
    assert chosen(div(part, words, whole), name="save") == whole.id
    assert chosen(div(part, words), name="save") == words.id
    assert chosen(div(part), name="save") == part.id
    assert chosen(div(words), name="save", exact=True)[0] == "target_not_found"


def test_a_number_is_never_part_of_a_longer_one():
    assert chosen(div(button("Invoice 70")), name="Invoice 7")[0] == "target_not_found"


def test_text_means_the_innermost_element():
    inner = div("Total")
    assert chosen(div(div(inner, div("9"))), text="total") == inner.id


@pytest.mark.parametrize(
    "line", [lambda *cells: row(*([cell] for cell in cells)), lambda *cells: div(*map(div, cells))]
)
def test_within_picks_the_row_and_never_another(line):
    seven, seventy = button("Delete"), button("Delete")
    assert (
        chosen(div(line("Invoice 70", seventy), line("Invoice 7", seven)), name="Delete", within="invoice 7")
        == seven.id
    )
    for others in ([], [line("Invoice 7", "locked")]):
        code, _ = chosen(div(line("Invoice 70", seventy), *others), name="Delete", within="Invoice 7")
        assert code == "target_not_found"


def test_within_goes_by_a_heading_or_a_label():
    first, second = button("Save"), button("Save")
    page = div(div(Element("heading", "Profile"), div(first)), Element("group", second, name="Billing"))
    assert (chosen(page, name="Save", within="Profile"), chosen(page, name="Save", within="Billing")) == (
        first.id,
        second.id,
    )


def test_twins_are_listed_and_nth_counts_in_reading_order():
    rows = [row(f"Invoice {n}", [button("Delete")]) for n in (1, 2)]
    code, message = chosen(table([], *rows), name="Delete")
    assert code == "ambiguous_target"
    assert 'button "Delete" within "Invoice 2"' in message
    assert chosen(table([], *rows), name="Delete", nth=1) == rows[1].content[1].content[0].id


def test_a_miss_names_the_nearest():
    assert 'button "Submit"' in chosen(div(button("Submit"), button("Cancel")), name="Sumbit")[1]


def test_what_a_modal_covers_does_not_compete():
    inside = button("Delete it")
    assert chosen(div(button("Delete"), Element("dialog", inside, traits=Trait.MODAL)), name="Delete") == inside.id


def test_filling_prefers_a_field():
    field = control("searchbox", "Search", value="")
    assert chosen(div(field, button("Search")), wants_field=True, name="Search") == field.id


@pytest.mark.parametrize(
    ("url", "origin"),
    [("/a", "http://shop.test"), ("HTTP://Shop.test:80/", "http://shop.test"), ("//u@b.test:81", "http://b.test:81")],
)
def test_a_destination_has_the_origin_that_a_browser_would_give_it(url, origin):
    assert actions.Goto(url).destination("http://shop.test/cart")[1] == origin


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", "file:///etc/passwd", "http://b.test\\@shop.test/", "http://x:y/"]
)
def test_other_destinations_are_refused(url):
    with pytest.raises(NspError, match="`url`"):
        actions.Goto(url).destination("http://shop.test/")
