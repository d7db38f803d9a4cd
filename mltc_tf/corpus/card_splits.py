"""Splits a benchmark by a rule on its card, and says what was done."""

from collections.abc import Mapping

from mltc_tf.corpus.card_schema import Card, SplitRule
from mltc_tf.corpus.corpus import Corpus, Origin, Splits
from mltc_tf.corpus.splitting import random_split

_FALLBACK = SplitRule(test_fraction=0.2)


def split_by_card(
    card: Card, split: str, everything: Corpus, parts: Mapping[str, Corpus], text_form: str
) -> Splits:
    rule = card.splits[split]
    absent = [p for p in (rule.train, rule.validation, rule.test) if p and p not in parts]
    if absent:
        rule = _FALLBACK
    if rule.test_fraction:
        train, test = random_split(everything, rule.test_fraction, rule.seed)
    else:
        train, test = parts[rule.train], parts[rule.test]
    validation = parts.get(rule.validation)
    if rule.validation_fraction:
        train, validation = random_split(train, rule.validation_fraction, rule.seed)
    held = round(100 * rule.test_fraction)
    # Nothing says that the files of a partial copy hold the publisher's parts.
    name = "the copy's own files" if rule.train and len(everything) < card.rows else rule.name
    origin = Origin(
        title=card.title,
        split=name or f"random {100 - held}/{held}",
        text_form=text_form,
        rows=len(everything),
        full_rows=card.rows,
        note=_note(card, len(everything), absent),
    )
    return Splits(train=train, validation=validation, test=test, origin=origin)


def _note(card: Card, rows: int, absent: list[str]) -> str:
    copy = f"This copy of {card.title} holds {rows:,} of its {card.rows:,} rows"
    warning = "its scores are not comparable with published ones."
    if absent:
        lacking = " or ".join(absent)
        return f"{copy} and no {lacking} part, so it is split 80/20 at random and {warning}"
    if rows < card.rows:
        return card.partial_note or f"{copy}, so {warning}"
    return ""
