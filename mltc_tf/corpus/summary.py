"""What a labelled file holds, in figures and in words."""

from typing import Any

import numpy as np
from scipy.sparse import triu

from mltc_tf.decisions.tables import printable, table
from mltc_tf.reading.rows import LabelledFile

_RARE_BELOW = 10
_PAIRS = 15
_LABELS_LISTED = 100


def summarize(file: LabelledFile) -> dict[str, Any]:
    corpus = file.corpus
    counts = dict(sorted(corpus.label_counts().items(), key=lambda item: (-item[1], item[0])))
    labels = list(counts)
    marks = corpus.label_matrix(labels)
    together = triu(marks.T @ marks, k=1).tocoo()
    commonest = np.lexsort((together.col, together.row, -together.data))[:_PAIRS]
    words = np.array([len(text.split()) for text in corpus.texts])
    _, first_rows, copies = np.unique(corpus.text_keys, return_index=True, return_inverse=True)
    unlike_first_copy = abs(marks - marks[first_rows[copies]]).sum(axis=1) > 0
    return {
        "rows": len(corpus),
        "unlabelled_rows": corpus.label_sets.count(()),
        "empty_texts": int((words == 0).sum()),
        "duplicate_rows": len(corpus) - len(first_rows),
        "texts_with_conflicting_labels": len(set(copies[unlike_first_copy])),
        "text_columns": file.form.text_columns,
        "label_columns": file.form.label_columns,
        "labels_per_row": sum(counts.values()) / len(corpus),
        "words": {
            name: round(np.percentile(words, rank))
            for name, rank in {"min": 0, "median": 50, "p95": 95, "max": 100}.items()
        },
        "labels": counts,
        "rare_labels": [name for name in labels if counts[name] < _RARE_BELOW],
        "cooccurrence": [
            [labels[together.row[i]], labels[together.col[i]], int(together.data[i])]
            for i in commonest
        ],
        "notes": file.notes + [f"It looks partly labelled: {file.doubt}."] * bool(file.doubt),
    }


def short_summary(name: str, summary: dict[str, Any]) -> str:
    lines = [
        f"{name}: {summary['rows']:,} rows; text from {', '.join(summary['text_columns'])}; "
        f"labels from {', '.join(summary['label_columns'])}.",
        f"{len(summary['labels']):,} labels, {summary['labels_per_row']:.2f} a row; "
        f"{len(summary['rare_labels']):,} of them have under {_RARE_BELOW} rows; "
        f"{summary['unlabelled_rows']:,} rows have none.",
        "Words in a text: median {median:,}, 95th percentile {p95:,}, most {max:,}.".format_map(
            summary["words"]
        ),
        f"{summary['empty_texts']:,} empty texts; "
        f"{summary['duplicate_rows']:,} rows repeat a text; "
        f"{summary['texts_with_conflicting_labels']:,} repeated texts differ in their labels.",
        *summary["notes"],
    ]
    return "\n  ".join(map(printable, lines))


def full_summary(name: str, summary: dict[str, Any]) -> str:
    counts = list(summary["labels"].items())
    rows = [[label, n, f"{n / summary['rows']:.1%}"] for label, n in counts[:_LABELS_LISTED]]
    parts = [short_summary(name, summary), table(["label", "rows", "share"], rows)]
    if len(counts) > _LABELS_LISTED:
        parts.append(
            f"{len(counts) - _LABELS_LISTED:,} rarer labels follow; --json lists them all."
        )
    if pairs := [[f"{a} + {b}", n] for a, b, n in summary["cooccurrence"]]:
        parts.append(table(["together", "rows"], pairs))
    return "\n\n".join(parts)
