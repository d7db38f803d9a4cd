import numpy as np
import pytest
from scipy.sparse import csr_array

from magnet_tf import MagnetClassifier
from magnet_tf.label_graph import cooccurrence, strongest_links
from magnet_tf.presets import MAGNET
from mltc_tf.network import LabelFacts
from mltc_tf.runtime import keras, tf
from tests.helpers import TINY

MARKS = csr_array(np.array([[1, 1, 0], [1, 0, 0], [1, 1, 0], [1, 0, 1]], np.float32))
RANDOM = np.random.default_rng(0)
STATES = RANDOM.normal(size=(4, 6, 8)).astype(np.float32)
MASK = np.arange(6) < np.array([[6], [2], [4], [3]])


def head_for(preset, **overrides):
    keras.utils.set_random_seed(0)
    head = MAGNET.head_type()(MAGNET.options(preset, hidden_size=5, **overrides), 3, 8)
    head.build((None, None, 8))
    head.start_from(LabelFacts(MARKS, STATES[0, :3]))
    return head


def test_cooccurrence_is_equation_15():
    np.testing.assert_allclose(
        cooccurrence(MARKS).toarray(), [[1, 0.5, 0.25], [1, 1, 0], [1, 0, 1]]
    )


def test_the_three_starts_of_the_adjacency():
    def start(name):
        return head_for("paper", adjacency=name).label_matrices(np.arange(3))["adjacency"]

    np.testing.assert_array_equal(start("identity"), np.eye(3))
    np.testing.assert_allclose(start("cooccurrence"), cooccurrence(MARKS).toarray())
    assert -1 <= start("xavier").min() < 0 < start("xavier").max() <= 1  # sqrt(6 / (3 + 3))


@pytest.mark.parametrize("graph", ["gat", "gcn"])
@pytest.mark.parametrize("start", ["identity", "xavier", "cooccurrence"])
def test_the_adjacency_gets_a_gradient_off_its_diagonal(graph, start):
    head = head_for("paper", graph=graph, adjacency=start)
    with tf.GradientTape() as tape:
        loss = head.text_losses(MARKS.toarray(), head(STATES, MASK))
    gradient = tape.gradient(loss, head.graph.adjacency).numpy()
    assert np.isfinite(gradient).all()
    assert abs(gradient[~np.eye(3, dtype=bool)]).max() > 1e-4


def test_before_training_matching_links_a_label_to_the_token_that_is_its_name():
    evidence = head_for("fast").token_evidence(STATES[:1], MASK[:1])
    assert np.argmax(evidence.contributions[0, :3], axis=0).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("paper", {}),
        ("fast", {}),
        ("fast", {"pooling": "attention"}),
        ("fast", {"residual": False}),
    ],
)
def test_padding_and_batch_companions_do_not_change_a_score(preset, changes):
    head = head_for(preset, **changes)
    together = head(STATES, MASK).numpy()
    assert together.std(axis=0).min() > 1e-4
    for row, length in enumerate(MASK.sum(axis=1)):
        alone = head(STATES[row : row + 1, :length], MASK[row : row + 1, :length])
        np.testing.assert_allclose(alone[0], together[row], atol=1e-5)


def test_the_paper_preset_has_the_published_settings():
    options = MAGNET.options(MAGNET.default_preset("toxic"), "toxic")
    assert (options.vocab_size, options.hidden_size, options.heads) == (50_000, 200, 8)
    assert (options.learning_rate, options.batch_size) == (1e-3, 250)
    assert (options.dropout, options.clip_norm, options.threshold) == (0.5, 10, 0.5)
    assert MAGNET.options("paper", "toxic", heads=2).heads == 2
    assert MAGNET.default_preset("sample") == "fast"


def test_a_labels_neighbours_are_itself_and_its_commonest_companions():
    marks = csr_array([[1, 1, 1, 0], [1, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 1]])
    neighbours, shares = strongest_links(cooccurrence(marks), 2)
    assert neighbours.tolist() == [[0, 2], [1, 0], [2, 0], [3, 3]]
    np.testing.assert_allclose(shares, [[1, 2 / 3], [1, 1], [1, 1], [1, 0]], atol=1e-6)


def test_many_labels_train_on_a_sparse_graph_that_survives_saving(tmp_path):
    texts = [f"{n} {n + 1} {word}" for n in range(300) for word in ("up", "down")]
    labels = [text.split()[:2] for text in texts]
    model = MagnetClassifier(encoder=TINY, hidden_size=16, epochs=2).fit(texts, labels)
    assert model.model_.network.head.graph.adjacency.shape == (301, 16)
    shown = np.array([model.model_.labels.index(name) for name in ("7", "8", "100")])
    adjacency = model.model_.network.head.label_matrices(shown)["adjacency"]
    assert (abs(adjacency) > 0.1).tolist() == [[1, 1, 0], [1, 1, 0], [0, 0, 1]]
    model.save(tmp_path / "model")
    loaded = MagnetClassifier.load(tmp_path / "model")
    np.testing.assert_allclose(loaded.predict_proba(texts), model.predict_proba(texts), atol=1e-6)
