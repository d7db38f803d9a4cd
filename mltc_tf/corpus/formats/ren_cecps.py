"""Ren_CECps: a file for each blog post, with the intensity of eight emotions in each sentence."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

from mltc_tf.corpus.card_schema import Card
from mltc_tf.corpus.corpus import Row
from mltc_tf.corpus.formats.opening import damaged, read_xml

_EMOTIONS = ("Anger", "Anxiety", "Expect", "Hate", "Joy", "Love", "Sorrow", "Surprise")


def read(paths: list[Path], card: Card) -> Iterator[tuple[str, Row]]:
    top = os.path.commonpath([path.parent for path in paths])
    for path in paths:
        post = path.relative_to(top).with_suffix("").as_posix()
        for number, sentence in enumerate(read_xml(path).iter("sentence"), 1):
            try:
                row = _row(f"{post}/{number}", sentence)
            except ValueError as cause:
                raise damaged(path, f"sentence {number}", str(cause)) from None
            yield "all", row


def _row(name: str, sentence: Element) -> Row:
    given = {child.tag: child.text or "" for child in sentence}
    if "S" not in sentence.attrib or given.keys().isdisjoint(_EMOTIONS):
        raise ValueError("expected the text in S, and an element for each emotion")
    keywords: dict[str, dict[str, float]] = {}
    for keyword in sentence.iter("Keywords"):
        word = (keyword.text or "").strip()
        for emotion, intensity in _felt(keyword.attrib).items() if word else ():
            known = keywords.setdefault(word, {})  # a word may be marked twice
            known[emotion] = max(intensity, known.get(emotion, 0))
    return Row(name, sentence.attrib["S"], tuple(_felt(given)), keywords or None)


def _felt(given: Mapping[str, str]) -> dict[str, float]:
    felt = {}
    for emotion in _EMOTIONS:
        try:
            intensity = float(given.get(emotion, "").strip() or 0)
        except ValueError:
            raise ValueError(f"{emotion} is {given[emotion][:40]!r}, not a number") from None
        if intensity > 0:
            felt[emotion] = intensity
    return felt
