"""Follows the manual's links."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

from tests.support.environment import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
MARKDOWN = MarkdownIt("commonmark").enable("table").use(anchors_plugin, max_level=6)


@cache
def rendered(page):
    return MARKDOWN.render(page.read_text(encoding="utf-8"))


def broken_links(page):
    broken = []
    for link in re.findall(r'<(?:a|img) [^>]*?(?:href|src)="([^"]*)"', rendered(page)):
        url = urlsplit(unquote(link))
        if url.scheme:
            continue
        target = page.parent / url.path if url.path else page
        if not target.exists() or (url.fragment and f' id="{url.fragment}"' not in rendered(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_relative_link_leads_to_a_file_and_its_heading(page):
    assert broken_links(page) == []


def test_a_missing_file_picture_or_heading_is_found(tmp_path):
    (page := tmp_path / "page.md").write_text(
        "## `scan` it\n\n[a](#scan-it) [b](page.md#scan-it) [c](https://example.org/#x) `[d](code.md)`\n"
        '[e](#gone) [f](page.md#gone) [g](gone.md) ![h](gone.png) <img width="9" src="gone.svg">'
    )
    assert broken_links(page) == ["#gone", "page.md#gone", "gone.md", "gone.png", "gone.svg"]
