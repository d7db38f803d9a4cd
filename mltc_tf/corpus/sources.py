"""Chooses between a benchmark and the user's files."""

from dataclasses import dataclass
from pathlib import Path

from mltc_tf.corpus.cards import load_dataset, read_card
from mltc_tf.corpus.corpus import Corpus, Splits
from mltc_tf.corpus.splitting import stratified_split
from mltc_tf.corpus.summary import short_summary, summarize
from mltc_tf.errors import InputError
from mltc_tf.files.folders import data_folder
from mltc_tf.options import option
from mltc_tf.progress import log
from mltc_tf.reading.label_files import read_descriptions
from mltc_tf.reading.options import LabelOptions
from mltc_tf.reading.rows import LabelledFile, read_labelled


@dataclass(frozen=True, kw_only=True)
class DataOptions(LabelOptions):
    dataset: str = option("", "A benchmark, such as reuters, or the bundled sample.")
    split: str = option(
        "paper", "The paper's split, or the literature's usual one.", choices=("paper", "standard")
    )
    data_dir: str = option("", "Holds a folder per dataset; else MLTC_DATA_DIR or the user cache.")
    train_file: str = option("", "Your own labelled texts.")
    val_file: str = option("", "Texts on which epochs and thresholds are chosen.")
    test_file: str = option("", "Texts that are scored once, at the end.")
    test_fraction: float = option(
        0.1, "Share of train_file held out when there is no test_file.", low=0, high=0.5
    )
    label_descriptions: str = option("", "A table with the columns label and description.")


def load_splits(data: DataOptions, seed: int, paper: str = "") -> Splits:
    """`paper` names an architecture, for cards on which the papers' splits differ."""
    if bool(data.dataset) == bool(data.train_file):
        raise InputError("Give either --dataset or --train_file. To try it out: --dataset=sample.")
    if data.train_file:
        return _from_files(data, seed)
    if data.val_file or data.test_file or data.label_descriptions:
        raise InputError("--val_file, --test_file and --label_descriptions go with --train_file.")
    card = read_card(data.dataset)
    split = paper if data.split == "paper" and paper in card.splits else data.split
    return load_dataset(card, split, data_folder(data.data_dir))


def _from_files(data: DataOptions, seed: int) -> Splits:
    main = _announced(data.train_file, read_labelled(Path(data.train_file), data))
    train, labels = main.corpus, list(main.corpus.label_counts())
    if not labels:
        raise InputError(f"{data.train_file} has no labels. Label some rows first.")

    def beside(name: str) -> Corpus | None:
        if not name:
            return None
        return _announced(name, read_labelled(Path(name), data, main.form, labels)).corpus

    validation, test = beside(data.val_file), beside(data.test_file)
    if test is None and data.test_fraction:
        train, test = stratified_split(train, data.test_fraction, seed)
    return Splits(
        train=train,
        validation=validation,
        test=test,
        source=main.form,
        descriptions=read_descriptions(data.label_descriptions, labels),
    )


def _announced(name: str, file: LabelledFile) -> LabelledFile:
    file.require_certain(Path(name))
    log.info("%s", short_summary(name, summarize(file)))
    return file
