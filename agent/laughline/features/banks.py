"""The mel, human-factor and Bark filter banks of Terriza et al. (2022)."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from laughline.features.settings import Bank
from laughline.features.spectra import BIN_HZ

# The paper's Table 1, as FFT bins. Its equations do not reproduce the HFCC and BFCC columns.
# fmt: off
_CENTRE_BINS: dict[Bank, tuple[int, ...]] = {
    "mfcc": (2, 5, 7, 10, 13, 17, 21, 25, 30, 35, 40, 46, 53,
             60, 68, 77, 87, 98, 110, 122, 137, 152, 169, 188, 209, 231),
    "hfcc": (1, 4, 6, 9, 12, 15, 19, 23, 27, 32, 37, 43, 49,
             57, 64, 73, 82, 92, 104, 116, 129, 144, 161, 177, 198, 220),
    "bfcc": (2, 5, 7, 10, 12, 15, 18, 21, 24, 28, 32, 37, 41,
             47, 53, 59, 67, 75, 85, 96, 109, 124, 141, 163, 190, 221),
}
# fmt: on


def mel(hz: ArrayLike) -> NDArray[np.float64]:
    """Convert Hz to mels, by Equation 3."""
    return 1125 * np.log1p(np.asarray(hz, np.float64) / 700)


def hz_from_mel(mels: ArrayLike) -> NDArray[np.float64]:
    return 700 * np.expm1(np.asarray(mels, np.float64) / 1125)


def erb_hz(centre_hz: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the ear's equivalent rectangular bandwidth, by Equation 4."""
    khz = centre_hz / 1000
    return 6.23 * khz**2 + 93.39 * khz + 28.52


def triangles(low_hz: ArrayLike, centre_hz: ArrayLike, high_hz: ArrayLike) -> NDArray[np.float64]:
    """Return (257, filters) weights: 1 at each centre, and 0 from `low_hz` down and `high_hz` up."""
    low, centre, high = (np.asarray(hz, np.float64) for hz in (low_hz, centre_hz, high_hz))
    rising = (BIN_HZ[:, None] - low) / (centre - low)
    falling = (high - BIN_HZ[:, None]) / (high - centre)
    weights: NDArray[np.float64] = np.maximum(0, np.minimum(rising, falling))
    return weights


@cache
def filter_bank(bank: Bank, filters: int = 26) -> NDArray[np.float64]:
    """Return (257, filters) weights. Another number of filters than 26 follows the table's spacing."""
    table_hz = BIN_HZ[[0, *_CENTRE_BINS[bank], -1]]
    positions = np.linspace(0, len(table_hz) - 1, filters + 2)
    points_hz = np.interp(positions, np.arange(len(table_hz)), table_hz)
    centre_hz = points_hz[1:-1]
    if bank == "hfcc":
        # A triangle passes as much power as a rectangle of half its base.
        return triangles(centre_hz - erb_hz(centre_hz), centre_hz, centre_hz + erb_hz(centre_hz))
    # At least a bin to each side, so that no filter falls between two bins.
    low_hz = np.minimum(points_hz[:-2], centre_hz - BIN_HZ[1])
    high_hz = np.maximum(points_hz[2:], centre_hz + BIN_HZ[1])
    return triangles(low_hz, centre_hz, high_hz)
