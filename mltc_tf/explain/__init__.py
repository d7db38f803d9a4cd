"""Which words drove which label."""
