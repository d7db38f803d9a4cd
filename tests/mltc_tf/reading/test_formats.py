import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile

import openpyxl
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mltc_tf import InputError
from mltc_tf.reading.options import LabelOptions
from mltc_tf.reading.rows import read_labelled
from tests.helpers import real_data

NAMES = ["billing", "NA", "007", "app bug", "退款", "C#", "null"]
corpora = st.lists(
    st.tuples(
        st.text("ab ,;|\"'\t\n#é阴😍\\", max_size=20).map(lambda text: f"t{text}."),
        st.lists(st.sampled_from(NAMES), unique=True, max_size=3).map(sorted),
    ),
    min_size=1,
    max_size=8,
)


def delimited(delimiter, cell, encoding="utf-8"):
    def write(rows):
        output = io.StringIO()
        body = [[text, cell(labels)] for text, labels in rows]
        csv.writer(output, delimiter=delimiter).writerows([["text", "labels"], *body])
        return output.getvalue().encode(encoding)

    return write


def one_hot(rows):
    table = [[text, *(int(name in labels) for name in NAMES)] for text, labels in rows]
    return pandas.DataFrame(table, columns=["text", *NAMES]).to_csv().encode()


def workbook(rows):
    book, output = openpyxl.Workbook(), io.BytesIO()
    for row in [("text", "labels"), *((text, ", ".join(labels)) for text, labels in rows)]:
        book.active.append(row)
    book.save(output)
    return output.getvalue()


def frame(rows):
    return pandas.DataFrame(rows, columns=["text", "labels"])


def json_lines(rows):
    return frame(rows).to_json(orient="records", lines=True).encode()


def zipped(rows):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        archive.writestr("data.csv", delimited(",", "|".join)(rows))
    return output.getvalue()


WRITERS = {
    "comma.csv": delimited(",", ", ".join),
    "literal.csv": delimited(",", repr, "utf-8-sig"),
    "semicolon.csv": delimited(";", ";".join),
    "excel.txt": delimited("\t", "|".join, "utf-16"),
    "pipes.tsv": delimited("\t", "|".join),
    "one_hot.csv": one_hot,
    "book.xlsx": workbook,
    "table.parquet": lambda rows: frame(rows).to_parquet(),
    "records.json": lambda rows: frame(rows).to_json(orient="records", indent=1).encode(),
    "columns.json": lambda rows: frame(rows).to_json().encode(),
    "wrapped.json": lambda rows: json.dumps(
        {"data": frame(rows).to_dict("records")}, indent=1
    ).encode(),
    "lines.jsonl": json_lines,
    "lines.jsonl.gz": lambda rows: gzip.compress(json_lines(rows)),
    "json.csv.bz2": lambda rows: bz2.compress(delimited(",", json.dumps)(rows)),
    "pipes.tsv.xz": lambda rows: lzma.compress(delimited("\t", "|".join)(rows)),
    "data.csv.zip": zipped,
}


def read(path, **options):
    corpus = read_labelled(path, LabelOptions(**options)).corpus
    return [(row.text, sorted(row.labels)) for row in corpus.rows]


@pytest.mark.parametrize("name", WRITERS)
@given(rows=corpora)
def test_a_corpus_survives_every_format(name, rows, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(WRITERS[name](rows))
    assert read(path) == rows


@given(rows=corpora)
def test_a_corpus_survives_fasttext_lines(rows, tmp_path_factory):
    rows = [(" ".join(text.split()), [x for x in labels if " " not in x]) for text, labels in rows]
    rows.insert(0, ("first", ["billing"]))
    lines = [" ".join([*(f"__label__{x}" for x in labels), text]) + "\n" for text, labels in rows]
    path = tmp_path_factory.getbasetemp() / "lines.txt"
    path.write_text("".join(lines), "utf-8")
    assert read(path) == rows


@pytest.mark.parametrize(
    "name", ["book.xlsx", "table.parquet", "records.json", "lines.jsonl.gz", "data.csv.zip"]
)
def test_a_file_that_was_cut_short_is_named(name, tmp_path):
    (tmp_path / name).write_bytes(WRITERS[name]([("some text", ["billing"])] * 50)[:-30])
    with pytest.raises(InputError, match=name):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "options", "rows", "labels"),
    [
        (
            "netflix/netflix_titles.csv",
            {"text_column": "title,description", "label_columns": "listed_in"},
            8807,
            42,
        ),
        ("cooking/cooking.stackexchange.txt", {}, 15404, 736),
        ("goemotions/train.tsv", {}, 43410, 28),
        ("toxic/train.csv", {}, 7293, 6),
    ],
)
def test_real_files_are_read_whole(name, options, rows, labels):
    file = read_labelled(real_data(name) / name, LabelOptions(**options))
    assert (len(file.corpus), len(file.corpus.label_counts()), file.doubt) == (rows, labels, "")
