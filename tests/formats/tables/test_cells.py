import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from viewer.formats.tables.cells import Numbers, guarded, unguarded


@pytest.mark.parametrize(
    ("separator", "cells", "values"),
    [
        (",", ["1.234", " -.5 ", "+2E-3", "\u22127"], [1.234, -0.5, 0.002, -7]),
        (";", ["1,234", "2,500"], [1.234, 2.5]),
        (";", ["1.234", "2.500"], [1.234, 2.5]),
        ("\t", ["1,234", "0,5"], [1.234, 0.5]),
        (";", ["1.234,5", "1.234", "1,5E-03"], [1234.5, 1234, 0.0015]),
        (",", ["1,234.5", "1,234", "1,234,567"], [1234.5, 1234, 1234567]),
        (";", ["1\u202f234,5", "1'234,5"], [1234.5, 1234.5]),
    ],
)
def test_the_file_shows_its_own_decimal_mark(separator, cells, values):
    assert list(map(Numbers(cells, separator).read, cells)) == values


@pytest.mark.parametrize(
    ("separator", "cells"),
    [("\t", ["1,234"]), (",", ["1,234", "0.5"]), (";", ["1.234", "0,5"]), (";", ["1.234", "2,500"])],
)
def test_an_ambiguous_number_is_not_guessed(separator, cells):
    with pytest.raises(ValueError, match=r"may mean 1\.234 or 1234"):
        Numbers(cells, separator).read(cells[0])


@pytest.mark.parametrize("cell", ["", "1_0", "inf", "1.2.3", "1e999", "3 mm", "1 2", "01.Feb"])
def test_what_is_no_number_is_refused(cell):
    with pytest.raises(ValueError, match=r"not a number|too large"):
        Numbers().read(cell)


@settings(derandomize=True, database=None, max_examples=300)
@given(st.text("'=+-@ \t\n.,1a"))
def test_a_guarded_name_is_no_formula_and_comes_back(name):
    assert not guarded(name).startswith(tuple("=+-@ \t\n"))
    assert unguarded(guarded(name)) == name
