import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.svm import LinearSVC

from experiments.baselines.linear import LinearModel
from experiments.papers import methods
from experiments.papers.hgcn import CONTROL as HGCN_CONTROL
from experiments.papers.magnet import CONTROL as MAGNET_CONTROL
from hgcn_tf.presets import HGCN
from magnet_tf.presets import MAGNET
from mltc_tf.corpus.corpus import Corpus, Row, Splits
from mltc_tf.training.trainer import train
from tests.helpers import TINY


@pytest.mark.parametrize("chained", [False, True])
def test_binary_relevance_and_chains_equal_scikit_learns(chained, sample):
    words = TfidfVectorizer().fit(sample.train.texts)
    vectors, unseen = (csr_array(words.transform(c.texts)) for c in (sample.train, sample.test))
    marks = sample.train.label_matrix(sorted(sample.train.label_counts()))
    svm = LinearSVC(random_state=0)
    ours = LinearModel(svm, vectors, marks, {}, chained)
    theirs = ClassifierChain(svm, order=ours.order) if chained else MultiOutputClassifier(svm)
    expected = theirs.fit(vectors.toarray(), marks.toarray()).predict(unseen.toarray())
    np.testing.assert_array_equal(ours.decide(unseen).toarray(), expected)


def test_a_hierarchical_label_is_asked_only_under_its_parent():
    # The second word marks the child under the parent, and means nothing elsewhere.
    vectors = csr_array(np.array([[1.0, 1], [1, 0], [0, 1], [0, 0]] * 5))
    marks = csr_array(np.array([[1, 1], [0, 1], [0, 0], [0, 0]] * 5))
    model = LinearModel(LinearSVC(), vectors, marks, {0: 1}, chained=False)
    assert (vectors @ model.weights.T + model.bias)[2, 0] > 0
    np.testing.assert_array_equal(model.decide(vectors).toarray(), marks.toarray())


ON_WORDS = [methods.TEXT_CNN, methods.XML_CNN, methods.RCNN, methods.HAN, methods.CNN_RNN]
OTHERS = [
    (MAGNET, MAGNET_CONTROL.method),
    (MAGNET, methods.BERT_MULTI),
    (HGCN, HGCN_CONTROL.method),
]


@pytest.mark.parametrize(
    ("paper", "method"),
    [*((MAGNET, method) for method in ON_WORDS), *OTHERS],
    ids=lambda found: getattr(found, "key", ""),
)
def test_a_neural_baseline_learns_and_ignores_padding(paper, method):
    random, names = np.random.default_rng(0), ["oil", "wheat", "gold"]

    def row(number):
        labels = random.choice(names, random.integers(1, 3), replace=False).tolist()
        words = [*labels, *["the"] * random.integers(0, 20)]
        return Row(number, " ".join(random.permutation(words)), tuple(labels))

    splits = Splits(
        train=Corpus(list(map(row, range(200)))), test=Corpus(list(map(row, range(30))))
    )
    settings = {**method.settings, "encoder": TINY, "epochs": 8, "batch_size": 16, "threshold": 0}
    settings |= {"embeddings": "random"} if method in ON_WORDS else {"encoder_learning_rate": 1e-3}
    options = paper.options("paper", **settings | {"hidden_size": 32, "learning_rate": 5e-3})
    outcome = train(method.architecture(paper), options, splits)
    assert outcome.scored["test"].metrics["micro_f1"] > 0.8  # every label for every text: 0.67
    model, texts = outcome.model, ["the gold and oil", "the " * 40]
    alone, padded = (model.scores(model.features(some))[0] for some in (texts[:1], texts))
    np.testing.assert_allclose(alone, padded, atol=1e-4)
