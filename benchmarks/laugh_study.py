"""The three proofs of the laugh study.

python -m benchmarks.laugh_study
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.tables import auc_text, finish, print_table
from laughline.features.settings import CepstralSettings
from laughline_export.papers.laugh.experiments import StudyProtocol
from laughline_export.papers.laugh.gaussian import gaussian_protocol
from laughline_export.papers.laugh.study import main_result
from laughline_export.parallel import workers
from tests.support.cohorts import laugh_cohort, read_laughs, real_laughs, vowel_manifest
from tests.support.environment import shared_folder


def study(manifest):
    return main_result(read_laughs(manifest), CepstralSettings(), StudyProtocol(permutations=19))


def confounds(results):
    return [name for name, each in results["confounds"].items() if each["flagged"]]


def row(name, results):
    p_value = f"{results['permutation']['p_value']:.2f}"
    return name, auc_text(results["per_person"]), p_value, ", ".join(confounds(results))


def gaussian(manifest):
    """The paper's own test, which finds an effect whatever the labels."""
    cohort = read_laughs(manifest)
    features = cohort.versions[:, 0]
    found = gaussian_protocol(
        {"mfcc": features}, features[:, :1], cohort.labels, cohort.subjects, StudyProtocol()
    )
    return [
        ("the vowels, by the Gaussian protocol", f"{found['forest']['auc']:.2f}", "", ""),
        ("the same, with the labels shuffled", f"{found['shuffled']['auc']:.2f}", "", ""),
    ]


def main():
    sources = real_laughs(shared_folder())
    with TemporaryDirectory() as scratch, workers(1):
        os.environ["XDG_CACHE_HOME"], folder = scratch, Path(scratch)
        vowels = vowel_manifest(shared_folder(), folder / "vowels.csv")
        real = study(vowels)
        planted = study(laugh_cohort(folder / "planted", sources, planted=True))
        random = study(laugh_cohort(folder / "random", sources, planted=False))
        print_table(
            ["cohort", "AUC per person", "permutation p", "confounds"],
            [
                row("40 real laughs, half made breathy and shaky", planted),
                row("the same, unaltered, with random labels", random),
                row("patients' and controls' vowels, given as laughs", real),
                *gaussian(vowels),
            ],
        )
    passed = [each["permutation"]["passed"] for each in (real, planted, random)]
    finish(passed == [True, True, False] and "age" in confounds(real))


if __name__ == "__main__":
    main()
