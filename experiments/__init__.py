"""Measurements, and their results as JSON. Run them from a checkout."""
