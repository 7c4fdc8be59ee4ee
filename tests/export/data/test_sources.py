import numpy as np
import openpyxl
import pytest

from laughline.data.errors import InputError
from laughline_export.data.runs import COLUMNS, measured_runs
from laughline_export.data.sources import read_source
from tests.export.cohorts import table_rows, vowel_rows, write_manifest
from tests.support.cohorts import write_table
from tests.support.sounds import noise, write_audio


def test_the_papers_table_gives_its_265_predictors(shared):
    runs = read_source(shared / "data/tables/ReplicatedAcousticFeatures-ParkinsonDatabase.csv")
    names, predictors = runs.predictors()
    assert predictors.shape == (80, 265) == (len(runs.labels), len(set(names)))
    column = dict(zip(names, predictors.T, strict=True))
    assert column["GNE (run 3 − run 1)"] == pytest.approx(column["GNE (run 3)"] - column["GNE (run 1)"])
    assert [1 - runs.female[runs.labels == label].mean() for label in (0, 1)] == pytest.approx(
        [0.55, 0.65], abs=1e-9
    )


def test_the_published_corpus_is_read_as_it_is_laid_out(shared):
    recordings = read_source(shared / "data/vowels").recordings
    assert np.bincount([each.label for each in recordings]).tolist() == [41, 40]
    assert all((each.path.parent.name == "PD_AH") == each.label and each.age for each in recordings)


def test_a_table_as_people_save_it_reads_the_same(tmp_path):
    header, *rows = table_rows()
    clean = read_source(write_table(tmp_path / "clean.csv", [header, *rows]))
    untidy = [["Voice study"], [], [name.lower() for name in header], *reversed(rows)]
    (tmp_path / "euro.csv").write_text("\n".join(";".join(map(str, row)).replace(".", ",") for row in untidy))
    book = openpyxl.Workbook()
    for row in untidy:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    for name in ("euro.csv", "book.xlsx"):
        found = read_source(tmp_path / name)
        assert np.array_equal(found.predictors()[1], clean.predictors()[1])
        assert np.array_equal(found.labels, clean.labels)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        (1, 2, "rows 2, 3 and 4: P00 needs one row for each `Recording`"),
        (2, 1, "a person has one label"),
        (3, 1, "two values of `Gender`"),
        (4, "n/a", "row 2: `Jitter_rel` must be a number"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, column, value, message):
    rows = table_rows()
    rows[1][column] = value
    with pytest.raises(InputError, match=message):
        read_source(write_table(tmp_path / "table.csv", rows))


def test_another_table_or_folder_is_refused_with_what_is_needed(tmp_path):
    with pytest.raises(InputError, match=r"`Delta12`.*A manifest"):
        read_source(write_table(tmp_path / "table.csv", [row[:-1] for row in table_rows()]))
    with pytest.raises(InputError, match="give a manifest"):
        read_source(tmp_path)


def test_recordings_become_runs_and_an_unusable_one_is_reported(tmp_path):
    rows = [
        *vowel_rows(tmp_path, takes=2),
        [write_audio(tmp_path / "n.wav", noise(2, -20)).name, "P0", "control"],
    ]
    runs = measured_runs(read_source(write_manifest(tmp_path, rows)))
    assert runs.values.shape == (10, 2, 44)
    assert runs.notes == ("Left out 1 take that a device would refuse (noise): row 22.",)
    assert runs.values[:, :, COLUMNS.index("Shim_loc")].min() > 1.5
