"""What can stand in a table's row. Each method is trained and scored under one paper's protocol."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from experiments.baselines.linear import Recipe
from mltc_tf.architecture import Architecture
from mltc_tf.options import ALL_LAYERS

WORD2VEC, GLOVE = "word2vec", "glove"  # stand for a file of vectors in `embeddings`


@dataclass(frozen=True)
class Method:
    key: str  # names its results


@dataclass(frozen=True)
class Statistics(Method):
    """Counts a whole corpus, at any scale."""


@dataclass(frozen=True)
class Linear(Method):
    recipe: Recipe


@dataclass(frozen=True)
class Neural(Method):
    """The paper's own model and settings, but for a `head` and `settings` given here."""

    head: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict, compare=False)
    per_label: bool = False  # a model of its own for each label
    weights_per_token: int = 1_200_000  # above the encoder, for estimating time

    def architecture(self, paper: Architecture) -> Architecture:
        return dataclasses.replace(paper, head=self.head or paper.head)


STATISTICS = Statistics("statistics")

_WEIGHTINGS = (None, "balanced")
_TUNED_SVM = Recipe(costs=(0.3, 1.0, 3.0), class_weights=_WEIGHTINGS)
LR = Linear("lr", Recipe(logistic=True, costs=(3.0, 30.0), class_weights=_WEIGHTINGS))
SVM = Linear("svm", _TUNED_SVM)
HSVM = Linear("hsvm", dataclasses.replace(_TUNED_SVM, hierarchical=True))
BR = Linear("br", Recipe())
CC = Linear("cc", Recipe(chained=True))

_ON_WORDS = {
    "embeddings": WORD2VEC,
    "tuned_layers": 0,
    "epochs": 40,
    "batch_size": 50,
    "learning_rate": 2e-3,
    "dropout": 0.5,
    "threshold": 0.5,
}


def _on_words(key: str, head: str) -> Neural:
    return Neural(key, f"experiments.baselines.{head}", _ON_WORDS, weights_per_token=600_000)


TEXT_CNN = _on_words("textcnn", "pooled:TextCNN")
XML_CNN = _on_words("xmlcnn", "pooled:XmlCNN")
RCNN = _on_words("rcnn", "pooled:RCNN")
HAN = _on_words("han", "pooled:HAN")
CNN_RNN = _on_words("cnnrnn", "cnn_rnn:CnnRnn")

_FINE_TUNED = {
    "tuned_layers": ALL_LAYERS,
    "epochs": 5,
    "batch_size": 32,
    "learning_rate": 3e-3,
    "dropout": 0.1,
    "threshold": 0.5,
}
BERT_MULTI = Neural("bert-multi", "experiments.baselines.pooled:FirstToken", _FINE_TUNED, False, 0)
BERT_SINGLE = dataclasses.replace(BERT_MULTI, key="bert-single", per_label=True)
