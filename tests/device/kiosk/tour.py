"""Shows every screen in turn."""

import os
import time
from typing import get_args

import msgspec

from laughline.data.period import DAY_S
from laughline.data.problems import Problem
from laughline.data.records import Reason
from laughline.data.speech import SpeechProblem
from laughline.data.syllables import SyllableProblem
from laughline.data.visits import Visit
from laughline.data.voices import Voice
from laughline.device.checks.view import Recollection, Stop, View
from laughline.device.listener.ambient import AMBIENT_FILE, write_ambient
from laughline.device.listener.mute import Mute, write_mute
from laughline.device.listener.status import Live
from laughline.device.network import view
from laughline.device.network.view import Network, Outcome, WifiView
from laughline.device.store import voices
from laughline.device.store.contact import CONTACT_FILE
from laughline.device.store.database import open_store
from laughline.device.store.erasure import erase
from laughline.device.store.visits import save_visit
from laughline.host.settings import FleetSettings
from tests.device.kiosk.touch import write_video
from tests.support.checks import consent
from tests.support.wifi import serving

LONG_NAME = "María de los Ángeles Fernández de Córdoba y Wolfeschlegelste"
STOPS = sorted(stop for kind in get_args(Stop) for stop in get_args(kind))
OPEN = """async ([action, fields]) => {
  const before = document.querySelector("main"), form = document.createElement("form");
  Object.assign(form, {action, method: fields ? "post" : "get"});
  for (const [name, value] of Object.entries(fields ?? {}))
    form.append(Object.assign(document.createElement("input"), {name, value, type: "hidden"}));
  before.append(form);
  form.requestSubmit();
  while (before.isConnected) await new Promise((resume) => setTimeout(resume, 10));
}"""


def views():
    """Yield a name and the fields of each view that a check can have."""
    for stage in ("room", "room_loud", "vowel_ready", "countdown", "take", "measuring"):
        yield stage, {"stage": stage, "level": 0.6, "progress": 0.4, "seconds_left": 3, "wanted": 3}
    yield "next_take", {"stage": "vowel_ready", "count": 1, "wanted": 3}
    yield "soft_take", {"stage": "vowel_ready", "count": 1, "wanted": 3, "was_soft": True}
    for why in (*get_args(Problem), "unmeasured"):
        yield f"retry_{why}", {"stage": "vowel_ready", "retry": why, "wanted": 3}
    for why in (None, *get_args(SpeechProblem), "gap"):
        yield f"reading_ready_{why}", {"stage": "reading_ready", "retry": why}
    for why in (None, *get_args(SpeechProblem), "gap"):
        yield f"talk_ready_{why}", {"stage": "talk_ready", "retry": why}
    for why in (None, *get_args(SyllableProblem), "gap"):
        yield f"syllables_ready_{why}", {"stage": "syllables_ready", "retry": why}
    yield "syllables_next", {"stage": "syllables_ready", "count": 1}
    for stage, left_s in (("syllables", 4), ("talk", 36)):
        yield stage, {"stage": stage, "level": 0.6, "progress": 0.4, "seconds_left": left_s}
    yield "no_laughs", {"stage": "laugh_ready", "retry": "no_laughs"}
    for stage in (
        "reading",
        "reading_paused",
        "laugh_ready",
        "still_there",
        "stopping",
        "saving",
        "no_answer",
    ):
        yield stage, {"stage": stage, "level": 0.5}
    yield "stopping_with_parts", {"stage": "stopping", "can_keep": True}
    yield "posing", {"stage": "laughing", "posed": True, "level": 0.4, "count": 2, "wanted": 5}
    for why in STOPS:
        saved = [] if why in ("discarded", "erased", "not_saved") else ["vowel"]
        yield f"stop_{why}", {"stage": "stopped", "stop": why, "saved": saved}
    yield (
        "stop_with_news",
        {"stage": "stopped", "stop": "lost", "saved": ["reading"], "voice_print": "alike"},
    )
    yield "nothing_recorded", {"stage": "done"}
    for news in (None, "learnt", "waiting", "mismatched", "alike"):
        yield f"done_{news}", {"stage": "done", "saved": ["vowel"], "voice_print": news}


class Tour:
    def __init__(self, page, serve, listener, state_dir, plug_stick, language):
        self._page, self._serve, self._listener = page, serve, listener
        self._state_dir, self._plug_stick, self._language = state_dir, plug_stick, language

    def __iter__(self):
        """Yield each screen's name while it is on show. Those of a check start with `check_`."""
        fleet = FleetSettings("clinic.invalid", password_file=str(self._state_dir / "absent"))
        self._page.goto(self._serve(fleet, study=True, profiles=["Ana", "Luis"]))
        for part in (
            self._first_use,
            self._check,
            self._home,
            self._wifi,
            self._voices,
            self._own_data,
            self._walk_up,
        ):
            yield from part()

    def _show(self, screen, path, **fields):
        """Fields make it a POST."""
        self._page.evaluate(
            OPEN, [f"{path}{'&' if '?' in path else '?'}lang={self._language}", fields or None]
        )
        return screen

    def _view(self, screen, person, **fields):
        self._listener.view = View(id="1", pseudonym=person.pseudonym, **fields)
        return self._show(f"check_{screen}", "/check/1")

    def _first_use(self):
        (self._state_dir / AMBIENT_FILE).unlink()
        yield self._show("welcome", "/")
        write_ambient(self._state_dir, is_allowed=True)
        for path in ("listening", "language", "kept", "who", "add"):
            yield self._show(path, f"/{path}")
        yield self._show("nobody", "/profile/")
        yield self._show("name_taken", "/add", name="Ana")
        for screen, path in (("consent", "/greet"), ("study", "/consent"), ("medication", "/study")):
            yield self._show(f"check_{screen}", path, name="Ana")

    def _check(self):
        ana = consent(self._state_dir)
        yield from (self._view(screen, ana, **fields) for screen, fields in views())
        self._view("waiting", ana, stage="vowel_ready", waits=True)
        self._page.evaluate("document.querySelector('#idle').showModal()")
        yield "idle"

    def _home(self):
        listener = self._listener
        yield self._show("home_due", "/")
        listener.recollection = Recollection(can_hear=False)
        for reason in sorted({*get_args(Reason), "starting"} - {"guided_check"}):
            listener.live = Live(reason=reason)
            yield self._show(f"home_{reason}", "/")
        for reason in ("muted", "microphone_dead", "not_running"):
            listener.live = Live(reason=reason)
            yield self._show(f"unavailable_{reason}", "/who")
        listener.live, listener.recollection = Live(reason="microphone_dead"), Recollection()
        yield self._show("home_silent", "/")
        listener.live = Live(reason="listening", problems=["disk"], clock_trusted=True)
        listener.recollection = Recollection(was_cut_short=True, was_kept=True)
        yield self._show("cut_short", "/")
        listener.live, listener.recollection = Live(reason="listening", clock_trusted=True), Recollection()
        yield self._show("mute", "/mute", hours="")
        for screen, until in (
            ("muted_a_while", time.time() + 60),
            ("muted_for_days", 4e9),
            ("no_clock", None),
        ):
            write_mute(self._state_dir, Mute(60, until))
            yield self._show(screen, "/")
        write_mute(self._state_dir, None)

    def _wifi(self):
        (contact := self._state_dir / CONTACT_FILE).touch()
        os.utime(contact, (0, time.time() - 12 * DAY_S))
        yield self._show("unreached", "/")
        contact.unlink()
        widest = Network(b"W" * 32, "wpa-psk", is_current=True)
        networks = [widest, *(Network(b"MOVISTAR_%d" % n, "open") for n in range(4))]
        views = {
            "looking": WifiView(is_busy=True),
            "none": WifiView(),
            "networks": WifiView(networks=networks),
            "joining": WifiView(is_busy=True, chosen=widest),
            **{outcome: WifiView(chosen=widest, outcome=outcome) for outcome in get_args(Outcome)},
        }
        with serving(view.RUNTIME, lambda _: msgspec.to_builtins(self._wifi_view)):
            for name, shown in views.items():
                self._wifi_view = shown
                yield self._show(f"wifi_{name}", "/wifi/")
        for security in ("open", "unsupported", "wpa-psk"):
            yield self._show(f"wifi_choose_{security}", "/wifi/choose", ssid=b"Casa".hex(), security=security)
        yield self._show("wifi_short", "/wifi/join", ssid=b"Casa".hex(), security="wpa-psk", password="short")
        for group in (1, 9):
            self._page.evaluate("(n) => document.querySelector(`[data-opens=group-${n}]`).click()", group)
            yield f"wifi_keys_{group}"
            self._page.evaluate("(n) => document.querySelector(`#group-${n} button`).click()", group)

    def _voices(self):
        yield self._show("no_prints", "/voice/")
        for path in ("", "agree", "everyday/yes", "confirm/relearn", "confirm/forget", "forget"):
            yield self._show(f"voice_{path.replace('/', '_')}", f"/voice/{path}", name="Ana")
        one, other = (
            Voice(model="m", speech=speech, laugh=(), speech_threshold=0.5) for speech in [(1, 0), (0, 1)]
        )
        for name in ("Bo", "Carmen", "Dmitri", LONG_NAME):
            stored = voices.enrol(self._state_dir, name, one, everyday_speech=False, now=1_790_000_000)
        voices.refresh(self._state_dir, stored.pseudonym, other, now=1_790_000_000)
        yield self._show("four_prints", "/voice/")
        yield self._show("no_fifth_print", "/voice/", name="Ana")
        yield self._show("print_mismatched", "/voice/", name=LONG_NAME)

    def _own_data(self):
        person = consent(self._state_dir, LONG_NAME)
        visit = Visit(id="v", pseudonym=person.pseudonym, at=1_790_000_000, clock_trusted=True, microphone="")
        visit.add("vowel", [])
        save_visit(self._state_dir, visit)
        yield self._show("many_names", "/profile/")
        yield self._show("long_name", "/who?first=4")
        yield self._show("long_names_due", "/")
        yield self._view("long_name", person, stage="vowel_ready", wanted=3)
        yield self._view("long_name_reads", person, stage="reading")
        yield self._view("long_name_pauses", person, stage="reading_paused")
        for path in (
            "",
            "study",
            "join-study",
            "confirm/leave_study",
            "confirm/keep",
            "confirm/erase",
            "copy",
            "export",
        ):
            yield self._show(f"profile_{path.replace('/', '_')}", f"/profile/{path}", name=LONG_NAME)
        with open_store(self._state_dir) as connection:
            connection.execute("UPDATE consents SET wording = 1 WHERE purpose = 'study'")
        yield self._show("fullest_profile", "/profile/", name=LONG_NAME)
        self._plug_stick()
        yield self._show("copy_saved", "/profile/export", name=LONG_NAME)
        yield self._show("discard", "/discard/v")
        yield self._show("discarded", "/discard/v", yes="")
        yield self._show("clinic_confirmed", "/profile/withdrawn/all")
        for deed in ("leave_study", "erase"):
            yield self._show(f"stopped_{deed}", f"/profile/stop/{deed}", name=LONG_NAME)
        yield self._show("left_study", "/profile/leave-study", name=LONG_NAME)
        yield self._show("withdrawal_waits", "/")
        with open_store(self._state_dir) as connection:
            connection.execute("UPDATE device SET machine = 'another'")
        yield self._show("card_moved", "/")
        (damaged := self._state_dir / "damaged-1").mkdir()
        (damaged / "laughline.db").write_text(consent(self._state_dir).pseudonym)
        yield self._show("others_may_be_lost", "/profile/confirm/erase", name="Ana")
        erase(self._state_dir)
        yield self._show("unknown_name", "/profile/", name="Zoe")
        yield self._show("withdraw", "/profile/", name="Ana")
        yield self._show("copies_remain", "/profile/withdrawn/all?copies=1&damaged=1")

    def _walk_up(self):
        videos = write_video(self._state_dir.with_name("videos") / "cat.webm").parent
        self._page.goto(self._serve(walk_up=True, issued_codes=True, videos=str(videos)))
        person = consent(self._state_dir, "20417")
        yield self._show("code", "/who")
        for screen, code in (("no_code", ""), ("mistyped", "12"), ("code_confirm", "20417")):
            yield self._show(screen, "/code", name=code)
        yield self._show("walk_up_consent", "/greet", name="572406")
        yield self._show("walk_up_kept", "/kept")
        for stage in ("laugh_ready", "laughing", "still_there"):
            yield self._view(f"videos_{stage}", person, stage=stage, count=2, wanted=5)
        yield self._view("walk_up_stopping", person, stage="stopping", can_keep=True)
        yield self._view("walk_up_no_answer", person, stage="no_answer")
        self._show("home", "/kept")
        (self._state_dir / "laughline.db").write_bytes(b"damaged" * 1000)
        yield self._show("trouble", "/greet", name="20417")
        self._page.route("**/*", lambda route: route.abort())
        yield self._show("offline", "/")
