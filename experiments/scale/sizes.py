"""Time and memory with many rows and with many labels."""

from pathlib import Path
from typing import Any

from experiments.scale.commands import measured, measured_training
from experiments.scale.generated import TINY, write_corpus
from mltc_tf.files.folders import data_folder
from mltc_tf.files.json_files import write_json_lines
from mltc_tf.reading.options import LabelOptions
from mltc_tf.reading.rows import read_labelled

_MINI = "sentence-transformers/all-MiniLM-L6-v2"
_ORDINARY_LABELS = 50


def many_rows(folder: Path) -> dict[str, Any]:
    figures = {}
    small = f"--encoder={TINY} --hidden_size=32 --batch_size=250 --epochs=1"
    for rows in (80_000, 800_000):
        write_corpus(folder / "rows.jsonl", rows, labels=103)
        predict = "mltc_tf.predict --model=run --input=rows.jsonl --output=predicted.jsonl"
        figures[f"{rows} rows"] = {
            "train": measured_training(f"magnet_tf.train --train_file=rows.jsonl {small}", folder),
            "predict": measured(predict, folder),
        }
    return figures


def many_labels(folder: Path) -> dict[str, Any]:
    write_corpus(folder / "labels.jsonl", rows=5000, labels=5000)
    flags = f"--train_file=labels.jsonl --encoder={_MINI} --epochs=1"
    return {
        f"{model} {preset}": measured_training(
            f"{model}_tf.train --preset={preset} {flags}", folder
        )
        for model in ("magnet", "hgcn")
        for preset in ("fast", "paper")
    }


def cooking(folder: Path) -> dict[str, Any]:
    """An ordinary run has the same texts and only the commonest labels."""
    source = data_folder() / "cooking" / "cooking.stackexchange.txt"
    corpus = read_labelled(source, LabelOptions()).corpus
    figures = {}
    for name, count in {"all": None, "common": _ORDINARY_LABELS}.items():
        kept = dict(corpus.label_counts().most_common(count))
        rows = ({"text": r.text, "labels": [x for x in r.labels if x in kept]} for r in corpus.rows)
        write_json_lines(folder / f"{name}.jsonl", rows)
        for model in ("magnet", "hgcn"):
            command = f"{model}_tf.train --train_file={name}.jsonl --unlabelled=negative"
            figures[f"{model}, {name} labels"] = measured_training(command, folder)
    return figures
