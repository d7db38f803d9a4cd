from magnet_tf.presets import MAGNET
from mltc_tf.estimator import TextClassifier


class MagnetClassifier(TextClassifier, architecture=MAGNET):
    """MAGNET as a scikit-learn estimator. Its keywords are the flags of `magnet_tf.train`."""
