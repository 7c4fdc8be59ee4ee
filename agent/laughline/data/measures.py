"""The catalogue of measures: their names, labels and UCUM units. It imports no signal code."""

from msgspec import Struct


class Measure(Struct, frozen=True):
    name: str
    label: str
    unit: str  # a UCUM code
    edges: tuple[float, ...] = ()  # between the bins of a day's histogram; part of the stored format

    @property
    def sign(self) -> str:
        """The unit as people write it."""
        return {"1": "", "/h": "an hour", "{semitone}": "semitones", "us": "µs"}.get(self.unit, self.unit)


TENTHS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
LAUGH_MEASURES = (
    Measure("duration_s", "Laugh length", "s", (0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 9)),
    Measure("bursts", "Bursts per laugh", "1", (2, 3, 4, 6, 8, 11, 15, 20, 30)),
    Measure("burst_rate_hz", "Burst rate", "Hz", (3, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8)),
    Measure("level_db", "Level above the floor", "dB", (10, 15, 20, 25, 30, 35, 40, 45, 50)),
    Measure("voiced_share", "Voiced share", "1", TENTHS),
    Measure("pitch_hz", "Laugh pitch", "Hz", (120, 150, 190, 240, 300, 380, 480, 600, 750)),
)
# The level says how far away the person sat, so it raises no flag.
WATCHED_LAUGH_MEASURES = tuple(measure for measure in LAUGH_MEASURES if measure.name != "level_db")

HNR_BANDS_HZ = {"hnr05_db": 500, "hnr15_db": 1500, "hnr25_db": 2500, "hnr35_db": 3500, "hnr38_db": 3800}

# What a clinician reads first.
CLINICAL_MEASURES = (
    Measure("phonation_s", "Phonation time", "s"),
    Measure("f0_hz", "Pitch", "Hz"),
    Measure("f0_sd_semitones", "Pitch spread (SD)", "{semitone}"),
    Measure("jitter_local_percent", "Jitter, local", "%"),
    Measure("shimmer_local_percent", "Shimmer, local", "%"),
    Measure("hnr_db", "Harmonics-to-noise ratio", "dB"),
    Measure("cpps_db", "Cepstral peak prominence, smoothed", "dB"),
    Measure("tremor_rate_hz", "Tremor rate", "Hz"),
    Measure("tremor_depth_percent", "Tremor depth, pitch", "%"),
    Measure("amplitude_tremor_percent", "Tremor depth, amplitude", "%"),
)
# Everything that may be stored.
PLAIN_MEASURES = (
    *CLINICAL_MEASURES,
    Measure("jitter_absolute_us", "Jitter, absolute", "us"),
    Measure("jitter_rap_percent", "Jitter, RAP", "%"),
    Measure("jitter_ppq5_percent", "Jitter, PPQ5", "%"),
    Measure("shimmer_db", "Shimmer", "dB"),
    Measure("shimmer_apq3_percent", "Shimmer, APQ3", "%"),
    Measure("shimmer_apq5_percent", "Shimmer, APQ5", "%"),
    Measure("shimmer_apq11_percent", "Shimmer, APQ11", "%"),
    *(Measure(name, f"Harmonics-to-noise ratio, 0 to {hz} Hz", "dB") for name, hz in HNR_BANDS_HZ.items()),
    Measure("envelope_correlation", "Correlation of the excitation's envelopes", "1"),
    Measure("rpde", "Recurrence period density entropy", "1"),
    Measure("dfa", "Detrended fluctuation exponent, normalised", "1"),
    Measure("ppe", "Pitch period entropy", "1"),
    Measure("snr_db", "Level above the room", "dB"),
)
# Release 0.1.0 stored the envelopes' correlation as `gne`, which is another measure.
RETIRED_MEASURES = (Measure("gne", "Correlation of the excitation's envelopes (release 0.1.0)", "1"),)
MEASURES_BY_NAME = {measure.name: measure for measure in PLAIN_MEASURES}

# These can identify a voice, and are never stored.
CEPSTRAL_NAMES = tuple(f"{track}{index}" for track in ("mfcc", "delta") for index in range(13))
MEASURE_NAMES = (*MEASURES_BY_NAME, *CEPSTRAL_NAMES)

# The 44 of Karabayir et al. (2020), in the order of their table's columns.
PAPER_NAMES = (
    *("jitter_local_percent", "jitter_absolute_us", "jitter_rap_percent", "jitter_ppq5_percent"),
    *("shimmer_local_percent", "shimmer_db"),
    *("shimmer_apq3_percent", "shimmer_apq5_percent", "shimmer_apq11_percent"),
    *HNR_BANDS_HZ,
    *("rpde", "dfa", "ppe", "envelope_correlation"),
    *CEPSTRAL_NAMES,
)
