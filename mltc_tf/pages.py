"""Self-contained HTML pages. Whatever a template is given is escaped."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mltc_tf.files.atomic import staged

_TEMPLATES = Environment(
    loader=PackageLoader("mltc_tf"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(**values)


def write_page(path: Path, page: str) -> None:
    with staged(path) as draft:
        draft.write_text(page, "utf-8", errors="replace")
