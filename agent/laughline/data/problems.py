"""Why a take gets no score, and what the person can do about it. It imports no signal code."""

from typing import Literal

Problem = Literal[
    "silence", "speech", "laughter", "clipping", "noise", "too_short", "background", "gap", "sped_up"
]

# For each problem, and for each reason that a take with none gets no score.
ADVICE = {
    "silence": "Only silence was heard. Check the microphone, move closer, and say “aah”.",
    "speech": "That sounded like speech. Hold one steady “aah”, with no words.",
    "laughter": "That sounded like laughter. Take a breath, then hold one steady “aah”.",
    "clipping": "The sound was too loud and clipped. Move back, or turn the microphone's gain down.",
    "noise": "There was too much noise to hear a voice clearly. Make the room quiet, or move closer.",
    "too_short": "The vowel was too short. Take a deep breath and hold “aah” for about five seconds.",
    "background": "Talk or music was heard under the vowel. Turn any radio off, and ask others to be quiet.",
    "gap": "The recording skips or clicks, which reads as a rough voice. Try again, or use another recorder.",
    "sped_up": (
        "The sound was too high for a usual “aah”. Use your usual voice. "
        "If you did, the file may state a wrong sample rate; export it again."
    ),
    "unfamiliar": (
        "The sound is unlike the voices that the model learnt from. "
        "Say “aah” in your usual voice, close to the microphone."
    ),
    "too_quiet": "The voice was too quiet for its room to be scored. Move closer, or make the room quieter.",
    "unvalidated": (
        "No vowel model has held on people recorded elsewhere. "
        "A site can train its own with `laughline train vowel`, or test one with `laughline validate`."
    ),
}

RoomFault = Literal["echo", "clatter"]
# Why a take with no problem lacks some measures.
WITHHELD_ADVICE = {
    "echo": "The room's echo makes a voice seem rougher, so some measures were withheld. Record closer.",
    "clatter": "Rumble, clatter or beeping was heard, so some measures were withheld. Wait for quiet.",
}

# The same for a clinician, who reads of it later.
MODEL_REASONS = {
    "no_model": "no model is installed",
    "refused_model": "the installed model was refused; `laughline models list` says why",
    "unvalidated": "the model has not held on people recorded elsewhere, or it failed this site's own test",
}
VOWEL_REASONS = {
    "unfamiliar": "the voice was unlike those that the model was trained on",
    "too_quiet": "the voice was too quiet for its room, which would have made it score as healthier",
}

LaughSetting = Literal["close", "close_in_noise", "far", "far_in_noise"]
# A study's stored features give a setting by its place here.
LAUGH_SETTINGS: dict[LaughSetting, str] = {
    "close": "close by",
    "close_in_noise": "close by in noise",
    "far": "across a quiet room",
    "far_in_noise": "across a room in noise",
}
LAUGH_REASONS = {
    "short": "the laugh was too short to score",
    "clipped": "the laugh was too loud for the microphone; lower its gain or move it away",
    "noisy": "the laugh was too faint against the room's noise",
    "unfamiliar": "the laugh was unlike those that the model was trained on, or longer than they were",
    **{
        f"unproven_{setting}": f"the laugh was heard {words}, where the model has not been shown to hold"
        for setting, words in LAUGH_SETTINGS.items()
    },
}

MIN_DURATION_S = 0.4  # two notes of a laugh; skewness and kurtosis of fewer frames are mostly chance
MIN_LEVEL_DB = 15.0  # nearer the floor than this, most filters hold the room's noise and not the voice
MAX_CLIPPED_SHARE = 0.01  # clipping adds harmonics across the whole bank
QUIET_LEVEL_DB = 30.0  # a laugh is trimmed to this range, so a floor that is any nearer fills its pauses


def laugh_setting(is_far: bool, level_db: float) -> LaughSetting:
    """Return the setting of a laugh that is `level_db` above the noise floor."""
    if level_db >= QUIET_LEVEL_DB:
        return "far" if is_far else "close"
    return "far_in_noise" if is_far else "close_in_noise"


def laugh_problem(duration_s: float, level_db: float, clipped_share: float) -> str | None:
    """Return the code of what makes a laugh unfit to score or to learn from, if anything does."""
    if not duration_s >= MIN_DURATION_S:
        return "short"
    if not clipped_share <= MAX_CLIPPED_SHARE:
        return "clipped"
    return None if level_db >= MIN_LEVEL_DB else "noisy"
