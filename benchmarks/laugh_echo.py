"""Fits the network that tells a laugh across a room from a close one, and writes its weights.

python -m benchmarks.laugh_echo

It learns from the training splits alone: the amusement of EmoGator (Fred W. Buhl, Apache-2.0), and Conner's
Impulse Response Library (MIT). Half of the laughs are weakened, so that no weakness passes for distance.
New weights move some laughs to another setting, so they change the scores of installed laugh models.
`benchmarks.laugh_rooms` tests the weights on other people and homes.
"""

import msgspec
import numpy as np
from sklearn.neural_network import MLPClassifier

from benchmarks.laugh_rooms import amusement
from benchmarks.weakening import WEAKENINGS
from laughline.audio import SAMPLE_RATE
from laughline.data.problems import MIN_DURATION_S
from laughline.detect.trim import trim
from laughline.features.echo import WEIGHTS_FILE, EchoNetwork, echo_cues
from laughline.features.rooms import room_response, through, with_noise
from laughline_export.data.responses import read_responses
from tests.support.environment import shared_folder

NO_ROOM = np.ones(1, np.float32)


def examples(laugh, responses, rng):
    """Yield a laugh's cues in six settings, each with whether it is far."""
    padded = np.pad(laugh, (0, SAMPLE_RATE // 2))
    rooms = [
        room_response(rng, far=True),
        room_response(rng, far=True),
        responses[rng.integers(len(responses))],
    ]
    heard = [(laugh, False)]
    for response in [NO_ROOM, NO_ROOM, *rooms]:
        snr_db = rng.uniform(15, 28) if rng.random() < 0.6 else rng.uniform(28, 60)
        heard.append((with_noise(through(padded, response, rng), rng, snr_db), response is not NO_ROOM))
    for samples, is_far in heard:
        if len(kept := samples[trim(samples)[0]]) >= MIN_DURATION_S * SAMPLE_RATE:
            yield echo_cues(kept), is_far


def main():
    rng, responses, found = np.random.default_rng(0), read_responses(shared_folder() / "data/rooms/train"), []
    for laugh in (laugh for laughs in amusement("train").values() for laugh in laughs):
        weakened = [WEAKENINGS[each](laugh, rng, rng.uniform(0.7, 1.7)) for each in rng.permutation(3)[:2]]
        found += [each for voice in (laugh, laugh, *weakened) for each in examples(voice, responses, rng)]
    cues, is_far = map(np.array, zip(*found, strict=True))
    centre, scale = cues.mean(axis=0), cues.std(axis=0)
    fitted = MLPClassifier((16,), alpha=0.1, learning_rate_init=0.003, tol=1e-3, random_state=0)
    fitted.fit((cues - centre) / scale, is_far)
    weights = (fitted.coefs_[0] / scale[:, None]).round(5)
    network = EchoNetwork(
        hidden_weights=weights.tolist(),
        hidden_biases=(fitted.intercepts_[0] - centre @ weights).round(5).tolist(),
        output_weights=fitted.coefs_[1].ravel().round(5).tolist(),
        output_bias=round(float(fitted.intercepts_[1][0]), 5),
    )
    WEIGHTS_FILE.write_bytes(msgspec.json.encode(network) + b"\n")
    print(f"Fitted to {len(cues)} examples, and wrote {WEIGHTS_FILE}.")


if __name__ == "__main__":
    main()
