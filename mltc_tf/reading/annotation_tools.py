"""Flattens the records that Label Studio and Prodigy export. Doccano's are flat already."""

from typing import Any

IGNORED = "_ignored"  # marks a record that its annotator set aside
SAME_TEXT = "_input_hash"  # Prodigy may write one record for each label of a text


def plain_record(record: dict[str, Any]) -> dict[str, Any]:
    if isinstance(record.get("data"), dict) and "annotations" in record:
        return _from_label_studio(record)
    if record.get("answer") in ("accept", "reject", "ignore") and {"accept", "label"} & set(record):
        return _from_prodigy(record)
    return record


def _from_label_studio(task: dict[str, Any]) -> dict[str, Any]:
    """The annotation marked as ground truth counts, or else the last one."""
    done = [note for note in task["annotations"] or [] if not note.get("was_cancelled")]
    done = [note for note in done if note.get("ground_truth")] or done
    results = done[-1].get("result", []) if done else []
    labels = [
        label
        for result in results
        for value in [result.get("value", {})]
        for label in [*value.get("choices", []), *map("/".join, value.get("taxonomy", []))]
    ]
    return {"id": task.get("id"), **task["data"], "labels": labels, IGNORED: not done}


def _from_prodigy(task: dict[str, Any]) -> dict[str, Any]:
    accepted = task["answer"] == "accept"
    if "accept" in task:  # several options at once; "reject" disowns the selection
        labels, ignored = task["accept"], not accepted
    else:
        labels, ignored = [task["label"]] * accepted, task["answer"] == "ignore"
    kept = {name: task[name] for name in ("id", "text") if name in task}
    return kept | {
        "labels": labels,
        IGNORED: ignored,
        SAME_TEXT: task.get(SAME_TEXT, task.get("text")),
    }
