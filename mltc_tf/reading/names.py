"""Column names that say what a column holds."""

import re

ID = ("id", "row_id", "doc_id", "text_id", "ticket_id", "comment_id", "uid", "uuid")
TEXT = (
    *("text", "texts", "comment_text", "comment", "tweet", "sentence", "content", "body"),
    *("message", "document", "description", "abstract", "review", "question", "data"),
    *("title", "subject", "summary"),
)
LABELS = (
    *("labels", "label", "tags", "tag", "categories", "category", "topics", "topic"),
    *("classes", "class", "genres", "intents", "emotions", "cats"),
)
INDEX = ("index", "unnamed:_0")  # left behind by pandas
BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
KNOWN = frozenset((*ID, *TEXT, *LABELS))


def key(name: str) -> str:
    """Names are compared without regard to case, spaces and hyphens."""
    return re.sub(r"[\s_-]+", "_", name.strip("\ufeff \t\xa0")).casefold()


def split_names(flag: str) -> list[str]:
    return [name.strip() for name in flag.split(",") if name.strip()]
