import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft, signal, stats

from laughline.data.errors import InputError
from laughline.features.banks import filter_bank
from laughline.features.cepstra import cepstral_features
from laughline.features.moments import RunningMoments
from laughline.features.settings import BANKS, CepstralSettings, Framing
from tests.support.sounds import noise

SOUND = noise(1, -20) * np.abs(np.sin(np.linspace(0, 15, 16_000)), dtype=np.float32) + noise(1, -60, seed=1)


def moments_by_scipy(track):
    return [track.mean(axis=0), track.std(axis=0), stats.skew(track), stats.kurtosis(track)]


def batch_features(samples, settings):
    emphasised = signal.lfilter([1, -settings.framing.pre_emphasis], 1, samples)
    frames = np.lib.stride_tricks.sliding_window_view(emphasised, 400)[:: settings.framing.hop_samples]
    power = np.abs(fft.rfft(frames * signal.windows.hann(400), 512)) ** 2
    static = fft.dct(np.log10(power @ filter_bank(settings.bank)), type=2)[:, :13] / 2
    delta = np.gradient(static, axis=0)[1:-1]
    tracks = [static, delta, np.gradient(delta, axis=0)[1:-1]]
    return np.concatenate([moment for track in tracks for moment in moments_by_scipy(track)])


@given(st.lists(st.integers(0, len(SOUND)), max_size=40), st.sampled_from(BANKS), st.sampled_from([160, 240]))
def test_any_chunking_gives_the_batch_result(cuts, bank, hop):
    settings = CepstralSettings(bank, framing=Framing(hop_samples=hop))
    streamed = cepstral_features(np.split(SOUND, sorted(cuts)), settings)
    np.testing.assert_allclose(streamed, batch_features(SOUND, settings), atol=2e-3)


def test_names_follow_the_vector():
    settings = CepstralSettings()
    quiet, loud = (
        dict(zip(settings.names, cepstral_features([SOUND * gain], settings), strict=True))
        for gain in (1, 10)
    )
    assert len(quiet) == 156
    assert [name for name in quiet if abs(loud[name] - quiet[name]) > 0.01] == ["c0_mean"]
    assert loud["c0_mean"] - quiet["c0_mean"] == pytest.approx(2 * 26, abs=0.01)


@pytest.mark.parametrize("bank", BANKS)
@pytest.mark.parametrize(
    "samples", [np.zeros(8000), np.ones(8000), np.sign(SOUND)], ids=["zero", "dc", "clipped"]
)
def test_degenerate_sound_gives_finite_values(samples, bank):
    assert np.isfinite(cepstral_features([samples.astype(np.float32)], CepstralSettings(bank))).all()


def test_fewer_than_five_frames_are_refused():
    assert len(cepstral_features([SOUND[:1040]], CepstralSettings())) == 156
    with pytest.raises(InputError, match="too short"):
        cepstral_features([SOUND[:1039]], CepstralSettings())


def test_moments_keep_their_precision_far_from_zero():
    track = 1e7 + np.random.default_rng(0).gamma(2, size=(3000, 2))
    moments = RunningMoments(2)
    for block in np.array_split(track, 700):
        moments.add(block)
    np.testing.assert_allclose(moments.result(), moments_by_scipy(track), rtol=1e-6)
