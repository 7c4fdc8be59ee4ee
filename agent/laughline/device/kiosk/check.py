"""The screens of a check. The listener runs it, and these show its `View`."""

import random
from contextlib import suppress
from typing import get_args

import msgspec
from flask import Blueprint, abort, current_app, g, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from laughline.data.errors import LaughlineError
from laughline.data.visits import SinceDose
from laughline.device.checks.view import Cancellation, Stop, View
from laughline.device.kiosk import names
from laughline.device.kiosk.context import ANSWER_S, current_settings, say, state_dir
from laughline.device.kiosk.discard import stored_results
from laughline.device.kiosk.home import go_home
from laughline.device.kiosk.videos import find_videos, subtitles
from laughline.device.listener.control import NotRunningError, ask

screens = Blueprint("check", __name__)


@screens.post("/check")
def start() -> ResponseReturnValue:
    person, medication = names.known_person(names.chosen_name()), request.form["medication"]
    if medication not in get_args(SinceDose):
        abort(400)
    if person is None:
        return go_home()
    who = {"pseudonym": person.pseudonym, "language": g.language, "is_spoken": g.speaks}
    view = _ask("check_start", medication=medication, **who)
    if view.stage == "no_answer":  # so there is no check to wait for
        return render_template("unavailable.html", state=view.stage)
    return _screen(view)


@screens.get("/check/<id>")
def show(id: str) -> ResponseReturnValue:
    """Return the check's screen, or only its readings to a page that shows the one with this `key`."""
    view = _ask("check_look", id=id)
    return _readings(view) if request.args.get("key") == _key(view) else _screen(view)


@screens.post("/check/<id>/cancel/<why>")
def cancel(id: str, why: str) -> str:
    if why not in get_args(Cancellation):
        abort(404)
    return _screen(_ask("check_cancel", id=id, why=_allowed(why)))


@screens.post("/check/<id>/give-up")
def give_up(id: str) -> ResponseReturnValue:
    """End a check whose listener has frozen. The listener finds this request when it runs again."""
    with suppress(LaughlineError):
        ask(state_dir(), "check_cancel", timeout_s=0.1, id=id, why=_allowed("discarded"))
    return go_home()


@screens.post("/check/<id>/<action>")
def act(id: str, action: str) -> str:
    return _screen(_ask("check_act", id=id, action=action))


@screens.get("/videos/<int:number>")
@screens.get("/videos/<int:number>/<any(subtitles):track>")
def video(number: int, track: str | None = None) -> ResponseReturnValue:
    videos = find_videos(current_settings().kiosk)
    if number >= len(videos):
        abort(404)
    path = subtitles(videos[number]) if track else videos[number]
    return send_file(path) if path else abort(404)


def _allowed(why: str) -> str:
    """Turn a discard at a walk-up kiosk into a stop, since it may be the next visitor who taps."""
    return "cancelled" if why == "discarded" and current_settings().kiosk.walk_up else why


def _ask(command: str, **arguments: object) -> View:
    id = str(arguments.get("id", ""))
    try:
        view = msgspec.convert(ask(state_dir(), command, timeout_s=ANSWER_S, **arguments), View)
    except NotRunningError:
        return _without_listener(id, "not_running")
    except LaughlineError as error:
        if not isinstance(error.__cause__, TimeoutError | BlockingIOError):
            raise
        return _without_listener(id, None)
    if not view.id:  # the listener knows nothing of this check
        return _without_listener(id, view.stop)
    current_app.extensions["last_check"] = {view.id: view.pseudonym}
    return view


def _without_listener(id: str, stop: Stop | None) -> View:
    """Return a view from what the store holds of the check. With no `stop`, the check may yet go on."""
    pseudonym = current_app.extensions.get("last_check", {}).get(id, "")
    saved = [result.kind for result in stored_results(id)] if id else []
    view = View(id=id, pseudonym=pseudonym, stage="stopped", stop=stop or "not_running", saved=saved)
    return view if stop else msgspec.structs.replace(view, stage="done" if saved else "no_answer")


def _key(view: View) -> str:
    return f"{view.stage}-{view.retry}-{view.posed}-{view.waits and view.count}"


def _readings(view: View) -> dict[str, object]:
    is_waiting = view.stage == "take" and not view.progress
    laughs = say("laugh.count", count=min(view.count, view.wanted), wanted=view.wanted)
    return {
        "level": view.level,
        "progress": view.progress,
        "seconds": view.seconds_left,
        "hint": say("take.waiting" if is_waiting else "take.holding"),
        "laughs": laughs,
        "laughed": min(1, view.count / view.wanted) if view.wanted else 0,
    }


def _screen(view: View) -> str:
    return render_template(
        f"check/{view.stage}.html",
        view=view,
        name=names.name_of(view.pseudonym),
        key=_key(view),
        readings=_readings(view),
        playlist=_playlist() if view.stage in ("laugh_ready", "laughing") else [],
    )


def _playlist() -> list[dict[str, object]]:
    playlist: list[dict[str, object]] = [
        {
            "video": url_for("check.video", number=number),
            "subtitles": subtitles(path) and url_for("check.video", number=number, track="subtitles"),
        }
        for number, path in enumerate(find_videos(current_settings().kiosk))
    ]
    random.shuffle(playlist)  # a joke wears thin for someone who does a check every week
    return playlist
