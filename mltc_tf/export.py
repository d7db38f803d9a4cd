"""`python -m mltc_tf.export`"""

from dataclasses import dataclass
from pathlib import Path

from mltc_tf.cli import command, parse_options
from mltc_tf.errors import InputError
from mltc_tf.options import Options, option
from mltc_tf.saved.manifest import open_model_folder


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Options):
    model: str = option("", "A run's folder, or a saved model.")
    output: str = option("", "A new or empty folder for the SavedModel.")


@command
def main() -> None:
    usage = "Writes a TensorFlow SavedModel from raw strings to scores and labels."
    options = parse_options(usage, ExportOptions, "model", "output")
    folder, output = open_model_folder(Path(options.model)), Path(options.output)
    if output.exists() and any(output.iterdir()):
        raise InputError(f"{output} is not empty. Export to a new folder.")

    from mltc_tf.saved.serving import export_model

    export_model(folder, output)
    print(f"Exported to {output}")


if __name__ == "__main__":
    main()
