"""Benchmarks, each described by a card in `datasets/`."""

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mltc_tf.corpus.benchmark_formats import READERS
from mltc_tf.corpus.corpus import Corpus, Splits
from mltc_tf.corpus.splitting import random_split
from mltc_tf.errors import InputError
from mltc_tf.progress import log

_PACKAGE = Path(__file__).parents[1]
_INSTALLED, _CHECKOUT = _PACKAGE / "_datasets", _PACKAGE.parent / "datasets"
CARDS = _INSTALLED if _INSTALLED.is_dir() else _CHECKOUT


@dataclass(frozen=True, kw_only=True)
class Card:
    name: str
    title: str
    credit: str
    terms: str
    format: str
    file: str
    rows: int
    splits: dict[str, dict[str, Any]]
    url: str = ""  # none for the bundled sample
    checksum: str = ""
    descriptions: dict[str, str] = field(default_factory=dict)


def dataset_names() -> list[str]:
    return sorted(path.parent.name for path in CARDS.glob("*/card.toml"))


def read_card(name: str) -> Card:
    if name not in dataset_names():
        raise InputError(
            f"Unknown dataset {name!r}: choose from {', '.join(dataset_names())}, "
            "or give your own data with --train_file."
        )
    return Card(name=name, **tomllib.loads((CARDS / name / "card.toml").read_text("utf-8")))


def load_dataset(card: Card, split: str, data_dir: Path) -> Splits:
    parts = READERS[card.format](_obtain(card, data_dir))
    everything = Corpus([row for part in parts.values() for row in part.rows])
    log.info("%s. %s %s", card.title, card.credit, card.terms)
    if len(everything) != card.rows:
        raise InputError(
            f"{data_dir / card.name} holds {len(everything):,} rows, but {card.title} has "
            f"{card.rows:,}. Replace it with {card.url}."
        )
    rule = card.splits[split]
    if "test_fraction" in rule:
        train, test = random_split(everything, rule["test_fraction"], rule["seed"])
        return Splits(train=train, test=test, descriptions=card.descriptions)
    return Splits(
        train=parts[rule["train"]],
        validation=parts.get(rule.get("validation", "")),
        test=parts[rule["test"]],
        descriptions=card.descriptions,
    )


def _obtain(card: Card, data_dir: Path) -> Path:
    if not card.url:
        return CARDS / card.name / card.file
    path = data_dir / card.name / card.file
    if path.suffix == ".zip" and path.with_suffix("").is_dir():
        return path.with_suffix("")  # already unpacked
    if not path.exists():
        _download(card, path)
    return path


def _download(card: Card, path: Path) -> None:
    import pooch  # slow to import, and seldom needed

    pooch.get_logger().setLevel("WARNING")
    log.info("Downloading %s", card.url)
    try:
        downloader = pooch.HTTPDownloader(progressbar=True, timeout=30)
        pooch.retrieve(card.url, card.checksum, path.name, path.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        if not os.access(path.parent, os.W_OK):
            cause = "the folder is not writable"
        elif isinstance(error, OSError):
            cause = "the server could not be reached, or the transfer failed"
        else:
            cause = "its checksum is wrong"
        raise InputError(
            f"Could not download {card.title}: {cause}. Get {card.url} and save it as {path}, "
            f"or point --data_dir at a folder that holds {card.name}/{card.file}."
        ) from None
