import csv
import io
import random

import pytest

from phonograph import files
from phonograph.dataio import load_data_csv, load_data_json
from phonograph.errors import InputError

CLEAN = {"a": {"duration": 1.5, "wrd": "café, 2€"}, "b": {"duration": 1234.5, "wrd": "x"}}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (path := tmp_path / "manifest").write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'ID,duration,wrd\na,1.5,"café, 2€"\nb,1234.5,x',
        'ID, duration, wrd\ra, 1.5, "café, 2€"\r\rb, "1,234.5", x\r',
        "id;Duration;wrd\r\na;1,5;café, 2€\r\n;;\r\n;;\r\nb;1.234,5;x\r\n",
        "\nId \tDURATION\twrd\t\t\na\t1,5\tcafé, 2€\t\t\n  \nb\t1 234,5\tx\t\t\n",
        'sep=,\n"ID","duration","wrd"\n"a","1,5","café, 2€"\n,\nID,duration,wrd\nb,1234.5,x\n',
        "Our corpus, by ID number;;\nMay 2024;;\n;;\nduration;wrd;ID\n1,5;café, 2€;a\n1234,5;x;b\n",
    ],
)
def test_a_table_reads_alike_however_a_spreadsheet_saved_it(saved, text, encoding):
    assert load_data_csv(saved(text, encoding)) == CLEAN


@pytest.mark.parametrize(
    "text, message",
    [
        ("name,wrd\na,x\n", 'header with a column "ID"'),
        ("", 'header with a column "ID"'),
        ("title\n" * 50 + "ID,wrd\n", "none of its first 50 lines"),
        ("ID,wrd,wrd\n", 'line 1: the header names the column "wrd" 2 times'),
        ('ID,wrd\na,"hello\nb,x\nc,y\n', "line 2: a field starts with a double quote that nothing closes"),
        ('ID,wrd\na,"hello\nb,"x"\n', "line 2: a field starts with a double quote that nothing closes"),
        ('ID,wrd\na,"hello\nb,x\nc,bye"\n', "line 2: a quote opens here and closes on line 4"),
        ('ID,wrd\na,"x\ny"\nb\n', "line 4: this row has 1 field"),
        ("ID,wrd\na,x,y\n", "line 2: this row has 3 fields"),
        ("ID,wrd\na,x\n\na,y\n", 'line 4: the ID "a" is a duplicate of line 2'),
        ("ID,wrd\n,x\n", "line 2: this row has no ID"),
        ("ID,duration\na,1\nb,nan\n", 'line 3: in the column "duration", "nan" is not a number'),
        ("ID,duration\na,-1\n", "line 2: .* less than zero"),
        ('ID,duration\na,"1,234"\n', "line 2: .* thousands or a fraction"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused_by_line(saved, text, message):
    with pytest.raises(InputError, match=message):
        load_data_csv(saved(text))


def test_quotes_inside_text_are_kept(saved):
    data = load_data_csv(saved('ID,wrd\na,"hi" he said\nb,a 5" nail \nc,"two\r\nlines, ""quoted"""\n'))
    assert [row["wrd"] for row in data.values()] == ['"hi" he said', 'a 5" nail ', 'two\r\nlines, "quoted"']


def test_a_huge_field_is_read_and_the_limit_of_the_csv_module_left_alone(saved):
    limit = csv.field_size_limit()
    assert load_data_csv(saved(f'ID,wrd\na,"{"x" * 200_000}"\nb,y\n'))["a"]["wrd"] == "x" * 200_000
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize("block", [24, 1 << 20])
def test_whatever_the_csv_module_writes_is_read_back(saved, monkeypatch, block):
    monkeypatch.setattr(files.reading, "_BLOCK_BYTES", block)
    rng = random.Random(0)
    for _ in range(200):
        rows = [
            [str(n), *("".join(rng.choices('a",;\n\r\t $\u2028', k=rng.randint(0, 4))) for _ in "xyz")]
            for n in range(4)
        ]
        writer = csv.writer(text := io.StringIO(), delimiter=rng.choice(",;\t"), quoting=csv.QUOTE_ALL)
        writer.writerows([["ID", *"xyz"], *rows])
        assert [[name, *row.values()] for name, row in load_data_csv(saved(text.getvalue())).items()] == rows


def test_only_known_names_are_variables_in_a_table(saved):
    fields = {"$root/a": "/$name/a", "${root}x": "/$namex", "$name.wav": "n.wav", "$a.b": "dotted"}
    fields |= {text: text for text in ["costs $5", "$$5", "$ name", "$names"]}
    data = load_data_csv(
        saved("ID,x\n" + "".join(f"{text},{text}\n" for text in fields)),
        {"root": "/$name", "name": "n", "a": "plain", "a.b": "dotted"},
    )
    assert {name: row["x"] for name, row in data.items()} == fields


def test_columns_convert_to_their_types(saved):
    path = saved("ID;duration;b;n;f\na;;False;3;0,5\nb;2;TRUE;4;1\n")
    data = load_data_csv(path, col_types={"b": bool, "n": int, "f": float, "absent": int})
    assert list(data.values()) == [
        {"duration": None, "b": False, "n": 3, "f": 0.5},
        {"duration": 2, "b": True, "n": 4, "f": 1},
    ]
    with pytest.raises(InputError, match='line 2: in the column "n"'):
        load_data_csv(path, col_types={"n": bool})


def test_json_variables_are_filled_in_values_at_any_depth(saved):
    path = saved('{"{r}": {"files": ["{r}/a", {"x": [["{r}"]]}], "id": 1, "y": "{{r}} {{{r}}}"}}', "utf-8-sig")
    assert load_data_json(path, {"r": "{r}!"}) == {
        "{r}": {"files": ["{r}!/a", {"x": [["{r}!"]]}], "id": 1, "y": "{r} {{r}!}"}
    }
    assert load_data_json(saved('["{r}", 1]'), {"r": 2}) == ["2", 1]


@pytest.mark.parametrize(
    "text", ["{laugh}", ":-}", "a : b", "{}", "{", "{r.__class__.__mro__}", "{r:>5000000}", "{r[0]}"]
)
def test_other_braces_in_json_are_text(saved, text):
    assert load_data_json(saved(f'{{"a": {{"wrd": "{text}"}}}}'), {"r": "x"}) == {"a": {"wrd": text}}


@pytest.mark.parametrize(
    "text, expected",
    [
        ('{"a": {"x": 1}}\r\n\r\n{"b": {"x": 2}}\r\n', {"a": {"x": 1}, "b": {"x": 2}}),
        ('{"ID": "a", "x": 1}\n{"ID": "b", "x": 2}', {"a": {"x": 1}, "b": {"x": 2}}),
        ('{"x": 1}\n{"x": 2}\n', [{"x": 1}, {"x": 2}]),
    ],
)
def test_json_lines_are_read(saved, text, expected):
    assert load_data_json(saved(text)) == expected


@pytest.mark.parametrize(
    "text, message",
    [
        ('{"a": {}, "a": {}}', '"a" occurs more than once'),
        ('{"a": {"t": "1:2"}, "b": {"x"\n: 1, "x" : 2}}', '"x" occurs more than once'),
        ('{"a": {}}\n{"a": {}}', '"a" occurs more than once'),
        ('{"a": {},\n"b": }', "line 2: this is not JSON"),
        ('{"a": {}}\n{"b": {}}\n{"c"', "line 3: this is not JSON"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=["repeated id", "repeated field", "repeated id in lines", "broken", "broken line", "deep"],
)
def test_json_that_would_lose_an_entry_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        load_data_json(saved(text))


def test_real_manifests_read_as_the_standard_library_reads_them(shared):
    for path in (shared / "data/formats/speechbrain").glob("*.csv"):
        rows = csv.DictReader(path.read_text().splitlines(), skipinitialspace=True)
        expected = {row.pop("ID"): row | {"duration": float(row["duration"])} for row in rows}
        assert load_data_csv(path) == expected


def test_stray_quotes_swallow_no_row_of_a_table_with_spaces_after_its_commas(tmp_path):
    (tmp_path / "a.csv").write_text('ID, duration, wrd\na, 1.0, "hello\nb, 2.0, there"\n')
    with pytest.raises(InputError, match=r"line 2: a quote opens here and closes on line 3"):
        load_data_csv(tmp_path / "a.csv")


def test_a_table_with_tabs_may_hold_bare_quotes(saved):
    texts = ['"Well, he began.', "Yes.", 'No," she said.', '"Hi" and "bye', '"Never closed']
    data = load_data_csv(saved("ID\twrd\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))))
    assert [row["wrd"] for row in data.values()] == texts


def test_lines_are_counted_across_the_pieces_of_a_long_table(saved, monkeypatch):
    monkeypatch.setattr(files.reading, "_BLOCK_BYTES", 32)
    rows = "".join(f'{n},"two\nlines"\n' if n % 7 == 0 else f"{n},one\n" for n in range(70))
    with pytest.raises(InputError, match="line 82: this row has 1 field"):
        load_data_csv(saved(f"ID,wrd\n{rows}short\n"))
