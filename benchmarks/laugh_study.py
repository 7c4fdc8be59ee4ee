"""The three proofs of the laugh study. The exit status is 1 if one fails.

python -m benchmarks.laugh_study
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from laughline.features.settings import CepstralSettings
from laughline_export.papers.laugh.experiments import StudyProtocol
from laughline_export.papers.laugh.gaussian import gaussian_protocol
from laughline_export.papers.laugh.study import main_result
from laughline_export.parallel import workers
from tests.support.cohorts import laugh_cohort, read_laughs, real_laughs, vowel_manifest
from tests.support.environment import shared_folder


def prove(name, manifest):
    results = main_result(read_laughs(manifest), CepstralSettings(), StudyProtocol(permutations=19))
    low, high = results["per_person"]["auc_interval"]
    flagged = {key: round(each["auc"], 2) for key, each in results["confounds"].items() if each["flagged"]}
    print(
        f"{name:22} AUC per person {results['per_person']['auc']:.2f} ({low:.2f} to {high:.2f}), "
        f"p = {results['permutation']['p_value']:.3f}, flagged {flagged}"
    )
    return results["permutation"]["passed"], flagged


def gaussian(manifest):
    """The paper's own test, which finds an effect whatever the labels."""
    cohort = read_laughs(manifest)
    features = cohort.versions[:, 0]
    found = gaussian_protocol(
        {"mfcc": features}, features[:, :1], cohort.labels, cohort.subjects, StudyProtocol()
    )
    print(f"Gaussian protocol      AUC {found['forest']['auc']:.2f}, shuffled {found['shuffled']['auc']:.2f}")


def main():
    sources = real_laughs(shared_folder())
    with TemporaryDirectory() as scratch, workers(1):
        os.environ["XDG_CACHE_HOME"], folder = scratch, Path(scratch)
        vowels = vowel_manifest(shared_folder(), folder / "vowels.csv")
        real, flagged = prove("real patients' vowels", vowels)
        gaussian(vowels)
        planted, _ = prove("planted effect", laugh_cohort(folder / "planted", sources, planted=True))
        random, _ = prove("random labels", laugh_cohort(folder / "random", sources, planted=False))
    return int(not (real and "age" in flagged and planted and not random))


if __name__ == "__main__":
    sys.exit(main())
