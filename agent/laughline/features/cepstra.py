"""From spectra to the paper's 156 values."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from laughline.audio import Samples
from laughline.data.errors import InputError
from laughline.features.banks import filter_bank
from laughline.features.moments import RunningMoments
from laughline.features.settings import TRACKS, CepstralSettings
from laughline.features.spectra import Framer, Spectra, band_energies

Cepstra = NDArray[np.float64]
Features = NDArray[np.float64]

# Keeps the logarithm of digital silence finite; under the rounding noise of 16-bit audio in every filter.
_ENERGY_FLOOR = 1e-12
_FOLD_FRAMES, _FOLD_BLOCKS = 1000, 50  # to fold a short block into the moments costs as much as a long one


class TooShortError(InputError):
    pass


@cache
def dct(filters: int, coefficients: int) -> NDArray[np.float64]:
    """Return the (filters, coefficients) matrix of the unscaled DCT-II."""
    angles = np.pi * np.outer(np.arange(filters) + 0.5, np.arange(coefficients)) / filters
    return np.asarray(np.cos(angles), np.float64)


def cepstra(spectra: Spectra, settings: CepstralSettings) -> Cepstra:
    """Return the (frames, coefficients) DCT-II of the log10 filter energies: Equation 6."""
    energies = band_energies(spectra, filter_bank(settings.bank, settings.filters))
    track: Cepstra = np.log10(energies + _ENERGY_FLOOR) @ dct(settings.filters, settings.coefficients)
    return track


def deltas(track: Cepstra) -> Cepstra:
    """Return half the change between each frame's neighbours, two frames shorter: Equations 7 and 8."""
    return (track[2:] - track[:-2]) / 2


class CepstralMoments:
    """Folds blocks of spectra into the moments of c, Δ and ΔΔ. Any blocking gives the same result."""

    def __init__(self, settings: CepstralSettings) -> None:
        self._settings = settings
        self._moments = [RunningMoments(settings.coefficients) for _ in TRACKS]
        self._tails = [np.empty((0, settings.coefficients)) for _ in TRACKS]
        self._waiting: list[Cepstra] = []

    def add(self, spectra: Spectra) -> None:
        self._waiting.append(cepstra(spectra, self._settings))
        if sum(map(len, self._waiting)) >= _FOLD_FRAMES or len(self._waiting) >= _FOLD_BLOCKS:
            self._fold()

    def result(self) -> Features:
        """Return the values in the order of `settings.names`."""
        self._fold()
        if not self._moments[-1].count:
            raise TooShortError("too short for cepstral features, which need five frames (65 ms)")
        return np.concatenate([moments.result().ravel() for moments in self._moments])

    def _fold(self) -> None:
        if not self._waiting:
            return
        block, self._waiting = np.concatenate(self._waiting), []
        for order, moments in enumerate(self._moments):
            moments.add(block)
            joined = np.concatenate([self._tails[order], block])
            self._tails[order] = joined[-2:].copy()
            block = deltas(joined)


def cepstral_features(chunks: Iterable[Samples], settings: CepstralSettings) -> Features:
    """Return the feature vector of one recording, given as chunks of any size."""
    framer, moments = Framer(settings.framing), CepstralMoments(settings)
    for chunk in chunks:
        moments.add(framer.push(chunk))
    return moments.result()
