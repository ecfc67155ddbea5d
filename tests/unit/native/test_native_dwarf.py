"""The entry reader, against pyelftools and against damage."""

from contextlib import suppress

from elftools.elf.elffile import ELFFile
from hypothesis import given, settings
from hypothesis import strategies as st

from nsp_server.probes.native.binary import Binary
from nsp_server.probes.native.dwarf.entries import Dwarf
from nsp_server.probes.native.dwarf.types import DAMAGE, Types
from nsp_server.probes.native.dwarf.variables import variables
from nsp_server.probes.native.layout import Layout
from tests.targets.native.programs import gallery, museum


def test_entries_agree_with_pyelftools():
    with Binary(gallery()) as binary, gallery().open("rb") as file:
        dwarf = Dwarf(binary.section)
        (unit,) = ELFFile(file).get_dwarf_info().iter_CUs()
        expected = [die for _, die in zip(range(8000), unit.iter_DIEs(), strict=False) if die.tag]
        assert len(expected) > 5000
        for die in expected:
            entry, found = dwarf.entry(die.offset), die.attributes
            assert f"DW_TAG_{entry.tag}" == die.tag
            assert entry.name == (found["DW_AT_name"].value.decode() if "DW_AT_name" in found else "")
            assert entry.number("byte_size") == getattr(found.get("DW_AT_byte_size"), "value", None)
            if "DW_AT_type" in found:
                assert entry.follow("type").offset == found["DW_AT_type"].value


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 2500), st.integers(0, 255)), min_size=1, max_size=4))
def test_damage_is_refused_or_costs_only_some_types(changes):
    with Binary(museum()) as binary:
        info = bytearray(binary.section(".debug_info"))
        for position, byte in changes:
            info[position % len(info)] = byte
        found = []
        with suppress(*DAMAGE):
            dwarf = Dwarf(lambda name: bytes(info) if name == ".debug_info" else binary.section(name))
            found = variables(dwarf, binary)
        for variable in found:
            assert Layout(Types(dwarf, binary, 0, {}).of(variable.entry)).slots


def test_a_variable_with_no_location_is_placed_by_its_symbol():
    with Binary(museum()) as binary:
        located = {v.key: v.address for v in variables(Dwarf(binary.section), binary)}
        # Turns DW_AT_location, in the form of an expression, into DW_AT_ordering.
        abbreviations = binary.section(".debug_abbrev").replace(b"\x02\x18", b"\x09\x18")
        dwarf = Dwarf(lambda name: abbreviations if name == ".debug_abbrev" else binary.section(name))
        placed = {v.key: v.address for v in variables(dwarf, binary)}
    # Two files have a `count`, so neither is guessed at.
    assert placed == {key: located[key] for key in ("museum", "context_", "capacity", "long_list")}
