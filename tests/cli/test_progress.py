from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from laughline.cli import progress


@pytest.mark.parametrize(("step_s", "has_bar"), [(0.1, False), (30, True)])
def test_only_long_work_shows_a_bar(monkeypatch, capsys, step_s, has_bar):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=count(0, step_s).__next__))
    assert list(progress.each_file([Path("a.wav")], lambda _, show: show(0.4))) == [(Path("a.wav"), None)]
    assert ("a.wav (1/1):  40%" in capsys.readouterr().err) == has_bar
