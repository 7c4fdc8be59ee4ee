"""The names of what a vowel model can read. It imports no signal code."""

SWING_BANDS_HZ = ((1, 3), (3, 5), (5, 8), (8, 12), (12, 25))
CHANGE_MS = (10, 50, 100, 300)
COEFFICIENTS = 13

# Phonation time is left out, because a guided take ends when the device says so. `gne` is the first name
# of `envelope_correlation`, which cards have kept.
_MEASURE_INPUTS = [
    "log_f0_hz",
    "log_f0_sd_semitones",
    "log_jitter_local_percent",
    "log_shimmer_local_percent",
    "hnr_db",
    "cpps_db",
    "tremor_rate_hz",
    "log_tremor_depth_percent",
    "log_amplitude_tremor_percent",
    "log_jitter_absolute_us",
    "log_jitter_rap_percent",
    "log_jitter_ppq5_percent",
    "log_shimmer_db",
    "log_shimmer_apq3_percent",
    "log_shimmer_apq5_percent",
    "log_shimmer_apq11_percent",
    "hnr05_db",
    "hnr15_db",
    "hnr25_db",
    "hnr35_db",
    "hnr38_db",
    "gne",
    "rpde",
    "dfa",
    "ppe",
]
_MOVEMENTS = [
    *(f"swing_{low}_to_{high}_hz" for low, high in SWING_BANDS_HZ),
    *(f"change_in_{ms}_ms" for ms in CHANGE_MS),
]
MOVEMENT_NAMES = [f"log_{contour}_{name}" for contour in ("pitch", "level") for name in _MOVEMENTS]
SHAPE_NAMES = [
    f"{track}{index}_{moment}"
    for track in ("c", "d", "dd")
    for moment in ("log_sd", "skewness", "log_kurtosis")
    for index in range(COEFFICIENTS)
]
# What a new model reads. A study stores these values without their names, so a new name goes at the end.
INPUT_NAMES = [*_MEASURE_INPUTS, *MOVEMENT_NAMES, *SHAPE_NAMES]
