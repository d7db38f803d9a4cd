"""From token ids to vectors, and the cache that keeps them."""
