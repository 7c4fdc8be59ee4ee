"""The manual, as the app's help."""

import re
from pathlib import Path

from flask import Blueprint, abort, render_template
from flask.typing import ResponseReturnValue
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.anchors import anchors_plugin

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").use(anchors_plugin, max_level=4)
_PICTURE = re.compile(r"!\[.*?\]\(.*?\)|<img .*?>")  # they show the pages that the reader already has
_LINK_TO_SOURCE = re.compile(r"\[([^\]]*)\]\(\.\./.*?\)")

pages = Blueprint("manual", __name__)


@pages.get("/help/<name>")
def show(name: str) -> ResponseReturnValue:
    """Show a page by its file's name, which is how the pages link to each other."""
    path = next((path for path in _folder().glob("*.md") if path.name == name), None) or abort(404)
    title, _, text = path.read_text(encoding="utf-8").partition("\n")
    text = _LINK_TO_SOURCE.sub(r"\1", _PICTURE.sub("", text))
    return render_template("help.html", title=title.removeprefix("# "), text=Markup(_MARKDOWN.render(text)))


def _folder() -> Path:
    """Return the clone's docs folder, or the wheel's copy of it."""
    package = Path(__file__).parents[1]
    return package / "docs" if (package / "docs").is_dir() else package.parents[1] / "docs"
