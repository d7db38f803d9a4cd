"""The errors that a user can act on. Commands print them without a traceback."""


class InputError(ValueError):
    """A file, option or model folder cannot be used. The message names the cause and the fix."""


class TrainingDiverged(RuntimeError):
    """The loss stopped being a finite number."""


class DataUnavailable(InputError):
    """A dataset is absent and cannot be downloaded, or has too few rows to split."""
