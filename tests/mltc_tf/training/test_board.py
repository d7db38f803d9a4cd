import json
import time
from urllib.request import urlopen

import pytest
from tensorboard import program


@pytest.fixture(scope="module")
def address(magnet_run):
    board = program.TensorBoard()
    board.configure(logdir=str(magnet_run[0]), host="127.0.0.1", port=0, load_fast="false")
    address = board.launch()
    for _ in range(300):  # it reads the run in the background, and a page asks only once
        if "with best epoch" in get(address, "scalars/tags") and "all labels" in get(
            address, "pr_curves/tags"
        ):
            break
        time.sleep(0.1)
    return address


@pytest.fixture(scope="module")
def page(browser, address):
    page = browser.new_page()
    page.goto(f"{address}#scalars")
    page.get_by_text("tag: train/gradient_norm").first.wait_for()
    return page


def get(address, path):
    with urlopen(f"{address}data/plugin/{path}") as response:
        return response.read().decode()


def test_scalars_are_the_runs_history(page, address, magnet_run):
    tags = json.loads(get(address, "scalars/tags"))["tensorboard"]
    wanted = ["loss", "gradient_norm", "learning_rate", "tokens_per_second"]
    assert {f"train/{name}" for name in wanted} <= tags.keys()
    points = json.loads(get(address, "scalars/scalars?run=tensorboard&tag=validation/micro_f1"))
    history = magnet_run[1].record["history"]["val_micro_f1"]
    assert [value for *_, value in points] == pytest.approx(history)


def test_heat_maps_curves_and_label_vectors_are_served(page, address, magnet_run):
    images = json.loads(get(address, "images/tags"))["tensorboard"]
    titles = ["adjacency", "attention, layer 2", "correlation of predictions"]
    assert {f"labels/{title}" for title in titles} <= images.keys()
    assert (magnet_run[0] / "figures/cosine_of_label_nodes.png").read_bytes()[1:4] == b"PNG"
    curves = json.loads(get(address, "pr_curves/tags"))["tensorboard"]
    assert len(curves) == 1 + 12
    names = get(address, "projector/metadata?run=tensorboard&name=labels").splitlines()[1:]
    assert [line.split("\t")[0] for line in names] == magnet_run[1].model.labels


def test_the_browser_shows_the_hyper_parameters(page, address):
    page.goto(f"{address}#hparams")
    page.get_by_text("hidden_size", exact=True).first.wait_for()
    assert page.get_by_text("cooccurrence", exact=True).count() > 0
