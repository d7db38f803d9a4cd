"""Large corpora, many labels, kills and workers: what the trainer stands, measured."""
