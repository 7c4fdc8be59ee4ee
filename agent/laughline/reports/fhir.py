"""The FHIR R4 export: transactions of conditional writes, so that sending them again makes no duplicate."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import TextIO

import msgspec

from laughline.analysis.coverage import Covered, hours_by_day, ledger
from laughline.analysis.findings import DEFAULT_PREVALENCE
from laughline.analysis.totals import LaughCount, Setup, events_by_day, room_laughs_by_day
from laughline.data.period import Period, local_time
from laughline.data.records import HOUR_S, Abstention, DailyStats, Replay
from laughline.data.scores import NO_LAUGH_MODEL
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.sounds import RATE, SCORE, sound_named, task_named
from laughline.data.visits import TaskResult
from laughline.data.wording import MEDICATION, REASONS, abstention, term, too_few
from laughline.reports.bundles import bundles
from laughline.reports.evidence import figures, meaning_of_a_positive
from laughline.reports.observations import (
    SYSTEM,
    Json,
    absent,
    component,
    concept,
    observation,
    quantity,
    searched,
    spread,
    stable_uuid,
)
from laughline.reports.retractions import deletions

# An update replaces the whole resource, and would wipe what a clinic has added, such as who the patient is.
_CREATED_ONCE = ("Patient", "Location")
_PLACES = {"ambient": "Laughs in the room", "replay": "Replayed files"}
_WITHHELD = "Scores of a model that did not learn from real labels, or was not validated, are left out."


def write_fhir(snapshots: Iterable[DeviceSnapshot], period: Period, file: TextIO) -> None:
    """Write one bundle in each line."""
    file.writelines(fhir_bundles(snapshots, period))


def fhir_bundles(snapshots: Iterable[DeviceSnapshot], period: Period) -> Iterator[str]:
    for bundle in bundles(_Transaction(snapshot, period).entries() for snapshot in snapshots):
        yield msgspec.json.encode(bundle).decode() + "\n"


class _Transaction:
    """One device's resources.

    Identifiers hold the store's id, so that what follows an erasure overwrites nothing, and the device's
    name, since copies of one SD card share an id.
    """

    def __init__(self, snapshot: DeviceSnapshot, period: Period) -> None:
        self._snapshot, self._hours = snapshot.within(period), ledger(snapshot, period)
        self._store = "-".join(
            dict.fromkeys([snapshot.first_name or snapshot.device, snapshot.heartbeat.store])
        )
        self._zone = snapshot.zone
        self._days = hours_by_day(self._hours, self._zone)
        self._trusted = {model.id: model for model in snapshot.models if model.is_trusted}
        self._entries: dict[str, Json] = {}

    def entries(self) -> dict[str, Json]:
        snapshot = self._snapshot
        self._entries |= deletions(snapshot, self._store)
        if snapshot.is_retraction:
            return self._entries
        self._device = self._put_device()
        room_laughs = room_laughs_by_day(snapshot)
        for day, covered in self._days.items():
            self._add_hours(day, covered, room_laughs.get(day, {}))
        self._add_events()
        self._add_statistics()
        for replay in snapshot.replays:
            self._add_replay(replay)
        for check in snapshot.checks:
            self._add_check(check)
        return self._entries

    def _put_device(self) -> Json:
        snapshot = self._snapshot
        notes = [] if snapshot.heartbeat.has_laugh_model else [NO_LAUGH_MODEL]
        if any(model.kind not in ("detector", "voice") and not model.is_trusted for model in snapshot.models):
            notes.append(_WITHHELD)
        detectors = dict.fromkeys(row.detector for row in snapshot.events if row.subject)
        notes += filter(None, map(snapshot.voice_evidence, detectors))
        device: Json = {"deviceName": [{"name": snapshot.device, "type": "user-friendly-name"}]}
        device |= {"type": concept("laughline", "Laughline listener")}
        return self._put("Device", self._store, device | _notes(notes))

    def _subject(self, pseudonym: str) -> Json:
        """Return an observation's subject. At a clinic, a tag lets a withdrawal find the person's own."""
        if not (code := self._snapshot.patient):
            return {"subject": self._put("Patient", pseudonym, {}), "meta": _tag("unplaced", pseudonym)}
        return {"subject": self._put("Patient", code, {}), "meta": _tag("person", pseudonym)}

    def _put(self, kind: str, identifier: str, fields: Json) -> Json:
        """Add a resource, and return a reference to it."""
        system = f"{SYSTEM}:{kind.lower()}"
        url = f"urn:uuid:{stable_uuid(system, identifier)}"
        query = f"identifier={system}|{searched(identifier)}"
        request = {"method": "PUT", "url": f"{kind}?{query}"}
        if kind in _CREATED_ONCE:
            request = {"method": "POST", "url": kind, "ifNoneExist": query}
        self._entries[url] = {
            "fullUrl": url,
            "resource": {
                "resourceType": kind,
                "identifier": [{"system": system, "value": identifier}],
                **fields,
            },
            "request": request,
        }
        return {"reference": url}

    def _observe(self, key: Iterable[object], fields: Json) -> None:
        if (code := self._snapshot.patient) and "meta" not in fields:  # heard in their home, and anyone's
            fields = fields | {"focus": [self._put("Patient", code, {})], "meta": _tag("room", code)}
        fields = {"meta": _tag("stay", self._snapshot.heartbeat.store)} | fields
        self._put("Observation", stable_uuid(self._store, *key), {**fields, "device": self._device})

    def _ambient(self, source: str, day: date, *setup: str) -> Json:
        """Return what a day's observations of the room, or of replayed files, have in common."""
        kind = "replay" if source == "replay" else "ambient"
        place = self._put(
            "Location", f"{self._store}-{kind}", {"name": f"{_PLACES[kind]}, {self._snapshot.device}"}
        )
        start, end = Period(day, day).span(self._zone)
        return {
            "status": "final" if end + HOUR_S <= self._snapshot.heartbeat.at else "preliminary",
            "subject": place,
            "effectivePeriod": {
                "start": local_time(start, self._zone),
                "end": local_time(end - 1, self._zone),
            },
            "method": concept(kind, _PLACES[kind], text="; ".join(filter(None, [_PLACES[kind], *setup]))),
        }

    def _personal(self, pseudonym: str, kind: str) -> Json:
        """Return what makes an everyday observation one person's, and not the room's."""
        if not pseudonym:
            return {}
        method = concept(f"everyday_{kind}", f"Everyday {kind}, matched to the person's voice print")
        return self._subject(pseudonym) | {"method": method}

    def _add_events(self) -> None:
        for day, row in events_by_day(self._snapshot.events, self._zone):
            setup = row.microphone, row.detector
            common = self._ambient("microphone", day, *setup) | self._personal(row.subject, row.kind)
            values = {f"{row.kind}_seconds": row.seconds}
            if row.kind == "laugh":
                values["own_laughs"] = row.n
            for measure, value in values.items():
                key = day, row.kind, row.subject, *setup, measure
                self._observe(key, common | observation(measure, value, []))

    def _add_hours(self, day: date, covered: Covered, setups: dict[Setup, LaughCount]) -> None:
        seconds = {"listening": covered.listening} | covered.seconds
        clock = _clock_notes(not covered.untrusted_hours)
        parts = [
            component(f"{why}_seconds", f"Time: {REASONS[why]}", quantity(s, "s"))
            for why, s in seconds.items()
        ]
        total = quantity(seconds["listening"], "s")
        coverage = {"code": concept("coverage", "Time spent listening"), **total, "component": parts}
        self._observe((day, "coverage"), self._ambient("microphone", day) | coverage | _notes(clock))
        for setup, heard in setups.items():
            common = self._ambient("microphone", day, *setup) | _notes(clock)
            listening = [component("listening_seconds", "Time: listening", quantity(heard.listening_s, "s"))]
            rated = [component("listening_seconds", "Time: listening", quantity(heard.rated_s, "s"))]
            rate = (
                absent("Under an hour of listening with no broadcast.") if heard.rate is None else heard.rate
            )
            self._observe((day, *setup, "laughs"), common | observation("laughs", heard.laughs, listening))
            self._observe((day, *setup, RATE.name), common | observation(RATE.name, rate, rated))

    def _add_statistics(self) -> None:
        abstained: dict[tuple[object, ...], list[Abstention]] = defaultdict(list)
        for row in self._snapshot.abstentions:
            abstained[_series(row)].append(row)
        untrusted = {day for day, covered in self._days.items() if covered.untrusted_hours}
        for day in self._snapshot.days:
            unscored = abstained.pop(_series(day), []) if day.measure == SCORE.name else []
            parts = [*spread(day.n, day.sd, term(day.measure).unit), *_counts(unscored)]
            self._add_day(day, day.measure, day.mean, parts, untrusted)
        for rows in abstained.values():
            why = "; ".join(
                ["Too few were scored", *(abstention(row.reason, sound_named(row.kind)) for row in rows)]
            )
            self._add_day(rows[0], SCORE.name, absent(why), _counts(rows), untrusted)

    def _add_day(
        self,
        row: DailyStats | Abstention,
        measure: str,
        value: float | Json,
        parts: list[Json],
        untrusted: set[date],
    ) -> None:
        if measure == SCORE.name and row.model not in self._trusted:
            return
        common = self._ambient(row.source, row.day, row.microphone, row.detector, row.model)
        common |= self._personal(row.subject, row.kind)
        notes = [
            *self._evidence(row.model),
            *_clock_notes(row.source == "replay" or row.day not in untrusted),
        ]
        self._observe((*_series(row), measure), common | observation(measure, value, parts) | _notes(notes))

    def _add_replay(self, replay: Replay) -> None:
        parts = [
            component("files", "Files replayed", quantity(replay.files, "1")),
            component("replayed_seconds", "Audio replayed", quantity(replay.seconds, "s")),
        ]
        common = self._ambient("replay", replay.day, replay.detector)
        self._observe(
            (replay.day, "replay", replay.detector), common | observation("laughs", replay.laughs, parts)
        )

    def _add_check(self, check: TaskResult) -> None:
        label = task_named(check.kind).label
        setup = "; ".join(filter(None, [label, check.text, check.language, check.microphone]))
        common: Json = {
            "status": "final",
            "effectiveDateTime": local_time(check.at, self._zone),
            "method": concept(check.kind, label, text=setup),
        }
        if check.pseudonym is not None:
            common |= self._subject(check.pseudonym)
        clock, dose = _clock_notes(check.clock_trusted), list(_dose(check))
        for measure, value in check.measures.items():
            fields = observation(measure, value, [*spread(check.n, None), *dose])
            self._observe((check.id, measure), common | fields | _notes(clock))
        if check.model in self._trusted or (check.model is None and check.score is None):
            why = abstention(check.abstained or "no_model", check.sound)
            score = absent(why) if check.score is None else check.score
            if check.has_few_scores:
                score = absent(too_few(check.sound))
            fields = observation(SCORE.name, score, [*spread(check.score_n, check.score_sd), *dose])
            evidence = self._evidence(check.model, check.kind, check.language, check.text)
            self._observe(
                (check.id, SCORE.name),
                common | fields | _notes([*evidence, *clock]),
            )

    def _evidence(self, name: str | None, task: str = "", language: str = "", text: str = "") -> list[str]:
        if (model := self._trusted.get(name or "")) is None:
            return []
        model = model.within(task, language, text)
        meaning = meaning_of_a_positive(model, DEFAULT_PREVALENCE)
        summary = model.evaluation.get("summary", "")
        return [f"Model {model.id}: {figures(model)} {summary}".strip(), meaning, *model.warnings]


def _tag(system: str, code: str) -> Json:
    return {"tag": [{"system": f"{SYSTEM}:{system}", "code": code}]}


def _series(row: DailyStats | Abstention) -> tuple[object, ...]:
    """Return a row's key. The room's has no kind or subject, to match what release 0.1.0 exported."""
    key = row.day, row.source, row.microphone, row.detector, row.model
    return (*key, row.kind, row.subject) if row.subject else key


def _counts(rows: list[Abstention]) -> list[Json]:
    return [
        component(
            f"abstained_{row.reason}",
            f"Not scored: {abstention(row.reason, sound_named(row.kind))}",
            quantity(row.n, "1"),
        )
        for row in rows
    ]


def _dose(check: TaskResult) -> Iterator[Json]:
    if check.medication is not None:
        timing = concept(check.medication, MEDICATION[check.medication])
        yield component("medication_timing", "Time since the last dose", {"valueCodeableConcept": timing})


def _clock_notes(is_trusted: bool) -> list[str]:
    return [] if is_trusted else ["The device's clock was not synchronised, so the date may be wrong."]


def _notes(texts: list[str]) -> Json:
    return {"note": [{"text": text} for text in texts]} if texts else {}
