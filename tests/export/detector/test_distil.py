"""The two networks' training. It needs the distil group, and downloads Whisper: run it with `-m slow`."""

from importlib.util import find_spec

import numpy as np
import pytest

from laughline.detect.encoder import ENCODER_FILE, ENCODER_SHAPE, ENCODER_STEPS, encode, voice_features
from laughline.detect.network import EMBEDDING_SIZE, HEADS, WINDOW_SHAPE, WINDOW_STEPS
from laughline.models.registry import SHIPPED
from laughline.models.runtime import Session
from laughline_export.detector.corpus import find_sources, load_clips
from laughline_export.detector.quantisation import quantise, quantise_encoder
from tests.support.environment import missing
from tests.support.rig import SAMPLE

pytestmark = pytest.mark.slow


@pytest.fixture
def clips(shared):
    if not (find_spec("torch") and find_spec("transformers")):
        missing("the distil group is not installed")
    speech = [source for source in find_sources(shared / "data/laughs") if "librispeech" in source.path.parts]
    bursts, rooms = find_sources(shared / "data/bursts"), find_sources(shared / "data/rooms")
    return load_clips(bursts[:40] + rooms[:2] + speech[:3])


def test_a_tiny_distillation_is_seeded_and_exports_the_network_that_it_trained(clips):
    import torch

    from laughline_export.detector.distil import average, distil, typical_windows
    from laughline_export.detector.distillation_set import prepare

    scenes = prepare(clips, 0, taught=2, untaught=1, for_fine_tuning=True, block_scenes=16)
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


def test_a_tiny_fine_tuning_exports_the_encoder_that_it_trained_and_ignores_the_gain(clips):
    import torch

    from laughline_export.detector.encoder import WhisperEncoder
    from laughline_export.detector.encoder_training import fine_tune

    encoder, pretrained = fine_tune(clips, np.random.default_rng(0), updates=3), WhisperEncoder()
    assert torch.equal(encoder.frozen[-1].fc1.weight, pretrained.frozen[-1].fc1.weight)
    assert not torch.equal(encoder.tuned[0].fc1.weight, pretrained.tuned[0].fc1.weight)

    graph, laugh = encoder.to_onnx(), SAMPLE[56_000:][: ENCODER_SHAPE[1]]
    logits = encode(Session(graph), laugh)
    assert logits.shape == (ENCODER_STEPS, len(HEADS))
    np.testing.assert_allclose(logits, encoder(torch.from_numpy(laugh[None]))[1][0].detach(), atol=1e-3)
    np.testing.assert_allclose(encode(Session(graph), laugh / 100), logits, atol=1e-2)
    quantised = Session(quantise_encoder(graph))
    assert np.abs(encode(quantised, laugh) - logits).mean() < 0.2 * logits.std()
    shipped = Session(SHIPPED / "detector" / ENCODER_FILE)
    np.testing.assert_allclose(voice_features(quantised, laugh), voice_features(shipped, laugh), atol=0.01)
