"""`python -m mltc_tf.evaluate`"""

import json
from dataclasses import dataclass
from pathlib import Path

from mltc_tf.cli import command, output_path, parse_options
from mltc_tf.decisions.report import report_page
from mltc_tf.decisions.tables import per_label_table, printable, summary_table
from mltc_tf.options import option
from mltc_tf.pages import write_page
from mltc_tf.progress import log
from mltc_tf.reading.options import LabelOptions
from mltc_tf.reading.rows import read_labelled
from mltc_tf.saved.manifest import open_model_folder


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(LabelOptions):
    model: str = option("", "A run's folder, or a saved model.")
    input: str = option("", "Labelled texts that the model was not trained on.")
    json: bool = option(False, "Print the metrics as JSON.")
    report: str = option("", "An .html file for the worst errors and the doubtful labels.")


@command
def main() -> None:
    options = parse_options("Scores a model on a labelled file.", EvaluateOptions, "model", "input")
    report = options.report and output_path(options.report, options.input, (".html",), "report")
    folder, path = open_model_folder(Path(options.model)), Path(options.input)
    file = read_labelled(path, options, folder.source, folder.manifest.labels).require_certain(path)
    for note in file.notes:
        log.info("%s", printable(note))

    from mltc_tf.saved.folder import load_model

    model = load_model(folder)
    scored = model.evaluate(file.corpus)
    if options.json:
        print(json.dumps(scored.metrics, indent=2))
    else:
        print(
            per_label_table(scored.metrics), summary_table({path.name: scored.metrics}), sep="\n\n"
        )
    if report:
        write_page(report, report_page(path.name, model, scored))


if __name__ == "__main__":
    main()
