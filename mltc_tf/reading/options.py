"""How to read a file, where it cannot be told from the file."""

from dataclasses import dataclass

from mltc_tf.options import Options, option


@dataclass(frozen=True, kw_only=True)
class TextOptions(Options):
    text_column: str = option("", "The column with the text; several, with commas, are joined.")
    encoding: str = option("", "The file's character encoding, such as cp1252; else detected.")
    header: str = option(
        "auto", "Whether a table names its columns.", choices=("auto", "yes", "no")
    )


@dataclass(frozen=True, kw_only=True)
class LabelOptions(TextOptions):
    label_columns: str = option("", "The column with the labels, or the 0/1 columns, with commas.")
    label_separator: str = option("", "What separates labels in a cell, if not , ; or |.")
    label_names: str = option("", "For labels given as 0, 1, ...: a file with one name a line.")
    unlabelled: str = option(
        "",
        "A row with a blank label cell is not labelled yet (skip), or has no label (negative).",
        choices=("", "skip", "negative"),
    )
