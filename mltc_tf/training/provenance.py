"""Where a figure came from: the command, the code and the machine."""

import os
import platform
import re
import resource
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

_CHECKOUT = Path(__file__).parents[2]


def provenance() -> dict[str, Any]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return {
        "command": shlex.join(["python", *sys.orig_argv[1:]]),
        "commit": _commit(),
        "versions": {name: version(name) for name in ("mltc-tf", "tensorflow", "keras")},
        "hardware": {"processor": _processor(), "cores": cores},
    }


def gpu_names() -> list[str]:
    from mltc_tf.runtime import tf

    gpus = tf.config.list_physical_devices("GPU")
    return [tf.config.experimental.get_device_details(gpu).get("device_name") for gpu in gpus]


def peak_memory_gb() -> float:
    return memory_gb(resource.getrusage(resource.RUSAGE_SELF))


def memory_gb(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def _commit() -> str | None:
    if not ((_CHECKOUT / ".git").exists() and shutil.which("git")):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12"]
    return subprocess.run(command, cwd=_CHECKOUT, capture_output=True, text=True).stdout.strip()


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    return (name[1] if name else platform.machine()) + (", AVX-512" if "avx512f" in text else "")
