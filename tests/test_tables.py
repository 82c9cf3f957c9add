import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gardenpath import InputError, read
from gardenpath.tables import plain, read_table, write_table

CLEAN = "item,word,rt\n1,café,350.5\n2,NA,1200\n3,null,\n4,true,80.25\n"
VARIANTS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "a BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "a title": ("Pilot study, spring\n\n" + CLEAN).encode(),
    "empty rows": CLEAN.replace("\n2", "\n\n,,\n2").encode(),
    "padded headers": CLEAN.replace("item,word,rt", " Item , WORD,Rt ").encode(),
    "thousands": CLEAN.replace("1200", '"1,200"').encode(),
    "R's missing values": CLEAN.replace("null,", "null,NA").encode(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_gives_the_clean_table(write, name):
    found = plain(read_table(write("t.csv", VARIANTS[name]), ["word", "rt"]))
    expected = {
        "item": [1, 2, 3, 4],
        "word": ["café", "NA", "null", "true"],
        "rt": [350.5, 1200, None, 80.25],
    }
    pd.testing.assert_frame_equal(found, pd.DataFrame(expected))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word\trt\na\t1,234\nb\t350", "line 2.*decimal or a thousand"),
        ("word,rt\na,1\nb", "line 3: 1 cells"),
        ("word,rt\nyes, sir,1", "line 2: 3 cells"),
        ('word,rt\n"open,1\nb,2', "line 2: a quotation mark"),
        ("word,rt,RT ,rt\na,1,2,3", "two columns"),
        ("word,rt\n", "no rows"),
        ("", "empty"),
    ],
)
def test_an_ambiguous_or_broken_file_is_refused_with_its_line(write, content, message):
    with pytest.raises(InputError, match=message):
        read_table(write("t.csv", content), ["word"])


@given(
    st.lists(
        st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1), min_size=1, max_size=8
    ),
    st.sampled_from([".csv", ".tsv", ".xlsx", ".parquet"]),
)
def test_any_words_survive_a_round_trip(tmp_path_factory, words, suffix):
    frame = pd.DataFrame({"word": words, "rt": [n + 0.5 for n in range(len(words))]})
    write_table(frame, path := tmp_path_factory.mktemp("t") / f"t{suffix}")
    pd.testing.assert_frame_equal(plain(read_table(path, ["word", "rt"])), frame)


def test_a_word_is_never_an_excel_formula(tmp_path):
    write_table(pd.DataFrame({"word": ["=1+1", "{=A1}", "http://a.b"]}), tmp_path / "t.xlsx")
    cells = list(openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"])[1:]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [
        (w, "s", None) for w in ("=1+1", "{=A1}", "http://a.b")
    ]


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as book:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(book, sheet_name=name, index=False)
    return path


def test_times_are_found_on_any_sheet(tmp_path):
    times = {"item": [1, 1], "position": [1, 2], "rt": [310, 420]}
    path = workbook(tmp_path / "t.xlsx", stimuli={"item": [1], "sentence": ["Go on."]}, data=times)
    assert read(path)["rt"].tolist() == [310, 420]


@pytest.mark.parametrize("reader", [read, read_table])
def test_a_table_spread_over_sheets_is_not_read_in_part(tmp_path, reader):
    times = {"item": [1, 1], "position": [1, 2], "rt": [310, 420]}
    with pytest.raises(InputError, match="sheets s1 and s2 both hold"):
        reader(workbook(tmp_path / "t.xlsx", s1=times, s2=times))


def test_a_failed_write_leaves_the_old_file(write):
    def parts():
        yield pd.DataFrame({"a": [1]})
        raise InputError("late")

    path = write("t.csv", "old")
    with pytest.raises(InputError):
        write_table(parts(), path)
    assert [p.read_text() for p in path.parent.iterdir()] == ["old"]
