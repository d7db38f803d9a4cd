"""`python -m mltc_tf.cache`"""

import time
from dataclasses import dataclass

from mltc_tf.cli import command, parse_options
from mltc_tf.decisions.tables import table
from mltc_tf.encoder.cache import StateCache
from mltc_tf.files.folders import cache_folder
from mltc_tf.options import Options, option


@dataclass(frozen=True, kw_only=True)
class CacheOptions(Options):
    clear: bool = option(False, "Empty the cache. A run that is using it goes on, more slowly.")


@command
def main() -> None:
    options = parse_options("Lists the cached embeddings, or clears them.", CacheOptions)
    caches = [cache for cache in StateCache.all_in(cache_folder()) if cache.size()]
    total = f"{sum(cache.size() for cache in caches) / 1e9:.2f} GB in {cache_folder()}"
    if options.clear:
        for cache in caches:
            cache.clear()
        print(f"Cleared {total}")
        return
    rows = [
        [
            cache.encoder(),
            f"{cache.windows():,}",
            f"{cache.size() / 1e9:.2f}",
            time.strftime("%Y-%m-%d %H:%M", time.localtime(cache.last_used())),
        ]
        for cache in reversed(caches)
    ]
    print(table(["encoder", "windows", "GB", "last used"], rows), total, sep="\n\n")


if __name__ == "__main__":
    main()
