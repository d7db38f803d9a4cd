from hgcn_tf.presets import HGCN
from mltc_tf.estimator import TextClassifier


class HGCNClassifier(TextClassifier, architecture=HGCN):
    """HGCN as a scikit-learn estimator. Its keywords are the flags of `hgcn_tf.train`."""
