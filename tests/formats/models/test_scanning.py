import math
from decimal import Decimal

import numpy as np
import pytest

from viewer.formats.common.errors import LineError
from viewer.formats.models.scanning.rows import read_rows
from viewer.formats.models.scanning.text_file import TextFile


def parsed(folder, text):
    (folder / "numbers").write_bytes(text.encode())
    return read_rows(TextFile(folder / "numbers"), 0)


def assert_as_python(folder, words):
    assert parsed(folder, "\n".join(words)).values.tobytes() == np.array(list(map(float, words))).tobytes()


@pytest.mark.parametrize("style", ["%r", "%.6f", "%e", "%+.9E", "%.18e", "%.17g", "%.25f", "%d", "%.0f."])
def test_floats_have_every_bit_right(tmp_path, style):
    rng = np.random.default_rng(1)
    values = rng.normal(size=5000) * 10.0 ** rng.integers(-25, 25, 5000)
    assert_as_python(tmp_path, [style % value for value in values.tolist()])


def test_floats_of_any_bit_pattern(tmp_path):
    values = np.frombuffer(np.random.default_rng(2).bytes(8 * 20_000))
    assert_as_python(tmp_path, list(map(repr, values.tolist())))


def test_floats_at_and_beside_a_tie(tmp_path):
    rng = np.random.default_rng(3)
    values = (rng.random(3000) * 10.0 ** rng.integers(-30, 30, 3000)).tolist()
    ties = [(Decimal(value) + Decimal(math.nextafter(value, math.inf))) / 2 for value in values]
    words = [f"{tie:.{digits}e}" for tie in ties for digits in (16, 17, 18)]
    assert_as_python(
        tmp_path, words + [str(2**bits + step) for bits in (53, 54, 63, 64) for step in range(-9, 9)]
    )


def test_odd_spellings(tmp_path):
    words = "-0 -0.0 +.5 5. 007 1e5 1E+005 1e-400 1e400 5e-324 0e999999999999999999999 inf -Infinity NaN"
    assert_as_python(tmp_path, [*words.split(), "0" * 32 + "12", "0." + "0" * 40 + "1", "9" * 19, "9" * 400])
    values = parsed(
        tmp_path, "1,5 -2,5e1 3.5, \N{MINUS SIGN}4 -1.#INF00 1.#QNAN0 -nan(ind) 1.#IND00e+000"
    ).values
    np.testing.assert_array_equal(values, [1.5, -25, 3.5, -4, -np.inf, np.nan, np.nan, np.nan])


@pytest.mark.parametrize(
    "word", ["-", ".", "e5", "1e", "1e+", "1.2.3", "1,234.5", "1-2", "0x10", "1_0", "--1", "1f"]
)
def test_what_is_no_number_is_refused_with_its_line(tmp_path, word):
    with pytest.raises(LineError, match="is not a number") as caught:
        parsed(tmp_path, f"1 2\r\n\r\n3 {word} 4\r\n")
    assert caught.value.line == 3


def test_rows_ignore_blank_lines_and_comments(tmp_path):
    rows = parsed(tmp_path, "# from C:\\models\\\n1 2# two\n\n \t\n3 \\\r\n4\N{NO-BREAK SPACE}5\r6")
    assert rows.values.tolist() == [1, 2, 3, 4, 5, 6]
    assert rows.sizes.tolist() == [2, 3, 1]
