"""`python -m mltc_tf.explain`"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, tee
from pathlib import Path

import numpy as np

from mltc_tf.cli import command, output_path, parse_options
from mltc_tf.corpus.corpus import Row
from mltc_tf.errors import InputError
from mltc_tf.explain.explanation import Explanation
from mltc_tf.explain.keywords import keyword_errors
from mltc_tf.explain.page import MOST_TEXTS, Explanations
from mltc_tf.files.json_files import write_json_lines
from mltc_tf.options import option
from mltc_tf.progress import progress_bar
from mltc_tf.reading.options import TextOptions
from mltc_tf.reading.rows import read_texts
from mltc_tf.saved.manifest import open_model_folder


@dataclass(frozen=True, kw_only=True)
class ExplainOptions(TextOptions):
    model: str = option("", "A run's folder, or a saved model.")
    input: str = option("", "A file of texts to explain.")
    text: str = option("", "One text to explain, in place of a file.")
    output: str = option("", f"A .jsonl file, or an .html page of up to {MOST_TEXTS} texts.")


@command
def main() -> None:
    usage = "Shows the words that drove each label."
    options = parse_options(usage, ExplainOptions, "model", "output")
    if bool(options.input) == bool(options.text):
        raise InputError("Give either --input or --text.")
    output = output_path(options.output, options.input, (".html", ".jsonl"))
    as_page = output.suffix.lower() == ".html"
    folder = open_model_folder(Path(options.model))
    rows: Iterable[Row] = [Row(1, options.text)]
    if options.input:
        rows = read_texts(Path(options.input), options, folder.source)
    if as_page and len(rows := list(islice(rows, MOST_TEXTS + 1))) > MOST_TEXTS:
        raise InputError(
            f"{options.input} has over {MOST_TEXTS} texts, too many for a page. Write .jsonl."
        )

    from mltc_tf.explain.explainer import explain
    from mltc_tf.saved.folder import load_model

    model, (rows, again) = load_model(folder), tee(rows)
    errors: list[tuple[float, float]] = []

    def explanations() -> Iterator[Explanation]:
        found = progress_bar("Explaining", None, "text", iterable=explain(model, rows))
        for explanation, row in zip(found, again, strict=True):
            if row.keywords is not None and explanation.spans:
                errors.append(keyword_errors(explanation, row.keywords))
            yield explanation

    if as_page:
        Explanations(explanations(), model).save_html(output)
    else:
        write_json_lines(output, (explanation.to_json() for explanation in explanations()))
    if errors:
        ours, uniform = np.mean(errors, axis=0)
        print(f"Keyword MSE over {len(errors):,} texts: {ours:.6f} (a uniform map: {uniform:.6f})")


if __name__ == "__main__":
    main()
