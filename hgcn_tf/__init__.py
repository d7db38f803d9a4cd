"""HGCN: Li, Li, Li, Dong and Suzumura, 2021."""

from mltc_tf.lazy import lazy_exports

__all__ = ["HGCNClassifier", "HeterogeneousGCN", "token_label_edges"]
__getattr__ = lazy_exports(
    __name__,
    {"HGCNClassifier": "classifier", "HeterogeneousGCN": "layers", "token_label_edges": "layers"},
)
