"""Whose a laugh is taken to be in company: amid talk, beside a television, and from a silent visitor.

    python -m benchmarks.whose_laugh

Each test person enrols from two laughs at arm's length, and their third is played across a room in each
scene. It is the resident's for their own print, and a visitor's for everyone else's. All share one
microphone, and each voice has a measured room of its own. A laugh that the detector missed is left out.
"""

from collections import defaultdict

import numpy as np
from numpy.random import default_rng

from benchmarks.tables import print_table
from laughline.audio import SAMPLE_RATE
from laughline.data.voices import VoicePrint, pack
from laughline.detect.speaker import VoiceEncoder
from laughline.models.registry import find_model
from laughline.pipeline import Pipeline
from laughline.screening.residents import Residents
from laughline_export.augment import active_rms, add_noise, apply_impulse_response, colour, reverberate
from laughline_export.voiceprint.corpus import BURSTS, read_programmes, read_rooms, read_speakers
from tests.support.environment import shared_folder

# Who speaks in turn before the laugh, and who may speak after it.
SCENES = {
    "nobody speaks": ([], []),
    "only the resident speaks": (["resident"], ["resident"]),
    "in talk, after the resident's remark": (["visitor", "resident"], ["resident", "visitor"]),
    "in talk, after the visitor's remark": (["resident", "visitor"], ["resident", "visitor"]),
    "a television is on": (["resident"], []),
}
TURN_S, LONGEST_PAUSE_S, SNR_DB = 5, 0.5, 20
LEVEL, TELEVISION_LEVEL = 0.03, 0.01  # RMS; the television is 10 dB under the voices


class Home:
    def __init__(self, rooms, talkers, programmes):
        self.rooms, self.talkers, self.programmes = rooms, talkers, programmes
        self.rng = default_rng(0)

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def excerpt(self, sound, length):
        return sound[self.rng.integers(len(sound) - length) :][:length]

    def record(self, sound, snr_db=SNR_DB):
        return add_noise(colour(sound, default_rng(0)), self.rng, snr_db=snr_db)

    def from_afar(self, sound, room, level=LEVEL):
        return apply_impulse_response(sound * np.float32(level / active_rms(sound)), room)

    def scene(self, name, laugh):
        """Return a scene's sound, and the seconds at which its laugh starts and ends."""
        before, after = SCENES[name]
        voices = {who: (self.pick(self.talkers), self.pick(self.rooms)) for who in ("resident", "visitor")}
        turns = [(self.excerpt(voices[who][0], TURN_S * SAMPLE_RATE), voices[who][1]) for who in before]
        turns.append((laugh, self.pick(self.rooms)))
        if after:
            talk, room = voices[self.pick(after)]
            turns.append((self.excerpt(talk, TURN_S * SAMPLE_RATE), room))
        lengths = [len(sound) + int(self.rng.uniform(0, LONGEST_PAUSE_S) * SAMPLE_RATE) for sound, _ in turns]
        starts = np.cumsum([SAMPLE_RATE, *lengths])
        mixed = np.zeros(starts[-1] + SAMPLE_RATE, np.float32)
        for start, (sound, room) in zip(starts, turns, strict=False):
            with_echo = self.from_afar(np.pad(sound, (0, SAMPLE_RATE)), room)
            mixed[start : start + len(with_echo)] += with_echo
        if name == "a television is on":
            programme = self.excerpt(self.pick(self.programmes), len(mixed))
            mixed += self.from_afar(programme, self.pick(self.rooms), TELEVISION_LEVEL)
        start_s = starts[len(before)] / SAMPLE_RATE
        return self.record(mixed), start_s, start_s + len(laugh) / SAMPLE_RATE


def enrol(pipeline, home, pseudonym, laughs):
    enroller = pipeline.enroller()
    for laugh in laughs:
        enroller.push(home.record(reverberate(np.pad(laugh, SAMPLE_RATE), home.rng, direct_db=12), 35))
        enroller.flush()
    voice = enroller.voice()
    if voice is None or not voice.laugh:
        return None
    return VoicePrint(pseudonym=pseudonym, refreshed=0, model=voice.model, laugh=pack(voice.laugh))


def hear(pipeline, sound, other_homes):
    """Return the laughs in a sound, each with whether each of the other homes would take it."""
    taken = {}

    def judge(decision):
        if decision.verdict == "laugh":
            taken[decision.start] = [bool(each.whose_laugh(decision.span)) for each in other_homes]

    pipeline.on_decision = judge
    return [(laugh, taken[laugh.start]) for laugh in pipeline.push(sound) + pipeline.flush()]


def measure(home, people):
    """Return, by scene, whether each own laugh was kept, and whether each other person's was taken."""
    model = find_model("voice")
    pipeline, encoder = Pipeline(None, [model]), VoiceEncoder(model)
    trials = [
        (stored, laugh)
        for number, laughs in enumerate(people)
        for i, laugh in enumerate(laughs)
        if (stored := enrol(pipeline, home, str(number), laughs[:i] + laughs[i + 1 :]))
    ]
    # Hearing each scene again for every print would take hours, so these share the pipeline's sound.
    homes = {
        stored.pseudonym: Residents(pipeline.detector.segmenter, encoder, [stored], times_everyone=False)
        for stored, _ in trials
    }
    kept, taken = defaultdict(list), defaultdict(list)
    for stored, laugh in trials:
        pipeline.recognise([stored])
        other_homes = [each for pseudonym, each in homes.items() if pseudonym != stored.pseudonym]
        for name in SCENES:
            sound, start_s, end_s = home.scene(name, laugh)
            for found, verdicts in hear(pipeline, sound, other_homes):
                if start_s < (found.start + found.end) / 2 < end_s:
                    kept[name].append(found.subject == stored.pseudonym)
                    taken[name] += verdicts
    for programme in home.programmes:
        for minute in np.array_split(programme, len(programme) // (60 * SAMPLE_RATE)):
            sound = home.record(home.from_afar(minute, home.pick(home.rooms)))
            for _, verdicts in hear(pipeline, sound, homes.values()):
                taken["the television's own laughs"] += verdicts
    return kept, taken


def report(kept, taken):
    print_table(
        ["scene", "own laughs kept", "others' laughs taken"],
        [
            (
                name,
                f"{np.mean(kept[name]):.0%} of {len(kept[name])}" if kept[name] else "",
                f"{np.mean(each):.1%}",
            )
            for name, each in taken.items()
        ],
    )


def main():
    data = shared_folder() / "data"
    speakers = read_speakers(data, "test")
    talkers = [np.concatenate(each.sounds) for each in speakers if each.corpus != BURSTS]
    talkers = [each for each in talkers if len(each) > 2 * TURN_S * SAMPLE_RATE]
    home = Home(read_rooms(data, "test"), talkers, read_programmes(data))
    report(*measure(home, [each.sounds for each in speakers if each.corpus == BURSTS]))


if __name__ == "__main__":
    main()
