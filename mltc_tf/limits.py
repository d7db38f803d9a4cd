"""The stated limits on input. Each is checked as soon as the input is read."""

from typing import Any

from mltc_tf.errors import InputError

ROWS_AT_ONCE = 2048  # more texts than this are scored in parts
LONGEST_TEXT = 10_000_000  # characters
MOST_LABELS = 20_000
DEEPEST_NESTING = 100  # lists and objects within each other, in a record
TOO_DEEP = f"lists and objects are nested over {DEEPEST_NESTING} deep. Flatten the record."


def require_short_enough(text: str, place: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise InputError(
            f"{place}: the text has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}. "
            "Split it, or keep its beginning."
        )
    return text


def require_few_enough(labels: int, place: str) -> None:
    if labels > MOST_LABELS:
        raise InputError(
            f"{place}: there are over {MOST_LABELS:,} different labels, which is the limit. "
            "Check that these are the labels and not ids or texts, or drop the rarest ones."
        )


def is_too_deep(record: Any) -> bool:
    level = [record]
    for _ in range(DEEPEST_NESTING):
        inside = (x for v in level for x in (v.values() if isinstance(v, dict) else v))
        if not (level := [x for x in inside if isinstance(x, dict | list)]):
            return False
    return True
