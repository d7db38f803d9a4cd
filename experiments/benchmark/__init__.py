"""`make benchmark`: our presets and the usual alternatives, side by side from raw text."""
