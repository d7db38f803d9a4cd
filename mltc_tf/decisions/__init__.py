"""From scores to labels, and how good those are."""
