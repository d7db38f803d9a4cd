"""This process's place in `TF_CONFIG`. Reading it needs no TensorFlow."""

import json
import os

from mltc_tf.errors import InputError

_EXAMPLE = '{"cluster": {"worker": ["a:2222", "b:2222"]}, "task": {"type": "worker", "index": 0}}'


def this_worker() -> int | None:
    """0 for the chief, or None where there are no other workers."""
    try:
        config = json.loads(os.environ.get("TF_CONFIG") or "{}")
        cluster = config.get("cluster", {})
        tasks = [(job, n) for job in ("chief", "worker") for n in range(len(cluster.get(job, [])))]
        if len(tasks) < 2:
            return None
        return tasks.index((config["task"]["type"], int(config["task"]["index"])))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"TF_CONFIG does not name this process as a chief or a worker. Write it as {_EXAMPLE}."
        ) from None
