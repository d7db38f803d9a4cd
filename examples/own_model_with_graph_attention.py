"""Your own `tf.keras.Model`, built from our encoder and `GraphAttention` and fed by tf.data."""

import tensorflow as tf

from magnet_tf import GraphAttention
from mltc_tf import BertEncoder

LABELS = ["billing", "shipping", "login"]
TICKETS = {
    "I was charged twice this month": [1, 0, 0],
    "The parcel has not arrived": [0, 1, 0],
    "My password no longer works": [0, 0, 1],
    "You billed me for a delivery that never came": [1, 1, 0],
    "I cannot sign in to see my invoice": [1, 0, 1],
    "Where is my order?": [0, 1, 0],
}


class TicketModel(tf.keras.Model):
    def __init__(self, encoder: BertEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.pool = tf.keras.layers.GlobalAveragePooling1D()
        self.attention = GraphAttention(encoder.width, heads=2, normalize=True)
        self.label_vectors = self.read(encoder.tokenizer(LABELS))
        self.adjacency = self.add_weight((len(LABELS), len(LABELS)), "identity")

    def read(self, tokens: dict[str, tf.Tensor]) -> tf.Tensor:
        return self.pool(self.encoder(tokens), mask=tokens["mask"])

    def call(self, tokens: dict[str, tf.Tensor]) -> tf.Tensor:
        classifiers = self.attention([self.label_vectors, tf.convert_to_tensor(self.adjacency)])
        return tf.matmul(self.read(tokens), classifiers, transpose_b=True)


tf.keras.utils.set_random_seed(0)
encoder = BertEncoder("google/bert_uncased_L-2_H-128_A-2", max_length=32)
dataset = (
    tf.data.Dataset.from_tensor_slices((list(TICKETS), list(TICKETS.values())))
    .batch(6)
    .map(lambda texts, marks: (encoder.tokenizer(texts), marks))
    .cache()
)
model = TicketModel(encoder)
model.compile(
    tf.keras.optimizers.Adam(1e-3, global_clipnorm=10),
    tf.keras.losses.BinaryCrossentropy(from_logits=True),
)
losses = model.fit(dataset.repeat(20), epochs=5, shuffle=False, verbose=0).history["loss"]
print(f"loss {losses[0]:.3f} -> {losses[-1]:.3f}")
