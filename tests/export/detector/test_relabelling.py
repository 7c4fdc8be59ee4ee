from pathlib import Path

import numpy as np

from laughline import LaughDetector
from laughline_export.detector.corpus import CorpusClip, Source
from laughline_export.detector.relabelling import relabel_bursts, sort_bursts
from tests.support.rig import SAMPLE
from tests.support.sounds import noise

# The label, whether the teacher hears a laugh, the number of scenes, and whether it ends up as a laugh.
CASES = [
    ("amusement", True, 200, True), ("amusement", False, 10, False), ("laugh", False, 10, True),
    ("relief", False, 200, False), ("relief", True, 10, True), ("sadness", True, 10, False),
    ("elation", True, 10, True), ("elation", False, 10, False),
]  # fmt: skip


def test_a_burst_is_a_laugh_if_the_teacher_hears_one_but_a_laugh_or_a_sob_keeps_its_label():
    labels, heard, counts, expected = zip(*CASES, strict=True)
    labels, heard, expected = (np.repeat(column, counts) for column in (labels, heard, expected))
    sources = [Source(Path(), label, f"person {index % 40}", "") for index, label in enumerate(labels)]
    subjects = np.array([source.role for source in sources])
    sounding = np.tile(np.float32([0, 1, 1, 0]), (len(sources), 1))
    embeddings = np.random.default_rng(0).normal(3 * heard[:, None, None], 1, (*sounding.shape, 32))
    laughter = sounding * (subjects == "laugh")[:, None]

    relabel_bursts(laughter, sounding, embeddings.astype(np.float16), subjects, sources)
    assert np.array_equal(laughter > 0.5, (sounding > 0) & expected[:, None])


def test_the_encoder_learns_only_from_bursts_whose_labels_the_small_network_bears_out():
    def roles(sound):
        labels = ("amusement", "elation", "relief", "sadness", "laugh")
        clips = [CorpusClip(Source(Path(), label, label, ""), sound.astype(np.float16)) for label in labels]
        return {clip.source.group: clip.source.role for clip in sort_bursts(clips, LaughDetector().segmenter)}

    certain = {"sadness": "distress", "laugh": "laugh"}
    assert roles(SAMPLE[56_000:100_000]) == {"amusement": "laugh", "elation": "laugh", **certain}
    assert roles(noise(2, -30)) == {"relief": "exclamation", **certain}
