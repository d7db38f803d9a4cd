"""A SavedModel that needs only TensorFlow and tensorflow-text."""

from pathlib import Path

from mltc_tf.files.atomic import staged
from mltc_tf.runtime import tf
from mltc_tf.saved.folder import load_model
from mltc_tf.saved.manifest import ModelFolder
from mltc_tf.tokens.tokenizer import TEXT_SPEC


def export_model(folder: ModelFolder, output: Path) -> None:
    """Its outputs are texts x labels: `scores`, their `labels`, and which are `predicted`."""
    model = load_model(folder)
    network = model.network
    for layer in network.head._flatten_layers():
        if hasattr(layer, "use_cudnn"):
            layer.use_cudnn = False  # with a GPU in sight, Keras would trace an op that needs one

    label_side = network.label_side()

    @tf.function(input_signature=[TEXT_SPEC], autograph=False)
    def serve(text: tf.Tensor) -> dict[str, tf.Tensor]:
        # BERT's reshapes fail on a batch of no texts, so one is added and then dropped.
        count = tf.size(text)
        batch = network.encoder.tokenizer(tf.pad(text, [[0, tf.cast(count == 0, tf.int32)]]))
        lexical = model.lexicon(text) if model.lexicon else None
        logits = model.rule.blend(network.infer(batch, label_side)[:count], lexical)
        scores = model.rule.scores(logits, network.head.probabilities)
        labels = tf.tile([model.labels], [count, 1])
        return {"scores": scores, "labels": labels, "predicted": model.rule.choose(scores)}

    graph = serve.get_concrete_function()
    root = tf.Module()
    root.weights, root.tables = list(graph.variables), network.encoder.tokenizer.resources()
    with staged(output) as draft:
        tf.saved_model.save(root, str(draft), signatures={"serving_default": graph})
