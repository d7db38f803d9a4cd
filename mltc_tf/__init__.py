"""What both architectures share, from reading a file to using a saved model."""

from mltc_tf.errors import InputError
from mltc_tf.lazy import lazy_exports

__all__ = ["BertEncoder", "InputError"]
__getattr__ = lazy_exports(__name__, {"BertEncoder": "encoder.bert"})
