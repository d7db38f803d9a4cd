"""The benchmarks' own file formats. A reader yields each row with the publisher's part for it."""

from collections.abc import Callable, Iterator
from pathlib import Path

from mltc_tf.corpus.card_schema import Card
from mltc_tf.corpus.corpus import Row
from mltc_tf.corpus.formats import arff, rcv1_tokens, rcv1_xml, ren_cecps, reuters, semeval, tables

READERS: dict[str, Callable[[list[Path], Card], Iterator[tuple[str, Row]]]] = {
    "jsonl": tables.read_jsonl,
    "marks-csv": tables.read_marks,
    "meka-arff": arff.read,
    "nltk-reuters": reuters.read,
    "rcv1-lewis": rcv1_tokens.read_lewis,
    "rcv1-libsvm": rcv1_tokens.read_libsvm,
    "rcv1-xml": rcv1_xml.read,
    "ren-cecps": ren_cecps.read,
    "semeval": semeval.read,
}
