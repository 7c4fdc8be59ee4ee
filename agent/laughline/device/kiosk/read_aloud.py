"""Turns a screen's text into speech with eSpeak NG, for the page to play."""

import shutil
import subprocess

from flask import Blueprint, Response, abort, current_app, g, request

screens = Blueprint("read_aloud", __name__)

PROGRAM = "espeak-ng"
_WORDS_A_MINUTE = 145  # its own 175 is too quick for many older listeners
_MAX_CHARACTERS = 1000  # twice the fullest screen


def is_installed() -> bool:
    return shutil.which(PROGRAM) is not None


def can_speak() -> bool:
    return bool(current_app.config["CAN_SPEAK"])


@screens.post("/speech")
def speech() -> Response:
    """Return a text as spoken sound. The text comes in the body, since it may hold a name."""
    if not can_speak():
        abort(404)
    command = [PROGRAM, "-v", g.language, "-s", str(_WORDS_A_MINUTE), "-b", "1", "--stdin", "--stdout"]
    text = request.form["text"][:_MAX_CHARACTERS]
    spoken = subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=False)
    return Response(spoken.stdout, mimetype="audio/wav")
