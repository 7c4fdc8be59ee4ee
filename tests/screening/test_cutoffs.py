from laughline.reports.evidence import figures, meaning_of_a_positive
from tests.support.cutoffs import SHIPPED, store_evidence, stored_cutoffs, with_cutoffs
from tests.support.in_process import run


def test_a_cut_off_replaces_only_that_of_its_own_language_and_task(tmp_path):
    evidence = with_cutoffs(tmp_path / "m", ("en", 0.7), ("es", 0.6), ("en", 0.8)).evidence.essentials()
    assert [evidence.cutoff("reading", code, "ramarro") for code in ("it", "en", "es", "de")] == [
        0.5,
        0.8,
        0.6,
        None,
    ]
    assert (evidence.id, evidence.cutoff("talk", "en")) == (SHIPPED.id, None)


def test_each_cut_off_is_described_by_its_own_people(tmp_path):
    evidence = with_cutoffs(tmp_path / "m", ("en", 0.8)).evidence.essentials()
    english, italian = (evidence.within("reading", code, "ramarro") for code in ("en", "it"))
    assert figures(english).endswith("in 33 people; specificity 95%, in the 21 who set the cut-off.")
    assert figures(italian) == figures(SHIPPED.evidence)
    assert (
        "0.80 or more is a positive for reading the text “ramarro” in the language “en”. The card gives no"
        in (meaning_of_a_positive(evidence, 0.01))
    )


def test_stored_cut_offs_follow_the_installed_model_and_not_one_that_is_only_named(tmp_path):
    state, english = tmp_path / "state", with_cutoffs(tmp_path / "m", ("en", 0.8))
    store_evidence(state, with_cutoffs(tmp_path / "named", ("it", 0.9)))
    assert stored_cutoffs(state) == [0.5, None]
    run("models", "install", english.directory, "--state-dir", state)
    assert stored_cutoffs(state) == [0.5, 0.8]
    run("models", "remove", "speech", "--state-dir", state)
    assert stored_cutoffs(state) == [0.5, None]
