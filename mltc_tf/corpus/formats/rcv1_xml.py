"""RCV1's articles as NIST ships them: a folder or a zip for each day, with a file for each article.

That is version 1. The corrections of Lewis et al. (2004) make it RCV1-v2: articles without a topic
or without a region are dropped, and a topic brings its ancestors.
"""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from mltc_tf.corpus.card_schema import Card
from mltc_tf.corpus.corpus import Row
from mltc_tf.corpus.formats.opening import Location, damaged, folder_or_zip, read_xml

_LAST_TRAINING_ID = 26150  # LYRL2004 trains on the articles of August 1996


def read(paths: list[Path], card: Card) -> Iterator[tuple[str, Row]]:
    days = {path.stem: path for path in reversed(paths)}  # a day may be there both zipped and not
    for day in sorted(days):
        with folder_or_zip(days[day]) as root:
            files = (file.name for file in root.iterdir())
            articles = [name for name in files if name.endswith(".xml") and name[0].isdecimal()]
            for name in sorted(articles, key=lambda name: (len(name), name)):  # by id
                yield from _article(root / name, card)


def _article(file: Location, card: Card) -> Iterator[tuple[str, Row]]:
    item = read_xml(file)
    if not item.get("itemid", "").isdecimal():
        raise damaged(file, "first element", "expected a newsitem with an itemid")
    number = int(item.attrib["itemid"])
    topics = _codes(item, "topics") & card.descriptions.keys()
    if not topics or not _codes(item, "countries"):
        return
    while above := {card.parents[code] for code in topics if code in card.parents} - topics:
        topics |= above
    pieces = (p for tag in ("headline", "text") for e in item.findall(tag) for p in e.itertext())
    text = "\n".join(filter(None, map(str.strip, pieces)))
    part = "train" if number <= _LAST_TRAINING_ID else "test"
    yield part, Row(number, text, tuple(sorted(topics)))


def _codes(item: Element, kind: str) -> set[str]:
    found = item.iterfind(f".//codes[@class='bip:{kind}:1.0']/code")
    return {code.get("code", "") for code in found}
