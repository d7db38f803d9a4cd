"""A base for our public layers. It needs Keras alone, on any backend."""

import sys
from typing import Any

import keras


class Keras3Layer(keras.layers.Layer):
    """Refuses to run in a Keras 2 model, which would neither train nor save its weights."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if _used_from_keras_2([args, kwargs]):
            raise TypeError(
                f"{type(self).__name__} is a Keras 3 layer, but this model is built with Keras 2. "
                "TF_USE_LEGACY_KERAS=1, which importing a TensorFlow model from transformers "
                "also sets, switches tf.keras to Keras 2. Write `import keras` and use "
                "`keras.Model`, or unset the variable before the first use of tf.keras."
            )
        return super().__call__(*args, **kwargs)


def _used_from_keras_2(arguments: Any) -> bool:
    keras_2 = sys.modules.get("tf_keras.src.engine.base_layer_utils")
    return keras_2 is not None and (
        keras_2.call_context().in_call
        or any(type(x).__module__.startswith("tf_keras.") for x in keras.tree.flatten(arguments))
    )
