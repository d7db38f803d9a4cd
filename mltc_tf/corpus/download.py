"""Downloads a benchmark. A file appears whole or not at all."""

import logging
from contextlib import suppress
from pathlib import Path

from mltc_tf.corpus.card_schema import Card, Download
from mltc_tf.corpus.formats import READERS
from mltc_tf.errors import DataUnavailable, InputError
from mltc_tf.files.atomic import staged
from mltc_tf.progress import log

# Tells the first files of an interrupted download from a partial copy that the user put there.
_UNFINISHED = ".download-unfinished"


class _Failed(Exception):
    """Its text is the cause."""


def is_unfinished(card: Card, folder: Path) -> bool:
    return (folder / _UNFINISHED).exists() and bool(_missing(card, folder))


def download(card: Card, folder: Path) -> None:
    marker = folder / _UNFINISHED
    try:
        folder.mkdir(parents=True, exist_ok=True)
        marker.touch()
        for wanted in _missing(card, folder):
            with staged(folder / wanted.file) as draft:
                _fetch(wanted, draft)
                if not wanted.checksum:
                    _check_rows(wanted, draft, card)
    except _Failed as cause:
        raise _refusal(card, folder, str(cause)) from None
    except OSError as error:
        raise _refusal(card, folder, f"the folder is not writable ({error.strerror})") from None
    finally:
        if len(_missing(card, folder)) in (0, len(card.downloads)):
            with suppress(OSError):
                marker.unlink()


def _missing(card: Card, folder: Path) -> list[Download]:
    return [wanted for wanted in card.downloads if not (folder / wanted.file).exists()]


def _fetch(wanted: Download, path: Path) -> None:
    import pooch  # slow to import, and seldom needed

    pooch.get_logger().setLevel("WARNING")
    log.info("Downloading %s", wanted.url)
    downloader = pooch.HTTPDownloader(progressbar=log.isEnabledFor(logging.INFO), timeout=30)
    try:
        checksum = wanted.checksum or None
        pooch.retrieve(wanted.url, checksum, path.name, path.parent, downloader=downloader)
    except OSError as error:
        if error.strerror:  # from the disk; the network's errors have none
            raise
        raise _Failed("the server could not be reached, or the transfer failed") from None
    except ValueError:
        raise _Failed(f"the checksum of {wanted.file} is wrong") from None


def _check_rows(wanted: Download, path: Path, card: Card) -> None:
    """A server that announces no length can stop early, or send a web page, without an error."""
    form = next(form for form in card.forms if any(path.match(f"{p}*") for p in form.files))
    with suppress(InputError):
        if sum(1 for _ in READERS[form.format]([path], card)) >= wanted.rows:
            return
    raise _Failed(f"the transfer of {wanted.file} was cut short, or brought something else")


def _refusal(card: Card, folder: Path, cause: str) -> DataUnavailable:
    missing = _missing(card, folder)
    steps = " ".join(f"Get {d.url} and save it as {folder / d.file}." for d in missing)
    message = (
        f"Could not download {card.title}: {cause}. Try again, or fetch it by hand. {steps} "
        f"Or point --data_dir at a folder that holds {card.folder}/."
    )
    if len(missing) < len(card.downloads):
        message += f" To use the files that are there, delete {folder / _UNFINISHED}."
    return DataUnavailable(message)
