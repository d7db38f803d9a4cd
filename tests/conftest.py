import os
import shutil

import hypothesis
import pytest

from hgcn_tf.presets import HGCN
from magnet_tf.presets import MAGNET
from mltc_tf.corpus.sources import DataOptions, load_splits
from mltc_tf.training.run import run_training
from tests.helpers import TINY

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["MLTC_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def sample():
    return load_splits(DataOptions(dataset="sample"), seed=0)


@pytest.fixture(scope="session")
def encoder():
    from mltc_tf import BertEncoder

    return BertEncoder(TINY, max_length=16, max_windows=4)


@pytest.fixture(scope="session")
def magnet_run(tmp_path_factory):
    """The folder and the outcome of the fast preset on the sample."""
    folder = tmp_path_factory.mktemp("runs") / "magnet"
    options = MAGNET.options("fast", encoder=TINY, hidden_size=48, epochs=15)
    return folder, run_training(MAGNET, options, DataOptions(dataset="sample"), folder)


@pytest.fixture(scope="session")
def hgcn_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "hgcn"
    options = HGCN.options(
        "fast", encoder=TINY, tuned_layers=1, epochs=15, encoder_learning_rate=1e-3
    )
    return folder, run_training(HGCN, options, DataOptions(dataset="sample"), folder)


@pytest.fixture(params=["magnet_run", "hgcn_run"])
def either_run(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not chromium:
        pytest.skip("no chromium on PATH, and CHROMIUM is not set")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
