"""MAGNET: Pal, Selvakumar and Sankarasubbu, ICAART 2020."""

from mltc_tf.lazy import lazy_exports

__all__ = ["GraphAttention", "GraphConvolution", "MagnetClassifier"]
__getattr__ = lazy_exports(
    __name__,
    {"GraphAttention": "layers", "GraphConvolution": "layers", "MagnetClassifier": "classifier"},
)
