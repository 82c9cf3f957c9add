import numpy as np
import pandas as pd
import pytest

from gardenpath.errors import InputError
from gardenpath.tables import plain, read_table, write_table

NAN = np.nan


def column(write, name, cells):
    rows = "".join(f"{cell},{at}\n" for at, cell in enumerate(cells))
    return plain(read_table(write("t.csv", f"{name},y\n{rows}")))[name]


@pytest.mark.parametrize("name", ["condition", "item", "load"])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["-0.5", "0.5", "+0.5"], [-0.5, 0.5, 0.5]),
        (["1", "-1", "1e+05"], [1, -1, 100_000]),
        (["hi", "NA", "lo"], ["hi", NAN, "lo"]),
        (["none", "2", "4"], ["none", "2", "4"]),
        (["null", "overt", "-"], ["null", "overt", "-"]),
        (["1", ".", "NaN"], [1, NAN, NAN]),
        (["01", "02", "1"], ["01", "02", "1"]),
        (["TRUE", "False", "true"], [True, False, True]),
    ],
)
def test_a_type_depends_on_neither_the_name_nor_an_empty_cell(write, name, cells, expected):
    whole, gapped = column(write, name, cells), column(write, name, [*cells, ""])
    for found in (whole, gapped[:-1]):
        assert [v if pd.notna(v) else NAN for v in found] == expected
    assert pd.isna(gapped.iloc[-1])
    for test in (pd.api.types.is_numeric_dtype, pd.api.types.is_bool_dtype):
        assert test(whole) == test(gapped)


def test_none_among_measurements_is_missing(write):
    assert column(write, "cloze", ["None", *range(20)]).sum() == 190


def test_items_that_are_equal_as_numbers_stay_apart(write):
    assert column(write, "item", ["1.1", "1.10", "1.2"]).tolist() == ["1.1", "1.10", "1.2"]


def test_decimals_are_read_to_the_last_bit(write):
    values = np.random.default_rng(0).lognormal(size=200).tolist()
    assert column(write, "x", values).tolist() == values


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_every_format_gives_the_table_that_a_frame_does(tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "subject": ["01", "02", "03", "04"],
            "condition": [-0.5, 0.5, NAN, 0.5],
            "load": ["none", "2", "NA", ""],
            "word": ["NA", "null", "1", None],
            "seen": [True, False, None, True],
            "n": pd.Series([1, None, 2.5, 3], dtype=object),
        }
    )
    write_table(frame, path := tmp_path / f"t{suffix}")
    expected = plain(read_table(frame))
    pd.testing.assert_frame_equal(plain(read_table(path)), expected)
    assert expected.isna().sum().tolist() == [0, 1, 2, 1, 1, 1]


def test_a_frames_types_and_level_orders_stand(tmp_path):
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["hi", "lo", "hi"], ["lo", "mid", "hi"], ordered=True),
            "dose": pd.Categorical([10, 2, 10], [2, 10], ordered=True),
            "code": ["1", "2", "3"],
        }
    )
    frame.to_parquet(path := tmp_path / "t.parquet")
    for table in (read_table(frame), read_table(path)):
        assert table["size"].dtype == frame["size"].dtype
        assert table["dose"].cat.categories.tolist() == [2, 10] and table["dose"].cat.ordered
        assert table["code"].tolist() == ["1", "2", "3"]


@pytest.mark.parametrize("mark", ["\t", ",", ";"])
def test_a_thousand_with_a_dot_is_not_taken_for_one_millisecond(write, mark):
    with pytest.raises(InputError, match="line 4: rt is '1.300', which may be a decimal"):
        read_table(write("a.txt", "item,rt\n1,850\n2,920\n3,1.300\n".replace(",", mark)))


def test_three_decimals_among_small_numbers_are_decimals(write):
    assert read_table(write("a.tsv", "i\tx\n1\t2\n2\t1.125\n"))["x"].tolist() == [2, 1.125]
