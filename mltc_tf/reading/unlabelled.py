"""A blank label cell may mean "no label applies" or "not labelled yet"."""

from collections.abc import Sequence
from itertools import groupby

_MOST_BLANKS = 1 / 3
_FEWEST_ROWS = 5
_CHANCE = 0.001


def sign_of_partial_labelling(
    unlabelled: Sequence[bool], blank: Sequence[bool], unsure: Sequence[bool]
) -> str:
    """Why a file looks partly labelled, or "". `unsure` rows may not have been labelled yet."""
    total, blanks = len(blank), sum(blank)
    explicit = sum(unlabelled) - blanks
    if blanks >= _FEWEST_ROWS and blanks > _MOST_BLANKS * total:
        return f"{blanks:,} of {total:,} rows have a blank label cell"
    if min(blanks, explicit) >= _FEWEST_ROWS:
        return f"{blanks:,} rows are blank, while {explicit:,} say that no label applies"
    longest = max((len(list(run)) for is_unsure, run in groupby(unsure) if is_unsure), default=0)
    rate = (sum(unsure) - longest + 1) / (total - longest + 2)  # among the other rows
    if longest >= _FEWEST_ROWS and total * rate**longest < _CHANCE:
        return f"{longest:,} rows in a row have no label"
    return ""
