"""`python -m mltc_tf.predict`"""

from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from mltc_tf.cli import command, output_path, parse_flags, require
from mltc_tf.corpus.user_files import read_rows
from mltc_tf.files.json_files import write_json_lines
from mltc_tf.options import Options, option
from mltc_tf.progress import progress_bar
from mltc_tf.saved.manifest import find_model


@dataclass(frozen=True, kw_only=True)
class PredictOptions(Options):
    model: str = option("", "A run's folder, or a saved model.")
    input: str = option("", "The texts to label.")
    output: str = option("", "Where to write the predictions: a .jsonl file.")


@command
def main() -> None:
    [given] = parse_flags("Labels every text of a file.", PredictOptions)
    options = PredictOptions(**given)
    require(options, "model", "input", "output")
    output = output_path(options.output, options.input, (".jsonl",))
    folder = find_model(Path(options.model))
    rows = read_rows(Path(options.input), labelled=False)
    first = list(islice(rows, 1000))  # most faults show here, before TensorFlow starts

    from mltc_tf.saved.folder import load_model

    predictions = load_model(folder).predict(chain(first, rows))
    write_json_lines(output, progress_bar("Predicting", None, "text", iterable=predictions))


if __name__ == "__main__":
    main()
