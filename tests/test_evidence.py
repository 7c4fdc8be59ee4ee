from importlib import import_module

import pytest

from benchmarks import evidence

PAGE = """# Evidence

Some method. `python -m benchmarks.a` gives:

| old |
|---|
| 1 |

| older |
|---|

Prose stays. `python -m benchmarks.a --only b` gives:

| other |
|---|
"""


def test_only_the_commands_own_tables_are_replaced():
    filled = evidence.with_tables(PAGE, "benchmarks.a", "| new |\n|---|\n| \\1 |\n\n")
    assert filled == PAGE.replace("| old |\n|---|\n| 1 |\n\n| older |\n|---|\n", "| new |\n|---|\n| \\1 |\n")
    assert evidence.with_tables(PAGE, "benchmarks.a --only b", "| other |\n|---|\n") == PAGE


def test_output_that_the_next_run_could_not_replace_is_refused():
    with pytest.raises(ValueError, match="no table: hello"):
        evidence.with_tables(PAGE, "benchmarks.a", "| new |\nhello\n")


def test_every_table_of_the_page_comes_from_a_benchmark_that_exists():
    page = evidence.PAGE.read_text()
    for command in evidence.commands(page):
        assert f"`python -m {command}` gives:\n\n|" in page
        import_module(command.split()[0])
        page = evidence.with_tables(page, command, "")
    assert "|---" not in page
