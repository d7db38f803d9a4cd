"""Chooses between a benchmark and the user's files."""

from dataclasses import dataclass
from pathlib import Path

from mltc_tf.corpus.cards import load_dataset, read_card
from mltc_tf.corpus.corpus import Splits
from mltc_tf.corpus.splitting import stratified_split
from mltc_tf.corpus.user_files import read_corpus
from mltc_tf.errors import InputError
from mltc_tf.files.folders import data_folder
from mltc_tf.options import Options, option


@dataclass(frozen=True, kw_only=True)
class DataOptions(Options):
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


def load_splits(data: DataOptions, seed: int) -> Splits:
    if bool(data.dataset) == bool(data.train_file):
        raise InputError("Give either --dataset or --train_file. To try it out: --dataset=sample.")
    if data.dataset:
        if data.val_file or data.test_file:
            raise InputError("--val_file and --test_file go with --train_file, not with --dataset.")
        return load_dataset(read_card(data.dataset), data.split, data_folder(data.data_dir))
    train = read_corpus(Path(data.train_file))
    validation, test = (
        read_corpus(Path(name)) if name else None for name in (data.val_file, data.test_file)
    )
    if not train.label_counts():
        raise InputError(f"{data.train_file} has no labels. Label some rows first.")
    if test is None and data.test_fraction:
        train, test = stratified_split(train, data.test_fraction, seed)
    return Splits(train=train, validation=validation, test=test)
