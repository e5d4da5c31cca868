import io

import numpy as np
import pytest
import torch

from phonograph.dataio import IterativeCSVWriter, load_data_csv, merge_csvs, write_stdout, write_txt_file
from phonograph.errors import InputError


def test_rows_are_written_as_documented_and_load_again(tmp_path):
    defaults = {}
    writer = IterativeCSVWriter(stream := io.StringIO(), ["phn"], defaults)
    writer.write("UTT1", 2.5, "sil hh", "string", "")
    writer.write(ID="UTT2", phn="sil ww", phn_format="string")
    writer.set_default("phn_format", "list")
    writer.write_batch(ID=["UTT3", "UTT4"], phn=["ff", "bb"])
    assert stream.getvalue() == (
        "ID,duration,phn,phn_format,phn_opts\n"
        "UTT1,2.5,sil hh,string,\nUTT2,,sil ww,string,\nUTT3,,ff,list,\nUTT4,,bb,list,"
    )
    (tmp_path / "a.csv").write_text(stream.getvalue())
    assert [row["duration"] for row in load_data_csv(tmp_path / "a.csv").values()] == [2.5, None, None, None]
    assert defaults == {}


def test_awkward_values_come_back(tmp_path):
    texts = ["a,b", 'say "hi"', "two\nlines", " indented", "cr\r", None]
    with (tmp_path / "a.csv").open("w", newline="") as stream:
        IterativeCSVWriter(stream, ["x"]).write_batch(ID=range(6), duration=torch.full([6], 1.1), x=texts)
    rows = load_data_csv(tmp_path / "a.csv").values()
    assert [(row["duration"], row["x"]) for row in rows] == [(1.1, text or "") for text in texts]


@pytest.mark.parametrize(
    "method, arguments",
    [
        ("write", {}),
        ("write", {"x": "no id"}),
        ("write", {"ID": "a"}),
        ("write", {"ID": "b", "typo": 1}),
        ("write_batch", {"ID": ["b", "c"], "x": ["one"]}),
        ("write_batch", {"ID": ["b", "b"]}),
        ("write_batch", {"ID": ["b"], "typo": [1]}),
    ],
)
def test_a_wrong_row_is_refused_before_anything_is_written(method, arguments):
    writer = IterativeCSVWriter(stream := io.StringIO(), ["x"])
    writer.write(ID="a")
    before = stream.getvalue()
    with pytest.raises(InputError):
        getattr(writer, method)(**arguments)
    assert stream.getvalue() == before


def test_merging_matches_columns_and_glues_no_rows(tmp_path):
    tables = {
        "1": "ID,duration,x\na,1,p",
        "2": "ID,duration,x\r\nb,2,q\r\n",
        "3": "x;id;duration\nr,s;c;3,5",
        "all": "old",
    }
    for name, text in tables.items():
        (tmp_path / name).write_bytes(text.encode())
    merge_csvs(tmp_path, ["1", "2", "3"], "all")
    assert (tmp_path / "all").read_text() == 'ID,duration,x\na,1,p\nb,2,q\nc,3.5,"r,s"\n'


def test_merging_warns_of_repeats_and_refuses_other_columns_and_its_own_input(tmp_path):
    (tmp_path / "a.csv").write_text("ID,x\na,1\n")
    (tmp_path / "b.csv").write_text("ID,y\nb,1\n")
    with pytest.warns(UserWarning, match=r"1 row.* repeat an ID"):
        merge_csvs(tmp_path, ["a.csv", "a.csv"], "all.csv")
    with pytest.raises(InputError, match=r"b\.csv: its columns are"):
        merge_csvs(tmp_path, ["a.csv", "b.csv"], "all.csv")
    with pytest.raises(InputError, match="would replace the input"):
        merge_csvs(tmp_path, ["all.csv", "a.csv"], "all.csv")
    assert (tmp_path / "all.csv").read_text() == "ID,x\na,1\na,1\n"


@pytest.mark.parametrize(
    "data, text",
    [
        ("a", "a\n"),
        ((1, "b"), "1\nb\n"),
        ({"u": "hi"}, "u hi\n"),
        (2.5, "2.5\n"),
        (torch.tensor(3), "3\n"),
        (np.array([[1, 2]]), "[1, 2]\n"),
    ],
)
def test_any_data_is_written_as_lines(tmp_path, monkeypatch, capsys, data, text):
    monkeypatch.chdir(tmp_path)
    write_txt_file(data, "bare.txt")
    write_stdout(data)
    with pytest.raises(TypeError, match="NoneType"):
        write_txt_file(None, "bare.txt")
    assert (tmp_path / "bare.txt").read_text() == capsys.readouterr().out == text
