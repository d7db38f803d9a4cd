"""Your own `tf.keras.Model` with `HeterogeneousGCN`, which fine-tunes BERT's top layer."""

import tensorflow as tf

from hgcn_tf import HeterogeneousGCN, token_label_edges
from mltc_tf import BertEncoder

TWEETS = {  # joy, anger
    "what a lovely surprise": [1, 0],
    "they cancelled my train again": [0, 1],
    "furious, but so glad that you came": [1, 1],
    "the meeting is at noon": [0, 0],
}


class EmotionModel(tf.keras.Model):
    def __init__(self, encoder: BertEncoder, labels: int) -> None:
        super().__init__()
        self.encoder, self.one_hot = encoder, tf.eye(labels)
        self.first = HeterogeneousGCN(32, cross_edges=False, activation="tanh")
        self.second = HeterogeneousGCN(32)

    def call(self, tokens: dict[str, tf.Tensor]) -> tf.Tensor:
        mask = tokens["mask"]
        words, labels = self.first([self.encoder(tokens), self.one_hot, mask])
        words, labels = self.second([words, labels, mask])
        edges = token_label_edges(words, labels, mask)  # texts x tokens x labels
        return tf.reduce_sum(edges, axis=1) / tf.reduce_sum(tf.cast(mask[..., None], "float32"), 1)


tf.keras.utils.set_random_seed(0)
encoder = BertEncoder("google/bert_uncased_L-2_H-128_A-2", max_length=16, tuned_layers=1)
dataset = tf.data.Dataset.from_tensors((encoder.tokenizer(list(TWEETS)), list(TWEETS.values())))
model = EmotionModel(encoder, labels=2)
model.compile(tf.keras.optimizers.Adam(1e-3, global_clipnorm=10), "binary_crossentropy")
losses = model.fit(dataset.repeat(50), epochs=8, shuffle=False, verbose=0).history["loss"]
print(f"loss {losses[0]:.3f} -> {losses[-1]:.3f}")
