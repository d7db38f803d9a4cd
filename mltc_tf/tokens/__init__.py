"""From strings to token ids, in TensorFlow ops."""
