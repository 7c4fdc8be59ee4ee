"""These run when the distil group is installed, and then download the teacher."""

import numpy as np
import pytest

from laughline.detect.network import EMBEDDING_SIZE, HEADS, WINDOW_SHAPE, WINDOW_STEPS
from laughline.models.runtime import Session
from laughline_export.detector.corpus import find_sources, load_clips
from laughline_export.detector.quantisation import quantise

torch = pytest.importorskip("torch", reason="the distil group is not installed")
pytest.importorskip("transformers", reason="the distil group is not installed")


def test_a_tiny_distillation_is_seeded_and_exports_the_network_that_it_trained(shared):
    from laughline_export.detector.distil import average, distil, typical_windows
    from laughline_export.detector.distillation_set import prepare

    sources = find_sources(shared / "data/bursts")[:40] + find_sources(shared / "data/rooms")[:2]
    sources += [
        source for source in find_sources(shared / "data/laughs") if "librispeech" in source.path.parts
    ][:3]
    scenes = prepare(load_clips(sources), 0, taught=2, untaught=1, for_fine_tuning=True, block_scenes=16)
    assert scenes.labels[scenes.subjects == "laugh", :, 0].max() > 0.5
    assert not scenes.labels[scenes.subjects == "speech", :, 0].any()

    student, again, longer = (distil(scenes, np.random.default_rng(0), updates=n) for n in (2, 2, 3))
    assert student.to_onnx() == again.to_onnx() != longer.to_onnx()
    mel = np.random.default_rng(0).lognormal(size=WINDOW_SHAPE).astype(np.float32)
    outputs = Session(student.to_onnx()).run(mel)
    assert outputs.shape == (1, WINDOW_STEPS, len(HEADS) + EMBEDDING_SIZE)
    np.testing.assert_allclose(outputs, student(torch.from_numpy(mel)).detach(), atol=1e-3)

    tuned = distil(scenes, np.random.default_rng(1), updates=2, start=student)
    assert student.to_onnx() == again.to_onnx() != tuned.to_onnx()
    torch.testing.assert_close(2 * average(student, tuned).heads.bias, student.heads.bias + tuned.heads.bias)

    windows = typical_windows(scenes, np.random.default_rng(2))
    small = quantise(student.to_onnx(), windows)
    assert len(small) < len(student.to_onnx()) / 3
    exact, rounded = (Session(graph).run(windows[:1]) for graph in (student.to_onnx(), small))
    assert np.abs(rounded - exact).mean() < 0.05 * exact.std()
