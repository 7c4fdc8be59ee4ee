"""Voice prints, and the two consents that go with each."""

import math
from pathlib import Path
from sqlite3 import Connection

from msgspec.structs import replace

from laughline.data.consent import VOICE_PURPOSES
from laughline.data.errors import InputError
from laughline.data.records import Person
from laughline.data.visits import FILES_MICROPHONE
from laughline.data.voices import MAX_PRINTS, Vector, Voice, VoicePrint, likeness, pack, unpack
from laughline.device.store import consents
from laughline.device.store.database import clear_log, open_store, read_store, transaction
from laughline.device.store.erasure import scrub
from laughline.device.store.people import find_person, people, record_consent
from laughline.device.store.tables import put, select

_NEW_SHARE = 0.25  # of a refreshed print. With weekly checks it follows a voice over about a month
# Among the held-out people, 6% of like voices fit another's print, and 0.5% fit it by this much.
_SURE_MARGIN = 0.15
_UNHEARD = Voice(model="", speech=(), laugh=(), speech_threshold=1)


def enrolled(state_dir: Path) -> list[tuple[Person, VoicePrint]]:
    """Return everyone who has agreed to a print, by name."""
    with read_store(state_dir) as connection:
        prints = {each.pseudonym: each for each in select(connection, VoicePrint)}
        return [(each, prints[each.pseudonym]) for each in people(connection) if each.pseudonym in prints]


def find_print(state_dir: Path, pseudonym: str | None) -> VoicePrint | None:
    with read_store(state_dir) as connection:
        return _print_of(connection, pseudonym)


def require_free_place(connection: Connection, name: str) -> None:
    """Refuse a person who would be one too many."""
    pseudonym = getattr(find_person(connection, name), "pseudonym", "")
    if len(select(connection, VoicePrint, "pseudonym != ?", pseudonym)) >= MAX_PRINTS:
        raise InputError(f"a home has at most {MAX_PRINTS} voice prints; forget one first")


def soundalike(state_dir: Path, name: str, voice: Voice) -> Person | None:
    """Return another resident whose print is of this voice, or of one that cannot be told from it."""
    with read_store(state_dir) as connection:
        own = find_person(connection, name)
    return next((who for who, stored in enrolled(state_dir) if who != own and voice.resembles(stored)), None)


def agree(state_dir: Path, name: str, *, everyday_speech: bool, now: float) -> VoicePrint:
    """Record a person's consent to a print that their next guided check will make, in place of any other."""
    return enrol(state_dir, name, _UNHEARD, everyday_speech=everyday_speech, now=now)


def enrol(
    state_dir: Path, name: str, voice: Voice, *, everyday_speech: bool | None, now: float
) -> VoicePrint:
    """Record the consent of a person, by name or pseudonym, with their print.

    Of an earlier print, the part that `voice` lacks stays, as does the answer on everyday speech if None.
    """
    with open_store(state_dir) as connection:
        require_free_place(connection, name)
        pseudonym = record_consent(state_dir, name, "voice_print", now=now).pseudonym
        with transaction(connection):
            require_free_place(connection, name)
            blank = VoicePrint(pseudonym=pseudonym, refreshed=int(now))
            old = _print_of(connection, pseudonym) or blank
            kept = old if old.model == voice.model else blank
            new = replace(
                old,
                refreshed=int(now),
                model=voice.model,
                mismatched=kept.mismatched and not voice.speech,
                made_by="" if voice.speech else kept.made_by,
                speech=voice.packed_speech or kept.speech,
                laugh=pack(voice.laugh) or kept.laugh,
            )
            put(connection, new)
            if everyday_speech is not None:
                new = _answer_everyday_speech(connection, state_dir, new, agreed=everyday_speech, now=now)
        clear_log(connection)
    return new


def refresh(
    state_dir: Path, pseudonym: str, voice: Voice, *, now: float, visit: str = ""
) -> VoicePrint | None:
    """Make or move the print of a person who has agreed to one, from the voice in their guided check.

    Only speech is sure enough to show that it was them. If it does not match, or is clearly another
    resident's, the print is marked instead. If it matches only loosely, the print stays as it is.
    """
    with open_store(state_dir) as connection:
        with transaction(connection):
            if (old := _print_of(connection, pseudonym)) is None or not voice.speech:
                return old
            others = select(connection, VoicePrint, "pseudonym != ?", pseudonym)
            own, rival = voice.margin(old), max(map(voice.margin, others), default=-math.inf)
            if old.model != voice.model or not unpack(old.speech):
                is_sure = fits = rival <= 0
            else:
                fits = own > max(0, rival - _SURE_MARGIN)
                is_sure = own >= max(_SURE_MARGIN, rival)
            new = _with_check(old, voice, now, visit) if is_sure else replace(old, mismatched=not fits)
            put(connection, new)
        clear_log(connection)
    return new


def undo_visit(connection: Connection, visit: str) -> None:
    """Empty a print that a visit made, and clear a mismatch if its reading was the latest. Consents stand."""
    for each in select(connection, VoicePrint):
        if each.was_made_by(visit):
            put(connection, replace(each, model="", speech="", laugh="", mismatched=False, made_by=""))
    latest_reading = """SELECT visit FROM checks WHERE pseudonym = voices.pseudonym AND kind = 'reading'
        AND microphone != ? ORDER BY rowid DESC LIMIT 1"""
    query = f"UPDATE voices SET mismatched = 0 WHERE ({latest_reading}) = ?"
    connection.execute(query, (FILES_MICROPHONE, visit))


def set_everyday_speech(state_dir: Path, name: str, *, agreed: bool, now: float) -> None:
    """Change that one answer, for a person who has a print."""
    with open_store(state_dir, create=False) as connection, transaction(connection):
        _answer_everyday_speech(
            connection, state_dir, _require_print(connection, name), agreed=agreed, now=now
        )


def forget(state_dir: Path, name: str, *, now: float) -> None:
    """Erase a print, and end both consents. The person's profile, checks and daily statistics stay."""
    with open_store(state_dir, create=False) as connection:
        with transaction(connection):
            pseudonym = _require_print(connection, name).pseudonym
            connection.execute("DELETE FROM voices WHERE pseudonym = ?", (pseudonym,))
            consents.end(connection, state_dir, pseudonym, VOICE_PURPOSES, now)
        scrub(connection)


def _answer_everyday_speech(
    connection: Connection, state_dir: Path, stored: VoicePrint, *, agreed: bool, now: float
) -> VoicePrint:
    if agreed:
        consents.give(connection, stored.pseudonym, "everyday_speech", now)
    else:
        consents.end(connection, state_dir, stored.pseudonym, ["everyday_speech"], now)
    put(connection, answered := replace(stored, everyday_speech=agreed))
    return answered


def _require_print(connection: Connection, name: str) -> VoicePrint:
    person = find_person(connection, name)
    if person is None or (found := _print_of(connection, person.pseudonym)) is None:
        raise InputError(f"there is no voice print of {name!r}; see `laughline voice list`")
    return found


def _print_of(connection: Connection, pseudonym: str | None) -> VoicePrint | None:
    return next(iter(select(connection, VoicePrint, "pseudonym = ?", pseudonym)), None)


def _with_check(old: VoicePrint, voice: Voice, now: float, visit: str) -> VoicePrint:
    """Return a print that has moved toward a check's voice, and has taken from it any part that it lacked."""
    kept = old if old.model == voice.model else VoicePrint(pseudonym=old.pseudonym, refreshed=0)
    speech, encoded, laugh = unpack(kept.speech), kept.encoder_speech, unpack(kept.laugh)
    is_maker = not speech or (voice.encoder_speech and not encoded) or (voice.laugh and not laugh)
    if not laugh or likeness(laugh, voice.laugh) >= voice.laugh_threshold:  # others may laugh too
        laugh = _blend(laugh, voice.laugh)
    return replace(
        old,
        refreshed=int(now),
        model=voice.model,
        mismatched=False,
        made_by=f"{kept.made_by} {visit}".strip() if is_maker else kept.made_by,
        speech=pack(_moved(speech, voice.speech)) + pack(_moved(encoded, voice.encoder_speech)),
        laugh=pack(laugh),
    )


def _moved(old: Vector, new: Vector) -> Vector:
    """Blend two directions, and their lengths apart: a mean of two directions is shorter than either."""
    if not old or len(old) != len(new):
        return new or old
    blend, [length] = _blend(old, new), _blend((math.hypot(*old),), (math.hypot(*new),))
    scale = length / math.hypot(*blend)
    return tuple(value * scale for value in blend)


def _blend(old: Vector, new: Vector) -> Vector:
    if len(old) != len(new):
        return new or old
    return tuple(a + _NEW_SHARE * (b - a) for a, b in zip(old, new, strict=True))
