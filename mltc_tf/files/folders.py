"""Where downloads and embeddings live."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def data_folder(given: str = "") -> Path:
    chosen = given or os.environ.get("MLTC_DATA_DIR") or user_cache_path("mltc_tf") / "data"
    return Path(chosen).expanduser()


def cache_folder() -> Path:
    chosen = os.environ.get("MLTC_CACHE_DIR") or user_cache_path("mltc_tf") / "embeddings"
    return Path(chosen).expanduser()
