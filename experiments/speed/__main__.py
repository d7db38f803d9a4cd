"""`make benchmark-paper`: MAGNET and PyTorch, one after the other on the same cores and texts."""

import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from magnet_tf.presets import MAGNET
from mltc_tf.cli import command, parse_options
from mltc_tf.corpus.sources import DataOptions, load_splits
from mltc_tf.corpus.splitting import stratified_split
from mltc_tf.decisions.tables import table
from mltc_tf.files.json_files import write_json
from mltc_tf.options import Options, option
from mltc_tf.training.provenance import provenance


@dataclass(frozen=True, kw_only=True)
class BenchmarkOptions(Options):
    dataset: str = option("reuters", "The corpus whose training split is timed.")
    data_dir: str = option("", "Holds a folder per dataset.")
    embedded_texts: int = option(150, "Texts in the embedding comparison.", low=1)
    output: str = option("runs/paper-speed.json", "Where to write the figures.")


@command
def main() -> None:
    chosen = parse_options("Times MAGNET's paper preset beside PyTorch.", BenchmarkOptions)
    started, origin = time.perf_counter(), provenance()
    options = MAGNET.options("paper", chosen.dataset)
    splits = load_splits(
        DataOptions(dataset=chosen.dataset, data_dir=chosen.data_dir), options.seed
    )
    corpus, _ = stratified_split(splits.train, options.validation_fraction, options.seed)
    texts = corpus.texts[:: max(1, len(corpus) // chosen.embedded_texts)][: chosen.embedded_texts]

    from experiments.speed.embedding import time_embedding
    from experiments.speed.epoch import time_epochs

    timings = {
        f"embedding {len(texts):,} texts": time_embedding(texts, options),
        f"one epoch of {len(corpus):,} texts": time_epochs(corpus, options),
    }
    for task, seconds in timings.items():
        rows = [[who, f"{s:.1f}", f"{s / seconds['ours']:.2f}"] for who, s in seconds.items()]
        print(table([task, "seconds", "over ours"], rows), end="\n\n")
    origin["versions"]["torch"] = version("torch")
    run = {**origin, "seed": options.seed, "seconds": time.perf_counter() - started}
    write_json(Path(chosen.output), {"seconds": timings, "run": run})


if __name__ == "__main__":
    main()
