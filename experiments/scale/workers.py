"""Several worker processes on this machine, joined on the loopback address."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path


@contextmanager
def workers(
    arguments: Sequence[str], folders: Sequence[Path]
) -> Iterator[list[subprocess.Popen[str]]]:
    """Runs Python in each folder, with a cache of its own, as on machines that share no disk."""
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in folders]
        cluster = {"worker": [f"127.0.0.1:{free.getsockname()[1]}" for free in listeners]}
    with ExitStack() as stack:
        processes = []
        for index, folder in enumerate(folders):
            folder.mkdir(parents=True, exist_ok=True)
            config = {"cluster": cluster, "task": {"type": "worker", "index": index}}
            own = {"TF_CONFIG": json.dumps(config), "MLTC_CACHE_DIR": str(folder / "cache")}
            process = subprocess.Popen(
                [sys.executable, *arguments],
                cwd=folder,
                env=os.environ | own | {"no_grpc_proxy": "127.0.0.1"},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
            )
            processes.append(stack.enter_context(process))
            stack.callback(process.kill)
        yield processes
