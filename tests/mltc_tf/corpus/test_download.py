import bz2
import hashlib
import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pooch
import pytest

from mltc_tf.corpus.cards import is_present, load_dataset, read_card
from mltc_tf.corpus.corpus import Row
from mltc_tf.errors import DataUnavailable

TRAIN, TEST = "rcv1_topics_train.txt.bz2", "rcv1_topics_test.txt.bz2"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:]
        self.server.asked.append(name)
        if name not in self.server.files:
            return self.send_error(404)
        content = self.server.files[name]
        self.send_response(200)
        if self.server.announces_length:
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: self.server.cut.get(name)])


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.cut, server.asked, server.announces_length = {}, {}, [], True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def served(server, name, rows, **changes):
    card, base = read_card(name), f"http://127.0.0.1:{server.server_port}"
    downloads = [replace(d, url=f"{base}/{d.file}", **changes) for d in card.downloads]
    return replace(
        card, rows=rows * len(downloads), downloads=[replace(d, rows=rows) for d in downloads]
    )


@pytest.fixture
def reuters(server):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("reuters/cats.txt", "test/2 acq\ntraining/1 grain wheat\n")
        archive.writestr("reuters/training/1", "Wheat &lt;W> up")
        archive.writestr("reuters/test/2", "Zürich bid".encode("latin-1"))
    server.files["reuters.zip"] = content.getvalue()
    checksum = "md5:" + hashlib.md5(content.getvalue()).hexdigest()
    return served(server, "reuters", 2, checksum=checksum)


@pytest.fixture
def rcv1(server):
    """Two files, and no checksums."""
    for name in (TRAIN, TEST):
        server.files[name] = bz2.compress(b"1\tCCAT\tbank\n" * 20)
    return served(server, "rcv1", 20)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_download_is_read_and_then_reused(server, reuters, tmp_path):
    assert not is_present(reuters, tmp_path)
    for _ in range(2):
        splits = load_dataset(reuters, "standard", tmp_path)
        assert list(splits.train.rows) == [Row("training/1", "Wheat <W> up", ("grain", "wheat"))]
        assert list(splits.test.rows) == [Row("test/2", "Zürich bid", ("acq",))]
    assert server.asked == names_in(tmp_path / "reuters") == ["reuters.zip"]
    assert is_present(reuters, tmp_path)


def test_a_wrong_checksum_leaves_no_file(server, reuters, tmp_path):
    server.files["reuters.zip"] += b" "
    with pytest.raises(DataUnavailable, match="checksum"):
        load_dataset(reuters, "paper", tmp_path)
    assert not names_in(tmp_path / "reuters")


def test_without_a_network_the_message_says_which_file_to_put_where(server, reuters, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(DataUnavailable, match="could not be reached") as refusal:
        load_dataset(reuters, "paper", tmp_path)
    advice = f"Get {reuters.downloads[0].url} and save it as {tmp_path}/reuters/reuters.zip"
    assert advice in str(refusal.value)


def test_a_folder_that_cannot_be_made_is_the_cause(server, reuters, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DataUnavailable, match="not writable"):
        load_dataset(reuters, "paper", tmp_path / "file")
    assert not server.asked


@pytest.mark.parametrize("announces_length", [True, False])
def test_a_cut_transfer_leaves_no_file(server, rcv1, tmp_path, announces_length):
    server.announces_length, server.cut[TRAIN] = announces_length, 30
    with pytest.raises(DataUnavailable, match="transfer"):
        load_dataset(rcv1, "paper", tmp_path)
    assert not names_in(tmp_path / "rcv1")


@pytest.mark.parametrize(
    "content", [b"<html>Starting", b"@relation 'S: -C 1'\n@attribute A {0,1}\n@data\n{0 1}\n"]
)
def test_a_web_page_or_a_file_cut_between_rows_is_not_kept(server, tmp_path, content):
    server.announces_length, server.files["SLASHDOT-F.arff"] = False, content
    with pytest.raises(DataUnavailable, match="cut short, or brought something else"):
        load_dataset(served(server, "slashdot", 2), "paper", tmp_path)
    assert not names_in(tmp_path / "slashdot")


def test_a_download_that_failed_between_files_is_completed(server, rcv1, tmp_path):
    server.cut[TEST] = 30
    for _ in range(2):
        with pytest.raises(DataUnavailable, match=f"save it as {tmp_path}/rcv1/{TEST}"):
            load_dataset(rcv1, "standard", tmp_path)
        assert not is_present(rcv1, tmp_path)
    server.cut.clear()
    assert not load_dataset(rcv1, "standard", tmp_path).origin.partial
    assert server.asked == [TRAIN, TEST, TEST, TEST]
    assert names_in(tmp_path / "rcv1") == [TEST, TRAIN]


def test_an_interrupted_download_can_be_completed_by_hand(server, rcv1, tmp_path, monkeypatch):
    retrieve = pooch.retrieve

    def interrupted(url, *arguments, **options):
        if url.endswith(TEST):
            raise KeyboardInterrupt
        return retrieve(url, *arguments, **options)

    monkeypatch.setattr(pooch, "retrieve", interrupted)
    with pytest.raises(KeyboardInterrupt):
        load_dataset(rcv1, "standard", tmp_path)
    assert not is_present(rcv1, tmp_path)
    (tmp_path / "rcv1" / TEST).write_bytes(server.files[TEST])
    assert load_dataset(rcv1, "standard", tmp_path).origin.rows == 40


def test_files_that_the_user_put_there_are_used_without_the_rest(server, rcv1, tmp_path):
    (tmp_path / "rcv1").mkdir()
    (tmp_path / "rcv1" / TEST).write_bytes(server.files[TEST])
    assert load_dataset(rcv1, "paper", tmp_path).origin.partial
    assert not server.asked
    assert names_in(tmp_path / "rcv1") == [TEST]
