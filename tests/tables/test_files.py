import shutil
import subprocess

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


FORMULAS = ["=1+1", "+cmd|' /C calc'!A0", "-animate", "@SUM(A1)", "'=quoted", "''-a"]


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_a_formula_is_text_in_a_text_file_and_reads_back(tmp_path, suffix):
    frame = pd.DataFrame({"=name": FORMULAS, "word": ["-", "--", "-5", "'tis", "a=b", "'"]})
    write_table(frame.assign(x=-1.5), path := tmp_path / f"t{suffix}")
    saved = pd.read_csv(path, sep="\t" if suffix == ".tsv" else ",")
    assert saved["'=name"].tolist() == [f"'{text}" for text in FORMULAS]
    assert saved["word"].equals(frame["word"]) and (saved["x"] == -1.5).all()
    pd.testing.assert_frame_equal(plain(read_table(path)), frame.assign(x=-1.5))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_whatever_r_writes_gives_the_same_table(tmp_path):
    script = """
        d <- data.frame(item = c(1, 2, NA), word = c('a "b"', "c, d", "e"), rt = c(1.5, NA, 1e5))
        write.table(d, "1.txt"); write.table(d, "2.txt", sep = "\\t"); write.csv2(d, "3.txt")
        write.table(d, "4.txt", row.names = FALSE); write.table(d, "5.txt", sep = ",")
        write.table(d, "6.txt", sep = "\\t", quote = FALSE); write.csv(d, "7.txt")
    """
    subprocess.run(["Rscript", "-"], input=script, text=True, cwd=tmp_path, check=True)
    expected = pd.DataFrame(
        {
            "item": pd.array([1, 2, None], "Int64"),
            "word": ['a "b"', "c, d", "e"],
            "rt": [1.5, None, 1e5],
        }
    )
    for number in range(1, 8):
        found = plain(read_table(tmp_path / f"{number}.txt"))
        pd.testing.assert_frame_equal(found[list(expected)], expected)


def test_a_row_keeps_its_line_after_blank_lines_and_a_cell_of_two_lines(write):
    table = read_table(write("t.csv", 'Title\nword,rt\n"a\nb",1\n\nc,2\nd,3'), ["rt"])
    assert table.index.tolist() == [3, 6, 7]


def test_parquet_does_not_record_the_inputs_name(write, tmp_path):
    write_table(read_table(write("jane-doe.csv", CLEAN)), tmp_path / "t.parquet")
    assert b"jane" not in (tmp_path / "t.parquet").read_bytes()
