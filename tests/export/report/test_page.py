import json
import re

import numpy as np

from laughline_export.report.figures import bar_chart
from laughline_export.report.page import Cell, Report, ReportTable, Section, publish


def test_text_stays_text_and_the_page_needs_nothing_else(tmp_path):
    text = r"<script>alert(1)</script> $\bad{$"
    blocks = [
        text,
        ReportTable(text, [text, "b"], [[text, Cell(text, text)]]),
        bar_chart(text, {text: 1}, x_label=text),
    ]
    results = {"values": np.array([0.5, np.nan]), "count": np.int64(3)}
    publish(tmp_path, Report(text, text, [Section(text, blocks)], [text]), results, as_json=False)
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert set(re.findall(r'(?:src|href)="(#|data:|[^"]*)', page)) == {"#", "data:"}
    saved = json.loads((tmp_path / "results.json").read_text())
    assert (saved["format"], saved["values"], saved["count"]) == (1, [0.5, None], 3)
