"""What the commands share: flags made from options, and errors without a traceback."""

import atexit
import dataclasses
import functools
import gc
import io
import os
import sys
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from absl import flags

from mltc_tf.errors import InputError, TrainingDiverged
from mltc_tf.options import Options
from mltc_tf.progress import shown_progress

_DEFINERS: dict[type, Callable[..., Any]] = {
    bool: flags.DEFINE_boolean,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    str: flags.DEFINE_string,
}
Presets = Mapping[str, Mapping[str, Any]]
Kind = TypeVar("Kind", bound=Options)


def command(main: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(main)
    def run(*arguments: Any) -> None:
        atexit.register(gc.freeze)  # spares the exit a search of TensorFlow's objects for garbage
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # any label, in any locale
        try:
            with shown_progress(True):
                main(*arguments)
        except (InputError, TrainingDiverged) as error:
            sys.exit(f"Error: {error}")
        except BrokenPipeError:  # the reader, such as `head`, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else error
            sys.exit(f"Error: {cause}. Check the path, its permissions and the free disk space.")
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            sys.exit(130)

    return run


def parse_flags(
    usage: str, *kinds: type[Options], presets: Presets | None = None
) -> list[dict[str, Any]]:
    """For each kind of options, the values that the command line gives."""
    fields = [field for kind in kinds for field in dataclasses.fields(kind)]
    if {"-h", "--help", "--helpfull"} & set(sys.argv[1:]):
        print(usage, *(_help(field, presets or {}) for field in fields), sep="\n\n")
        sys.exit(0)
    parsed = flags.FlagValues()
    for field in fields:
        _DEFINERS[type(field.default)](field.name, None, field.metadata["help"], flag_values=parsed)
    try:
        _, *extra = parsed(sys.argv)
    except flags.Error as error:
        raise InputError(f"{error} (see --help)") from None
    if extra:
        raise InputError(f"Unexpected argument {extra[0]!r}. Write flags as --name=value.")
    return [
        {f.name: parsed[f.name].value for f in dataclasses.fields(kind) if parsed[f.name].present}
        for kind in kinds
    ]


def parse_options(usage: str, kind: type[Kind], *required: str) -> Kind:
    [given] = parse_flags(usage, kind)
    if missing := [f"--{name}" for name in required if not given.get(name)]:
        raise InputError(f"Give {' and '.join(missing)} (see --help).")
    return kind(**given)


def output_path(output: str, source: str, suffixes: tuple[str, ...], flag: str = "output") -> Path:
    path = Path(output)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"--{flag} must end in {' or '.join(suffixes)}, which {path} does not.")
    if source and path.exists() and path.samefile(source):
        raise InputError(f"--{flag} would replace the input, {source}. Choose another name.")
    return path


def _help(field: dataclasses.Field, presets: Presets) -> str:
    values = {name: preset.get(field.name, field.default) for name, preset in presets.items()}
    if len(set(values.values())) > 1:
        default = "; ".join(f"{name}: {value}" for name, value in values.items())
    else:
        default = str(next(iter(values.values()), field.default))
    choices = "|".join(filter(None, field.metadata["choices"]))
    text = field.metadata["help"] + (f" [{default}]" if default else "")
    body = textwrap.fill(text, 96, initial_indent=" " * 6, subsequent_indent=" " * 6)
    return f"  --{field.name}{'=' if choices else ''}{choices}\n{body}"
