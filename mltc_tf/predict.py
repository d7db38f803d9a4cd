"""`python -m mltc_tf.predict`"""

import dataclasses
from dataclasses import dataclass
from itertools import chain, tee
from pathlib import Path

from mltc_tf.cli import command, output_path, parse_options
from mltc_tf.files.json_files import write_json_lines
from mltc_tf.files.spreadsheet import write_csv
from mltc_tf.options import PRECISIONS, option
from mltc_tf.progress import progress_bar
from mltc_tf.reading.options import TextOptions
from mltc_tf.reading.rows import read_texts
from mltc_tf.saved.manifest import open_model_folder


@dataclass(frozen=True, kw_only=True)
class PredictOptions(TextOptions):
    model: str = option("", "A run's folder, or a saved model.")
    input: str = option("", "The texts to label.")
    output: str = option("", "Where to write the predictions: a .jsonl or a .csv file.")
    top_k: int = option(0, "If set, each text gets its k best labels, whatever they score.", low=0)
    precision: str = option(
        "float32",
        "The encoder's arithmetic. Half precision is faster on hardware made for it, and moves "
        "the scores a little.",
        choices=PRECISIONS,
    )


@command
def main() -> None:
    usage = "Labels every text of a file."
    options = parse_options(usage, PredictOptions, "model", "input", "output")
    output = output_path(options.output, options.input, (".jsonl", ".csv"))
    folder = open_model_folder(Path(options.model))
    rows = read_texts(Path(options.input), options, folder.source)

    from mltc_tf.saved.folder import load_model

    model = load_model(folder, options.precision)
    if options.top_k:
        model = dataclasses.replace(
            model, rule=dataclasses.replace(model.rule, top_k=options.top_k)
        )
    if output.suffix.lower() == ".jsonl":
        predictions = progress_bar("Predicting", None, "text", iterable=model.predict(rows))
        write_json_lines(output, predictions)
        return
    rows, again = tee(rows)
    cells = (
        [row.id, row.text, "|".join(found["labels"]), *found["scores"].values()]
        for found, row in zip(model.predict(rows), again, strict=True)
    )
    header = ["id", "text", "labels", *(f"score:{label}" for label in model.labels)]
    write_csv(output, chain([header], progress_bar("Predicting", None, "text", iterable=cells)))


if __name__ == "__main__":
    main()
