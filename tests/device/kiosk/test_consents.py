"""Each question is asked for its own purpose, in words that have a version."""

import hashlib

from laughline.data.consent import WORDINGS
from laughline.device.kiosk.catalogue import catalogue

QUESTIONS = {
    "listening": ("listening.heading", "listening.hears", "listening.keeps"),
    "checks": ("consent.heading", "consent.what", "consent.limits"),
    "study": ("study.heading", "study.what"),
    "voice_print": ("voice.heading", "voice.what", "voice.why"),
    "everyday_speech": ("everyday.heading", "everyday.what", "everyday.limits"),
}
# If a question changes, add its new digest here. If its meaning changes, raise its version too.
VERSIONS = {"9528c3b7": 1, "448e1941": 1, "a1cce905": 2, "0113e8a4": 1, "9455d8c1": 1}


def test_a_questions_words_are_those_of_its_version():
    texts = {purpose: " ".join(map(catalogue("en").get, keys)) for purpose, keys in QUESTIONS.items()}
    digests = {purpose: hashlib.sha256(text.encode()).hexdigest()[:8] for purpose, text in texts.items()}
    assert {purpose: VERSIONS.get(digest) for purpose, digest in digests.items()} == WORDINGS
