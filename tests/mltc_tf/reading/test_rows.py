import json

import pytest

from mltc_tf import InputError
from mltc_tf.corpus.corpus import SourceForm
from mltc_tf.reading.label_files import read_descriptions
from mltc_tf.reading.options import LabelOptions, TextOptions
from mltc_tf.reading.rows import read_labelled, read_texts

CLEAN = [("The café charged me twice", ["a", "b"]), ("Where is my parcel now", ["b"])]
CSV = "text,labels\nThe café charged me twice,a|b\nWhere is my parcel now,b\n"


@pytest.fixture
def load(tmp_path):
    def load(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_labelled(tmp_path / name, LabelOptions(**options))

    return load


def pairs(file):
    return [(row.text, sorted(row.labels)) for row in file.corpus.rows]


@pytest.mark.parametrize(
    "content",
    [
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace("\n", "\r"),
        CSV.encode("cp1252"),
        CSV.encode("utf-16"),
        "sep=;\n" + CSV.replace(",", ";"),
        CSV.replace(",", "\t"),
        CSV.replace("text,labels", " TEXT , Labels "),
        CSV.replace("text,labels", "Beschreibung,Kategorie"),
        CSV.replace("text,labels\n", ""),
        "Tickets of May,\nExported by:,the help desk\n\n" + CSV,
        CSV.replace("\n", "\n\n,\n"),
        CSV.replace("\n", ",,\n"),
        CSV.replace("a|b", " a | b "),
        CSV.replace("now,b", "now,B."),
        "text;a;b\nThe café charged me twice;1,00;1.0E+00\nWhere is my parcel now;0;x\n",
        CSV.replace("Where", "\ufefftext,labels\nWhere"),
        "text,a,b\nThe café charged me twice,TRUE,1.0\nWhere is my parcel now,,yes\n",
        "text,Label 1,Label 2\nThe café charged me twice,a,b\nWhere is my parcel now,b\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, content):
    assert pairs(load(content)) == CLEAN


@pytest.mark.parametrize(
    "cell",
    [
        "['a', 'b']",
        '["a","b"]',
        "['a' 'b']",
        "[a, b]",
        "{'a', 'b'}",
        "a, b",
        "a|b",
        "a;b",
        "a#b",
        "a\nb",
    ],
)
def test_every_way_to_write_two_labels(load, cell):
    quoted = cell.replace('"', '""')
    assert pairs(load(CSV.replace("a|b", f'"{quoted}"'))) == CLEAN


def test_a_label_cell_is_never_run(load, tmp_path):
    cell = f"[open('{tmp_path}/ran' 'w')]"
    assert pairs(load(CSV.replace("a|b", cell)))[0][1] == [cell[1:-1]]


def test_a_name_with_a_comma_stays_whole_where_the_file_shows_that_it_is_one(load):
    file = load('text,labels\nx,"Law, Crime|News"\ny,"Law, Crime"\n')
    assert file.corpus.label_counts() == {"Law, Crime": 2, "News": 1}


def test_words_that_look_like_missing_values_stay_strings(load):
    file = load("id,text,labels\n007,NA,None\n8,null,007\n")
    assert [row[:3] for row in file.corpus.rows] == [
        ("007", "NA", ("None",)),
        ("8", "null", ("007",)),
    ]


@pytest.mark.parametrize("delimiter", ["\t", ","])
def test_stray_quotes_never_merge_rows(load, delimiter):
    texts = [
        '"so it begins',
        "plain",
        'and ends"',
        '"quoted" and more',
        '5" nails',
        '"never closed',
    ]
    content = "text\tlabels\n" + "".join(f"{text}\ta\n" for text in texts)
    assert list(load(content.replace("\t", delimiter), "data.tsv").corpus.texts) == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text\tlabels\nfine\ta\nhas a\ttab\ta\n", "line 3: 3 cells"),
        ("text\tlabels\nfine\ta\nhas a\ttab\t\nfine\tb\n", "line 3: 3 cells"),
        ("text,labels\n,a\n ,b\n", "empty throughout"),
        ("text,labels\n", "has no rows"),
        ("text,labels,Labels\nx,a,b\n", "2 columns named"),
        ("text,a,b\n" + "x,1,0\ny,0,1\n" * 3 + "z,maybe,1\n", "line 8: 'a' is 'maybe'"),
        ("subject,body,labels\nx,y,a\n", r"'subject', 'body'.*--text_column=subject"),
        ("text,tags,category\nx,a,b\n", r"'tags', 'category'.*--label_columns=tags"),
        ('{"text": "x", "labels": ["a"]}\n{"labels": ["a"]}\n', "line 2: give 'text'"),
        ('{"text": "x", "labels": [[0, 4, "a"]]}\n', "item 1: .* not a list of label names"),
        ('{"text": "x", "labels": ["a"]}\n\n{"text": \n', "line 3: not valid JSON"),
    ],
)
def test_an_unclear_file_is_refused_with_the_place_and_the_cause(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_rows_without_labels_are_kept_and_blanks_are_counted(load):
    file = load("text,a,b\nx,1,\ny,0,0\nz,,1\n")
    assert pairs(file) == [("x", ["a"]), ("y", []), ("z", ["b"])]
    assert file.notes == ["2 blank cells among the 0/1 columns are read as 0."]


def test_a_partly_labelled_file_needs_a_decision(load):
    content = "text,labels\n" + "done,a\n" * 100 + "todo,\n" * 20
    with pytest.raises(InputError, match=r"20 rows in a row .* --unlabelled=skip"):
        load(content).require_certain("data.csv")
    assert len(load(content, unlabelled="skip").corpus) == 100
    assert len(load(content, unlabelled="negative").require_certain("data.csv").corpus) == 120
    assert not load("text,labels\n" + ("done,a\n" * 5 + "none,\n") * 20).doubt
    assert load("text,labels\n" + "done,a\nnone,\n" * 20).doubt


def test_columns_are_joined_and_numbered_labels_are_named(load, tmp_path):
    (tmp_path / "names.txt").write_text("joy\nanger\n")
    options = {"text_column": "Subject,body", "label_names": str(tmp_path / "names.txt")}
    assert pairs(load('subject,body,labels\nHi,there,"0,1"\n', **options)) == [
        ("Hi\nthere", ["anger", "joy"])
    ]
    with pytest.raises(InputError, match="no line for label 2"):
        load("subject,body,labels\nHi,there,2\n", **options)


def choices(*labels, **extra):
    return {"result": [{"type": "choices", "value": {"choices": labels}}], **extra}


ONE, TWO = CLEAN[0][0], CLEAN[1][0]
EXPORTS = {
    "doccano.jsonl": [
        {"id": 1, "text": ONE, "label": ["a", "b"], "Comments": []},
        {"id": 2, "text": TWO, "label": ["b"], "Comments": []},
    ],
    "label_studio.json": [
        {"id": 1, "data": {"text": ONE}, "annotations": [choices("a", "b")]},
        {
            "id": 2,
            "data": {"text": TWO},
            "annotations": [choices("b"), choices(was_cancelled=True)],
        },
        {"id": 3, "data": {"text": "not reached"}, "annotations": []},
    ],
    "label_studio_min.json": [
        {"text": ONE, "id": 1, "issue": {"choices": ["a", "b"]}, "annotator": 1, "lead_time": 2.5},
        {"text": TWO, "id": 2, "issue": "b", "annotator": 1, "lead_time": 1.0},
    ],
    "prodigy_choice.jsonl": [
        {"text": ONE, "options": [{"id": "a"}], "accept": ["a", "b"], "answer": "accept"},
        {"text": "unclear", "accept": [], "answer": "ignore"},
        {"text": TWO, "accept": ["b"], "answer": "accept"},
    ],
    "prodigy_binary.jsonl": [
        {"text": text, "_input_hash": len(text), "label": label, "answer": answer}
        for label, answers in {"a": ["accept", "reject"], "b": ["accept", "accept"]}.items()
        for text, answer in zip([ONE, TWO], answers, strict=True)
    ],
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_of_annotation_tools_work_as_they_are(load, name):
    records = EXPORTS[name]
    content = "\n".join(map(json.dumps, records)) if name.endswith("l") else json.dumps(records)
    assert pairs(load(content, name)) == CLEAN


def test_texts_to_predict_keep_their_count_their_ids_and_the_models_columns(tmp_path):
    (tmp_path / "new.csv").write_text('ID,Subject,Body\n007,,\n8,Hi,"two\nlines"\n')
    known = SourceForm(text_columns=["subject", "body"])
    rows = read_texts(tmp_path / "new.csv", TextOptions(), known)
    assert [row[:2] for row in rows] == [("007", ""), ("8", "Hi\ntwo\nlines")]


@pytest.mark.parametrize(("name", "header"), [("new.txt", ""), ("new.csv", "text\n")])
def test_one_text_a_line_keeps_its_commas(name, header, tmp_path):
    (tmp_path / name).write_text(header + "Hi, where is it?\nRefund, please\n")
    rows = read_texts(tmp_path / name, TextOptions())
    assert [row[:2] for row in rows] == [(1, "Hi, where is it?"), (2, "Refund, please")]


@pytest.mark.parametrize("content", ["Label,Description\nACQ,mergers\n", '{"acq": "mergers"}'])
def test_label_descriptions(content, tmp_path):
    (tmp_path / "about").write_text(content)
    assert read_descriptions(str(tmp_path / "about"), ["acq", "earn"]) == {"acq": "mergers"}


def test_an_empty_text_in_a_table_of_one_column_is_a_row(tmp_path):
    (tmp_path / "new.csv").write_text('text\nfirst\n""\n\nthird\n')
    assert [row.text for row in read_texts(tmp_path / "new.csv", TextOptions())] == [
        "first",
        "",
        "third",
    ]


@pytest.mark.parametrize("megabytes", [1, 17])
def test_a_first_accent_late_in_a_large_file_is_read_as_utf_8(megabytes, load):
    content = "text,labels\n" + f"{'plain ' * 16_700},a\n" * 10 * megabytes + "café,b\n"
    assert load(content).corpus.texts[-1] == "café"
