"""The one trainer, and the record that a run leaves."""
