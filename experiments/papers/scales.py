"""How much of a paper's experiment is run."""

from dataclasses import dataclass, replace

import numpy as np

from mltc_tf.corpus.corpus import Corpus, Splits
from mltc_tf.corpus.splitting import stratified_split
from mltc_tf.options import TrainOptions


@dataclass(frozen=True, kw_only=True)
class Caps:
    encoder: str
    encoder_learning_rate: float  # the papers' rates barely move a small encoder in a few steps
    max_length: int
    batch_size: int  # batches of 250 would leave a capped corpus a dozen steps an epoch
    epochs: int
    tuning_epochs: int  # where BERT is fine-tuned
    rows: tuple[int, int, int]  # training, validation, test


@dataclass(frozen=True)
class Scale:
    name: str
    seeds: int  # for a table that shows its spread
    caps: Caps | None = None

    def options(self, published: TrainOptions) -> TrainOptions:
        if not (caps := self.caps):
            return published
        return replace(
            published,
            encoder=caps.encoder,
            encoder_learning_rate=caps.encoder_learning_rate,
            max_length=min(published.max_length, caps.max_length),
            batch_size=min(published.batch_size, caps.batch_size),
            epochs=min(
                published.epochs, caps.tuning_epochs if published.tuned_layers else caps.epochs
            ),
        )

    def splits(self, whole: Splits) -> Splits:
        """The same rows, validation rows included, for every method and seed."""
        assert whole.test
        train, validation = whole.train, whole.validation
        if validation is None:
            train, validation = stratified_split(train, 0.1, seed=0)
        parts = [train, validation, whole.test]
        if self.caps:
            parts = list(map(sample, parts, self.caps.rows))
        labels = sorted(parts[0].label_counts())
        return replace(whole, train=parts[0], validation=parts[1], test=parts[2], labels=labels)

    def describe(self) -> str:
        if not (caps := self.caps):
            return "Scale `full`: the paper's settings."
        return (
            f"Scale `{self.name}`: {caps.encoder} for BERT; at most {caps.max_length} tokens, "
            f"{'{:,} training, {:,} validation and {:,} test rows'.format(*caps.rows)}, batches of "
            f"{caps.batch_size} and {caps.epochs} epochs ({caps.tuning_epochs} where BERT is "
            f"fine-tuned, at a rate of {caps.encoder_learning_rate:g})."
        )


def sample(corpus: Corpus, rows: int) -> Corpus:
    return corpus.take(np.sort(np.random.RandomState(0).permutation(len(corpus))[:rows]))


_LAPTOP = Caps(
    encoder="sentence-transformers/all-MiniLM-L6-v2",
    encoder_learning_rate=1e-4,
    max_length=128,
    batch_size=50,
    epochs=10,
    tuning_epochs=3,
    rows=(3000, 500, 3500),
)
_SMOKE = Caps(
    encoder="google/bert_uncased_L-2_H-128_A-2",
    encoder_learning_rate=1e-3,
    max_length=24,
    batch_size=25,
    epochs=2,
    tuning_epochs=1,
    rows=(200, 50, 100),
)
SCALES = {
    s.name: s for s in (Scale("full", 3), Scale("laptop", 2, _LAPTOP), Scale("smoke", 1, _SMOKE))
}
