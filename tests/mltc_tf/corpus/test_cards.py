import dataclasses
import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from mltc_tf import InputError
from mltc_tf.corpus.cards import load_dataset, read_card
from mltc_tf.corpus.corpus import Row
from tests.helpers import real_data


@pytest.fixture
def served(tmp_path):
    """Reuters's card, pointed at a two-document archive on a loopback server."""
    with zipfile.ZipFile(tmp_path / "reuters.zip", "w") as archive:
        archive.writestr("reuters/cats.txt", "test/2 acq\ntraining/1 grain wheat\n")
        archive.writestr("reuters/training/1", "Wheat &lt;W> up")
        archive.writestr("reuters/test/2", "Zürich bid".encode("latin-1"))
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=partial(server.serve_forever, 0.01), daemon=True).start()
    card = dataclasses.replace(
        read_card("reuters"),
        url=f"http://127.0.0.1:{server.server_port}/reuters.zip",
        checksum="md5:" + hashlib.md5((tmp_path / "reuters.zip").read_bytes()).hexdigest(),
        rows=2,
    )

    def stop():
        server.shutdown()
        server.server_close()

    yield card, stop
    stop()


def test_a_download_is_read_and_then_reused(served, tmp_path):
    card, stop = served
    splits = load_dataset(card, "standard", tmp_path / "data")
    assert splits.train.rows == [Row("training/1", "Wheat <W> up", ("grain", "wheat"))]
    assert splits.test.rows == [Row("test/2", "Zürich bid", ("acq",))]
    stop()
    assert load_dataset(card, "standard", tmp_path / "data") == splits


def test_a_wrong_checksum_leaves_no_file(served, tmp_path):
    card = dataclasses.replace(served[0], checksum="md5:" + "0" * 32)
    with pytest.raises(InputError, match="checksum"):
        load_dataset(card, "paper", tmp_path / "data")
    assert not list((tmp_path / "data/reuters").iterdir())


def test_without_a_network_the_message_says_which_file_to_put_where(served, tmp_path):
    card, stop = served
    stop()
    with pytest.raises(InputError) as refusal:
        load_dataset(card, "paper", tmp_path / "data")
    assert f"Get {card.url} and save it as {tmp_path}/data/reuters/reuters.zip" in str(
        refusal.value
    )


def test_a_damaged_archive_is_named(served, tmp_path):
    (tmp_path / "reuters").mkdir()
    (tmp_path / "reuters/reuters.zip").write_text("<html>Not found</html>")
    with pytest.raises(InputError, match=r"reuters\.zip is not NLTK's"):
        load_dataset(served[0], "paper", tmp_path)


@pytest.mark.parametrize(("split", "sizes"), [("paper", (8630, 2158)), ("standard", (7769, 3019))])
def test_real_reuters_has_the_published_sizes(split, sizes):
    splits = load_dataset(read_card("reuters"), split, real_data("reuters"))
    assert (len(splits.train), len(splits.test)) == sizes
    labels = splits.train.label_counts() + splits.test.label_counts()
    assert (len(labels), labels["earn"]) == (90, 3964)
    assert splits.descriptions.keys() <= labels.keys()


def test_semeval_is_read_from_its_unpacked_folder_with_quotes_as_text(tmp_path):
    folder = tmp_path / "semeval/SemEval2018-Task1-all-data/English/E-c"
    folder.mkdir(parents=True)
    for part in ("train", "dev", "test-gold"):
        content = f'ID\tTweet\tanger\tjoy\r\n{part}\t"so glad\t0\t1\r\n'
        (folder / f"2018-E-c-En-{part}.txt").write_bytes(content.encode())
    splits = load_dataset(dataclasses.replace(read_card("semeval"), rows=3), "paper", tmp_path)
    assert splits.validation.rows == [Row("dev", '"so glad', ("joy",))]
