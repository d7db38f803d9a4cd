"""`python -m mltc_tf.describe`"""

import json
from dataclasses import dataclass
from pathlib import Path

from mltc_tf.cli import command, parse_options
from mltc_tf.corpus.summary import full_summary, summarize
from mltc_tf.options import option
from mltc_tf.reading.options import LabelOptions
from mltc_tf.reading.rows import read_labelled


@dataclass(frozen=True, kw_only=True)
class DescribeOptions(LabelOptions):
    input: str = option("", "A file of labelled texts.")
    json: bool = option(False, "Print the figures as JSON.")


@command
def main() -> None:
    options = parse_options(
        "Shows how a file is read, and what it holds.", DescribeOptions, "input"
    )
    summary = summarize(read_labelled(Path(options.input), options))
    print(json.dumps(summary, indent=2) if options.json else full_summary(options.input, summary))


if __name__ == "__main__":
    main()
