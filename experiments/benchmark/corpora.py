"""The corpora of the benchmark. Every contestant gets the same rows."""

from dataclasses import replace
from pathlib import Path

from experiments.papers.scales import sample
from mltc_tf.corpus.corpus import Corpus, Splits
from mltc_tf.corpus.sources import DataOptions, load_splits
from mltc_tf.corpus.splitting import stratified_split

TITLES = {
    "reuters": "Reuters",
    "semeval": "SemEval",
    "goemotions": "GoEmotions",
    "aapd": "AAPD",
    "cooking": "Cooking",
    "netflix": "Netflix",
    "rcv1": "RCV1, stems",
    "slashdot": "Slashdot, word lists",
    "toxic": "Toxic",
    "semeval_es": "SemEval, Spanish",
    "semeval_ar": "SemEval, Arabic",
    "unspaced": "SemEval, Spanish without spaces",
}
HEADLINE = ("reuters", "semeval", "goemotions")
PAPER_SPLIT = "reuters_paper"  # Reuters again, split as in MAGNET's paper
FEW_ROWS = 200
_TEST_ROWS_WITH_FEW = 1500
_RCV1_ROWS = 6000  # its long texts would otherwise take as long as all the other corpora


def load(name: str, rows: int, folder: Path) -> Splits:
    """With `rows`, training and validation together have that many, as a user's file would."""
    whole = load_splits(_source("semeval_es" if name == "unspaced" else name, folder), seed=0)
    assert whole.test
    train, validation, test = whole.train, whole.validation, whole.test
    if rows:
        train, validation, test = sample(train, rows), None, sample(test, _TEST_ROWS_WITH_FEW)
    elif name == "rcv1":
        train = sample(train, _RCV1_ROWS)
    if validation is None:
        train, validation = stratified_split(train, 0.1, seed=0)

    def in_memory(corpus: Corpus) -> Corpus:
        if name == "unspaced":
            return Corpus([row._replace(text="".join(row.text.split())) for row in corpus.rows])
        return Corpus(list(corpus.rows))

    train, validation, test = map(in_memory, (train, validation, test))
    labels = sorted(train.label_counts())
    return replace(whole, train=train, validation=validation, test=test, labels=labels)


def _source(name: str, folder: Path) -> DataOptions:
    own = folder / name
    if name == "goemotions":
        return DataOptions(
            train_file=f"{own}/train.tsv",
            val_file=f"{own}/dev.tsv",
            test_file=f"{own}/test.tsv",
            label_names=f"{own}/labels.txt",
        )
    if name == "netflix":
        return DataOptions(
            train_file=f"{own}/netflix_titles.csv",
            text_column="title,description",
            label_columns="listed_in",
        )
    if name == "cooking":
        return DataOptions(train_file=f"{own}/cooking.stackexchange.txt")
    split = "standard" if name == "reuters" else "paper"
    dataset = "reuters" if name == PAPER_SPLIT else name
    return DataOptions(dataset=dataset, split=split, data_dir=str(folder))
