import csv

import numpy as np

from viewer.formats.tables import table_text, write_table


def test_each_kind_of_cell():
    columns = {
        "name": ["=1+1", 'a,"b"', None, "x;=2"],
        "number": np.array([0.1, np.nan, np.inf, -np.inf]),
        "mixed": [np.int64(-3), True, None, -1e-7],
    }
    assert (
        table_text(columns)
        == 'name,number,mixed\n\'=1+1,0.1,-3\n"a,""b""",,true\n,inf,\n"x;=2",-inf,-1e-07\n'
    )


def test_a_long_table_keeps_every_digit_and_one_header(tmp_path):
    values = np.random.default_rng(0).normal(size=70_000) * 10.0 ** (np.arange(70_000) % 600 - 300)
    write_table(tmp_path / "a.csv", {"value": values, "row": range(len(values))})
    with open(tmp_path / "a.csv", newline="") as file:
        assert [float(row["value"]) for row in csv.DictReader(file)] == values.tolist()


def test_an_empty_table_is_its_header(tmp_path):
    write_table(tmp_path / "a.csv", {"a": np.empty(0), "b": []})
    assert (tmp_path / "a.csv").read_text() == "a,b\n"
