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

    Only speech is sure enough to show that it was them. If it does not match, the print is marked instead,
    as is a new one whose reader sounds like another resident.
    """
    with open_store(state_dir) as connection:
        with transaction(connection):
            if (old := _print_of(connection, pseudonym)) is None or not voice.speech:
                return old
            speech, laugh = (unpack(old.speech), unpack(old.laugh)) if old.model == voice.model else ((), ())
            others = select(connection, VoicePrint, "pseudonym != ?", pseudonym)
            is_theirs = voice.fits(old) if speech else not any(map(voice.fits, others))
            if not is_theirs:
                new = replace(old, mismatched=True)
            else:
                made_by = old.made_by if speech else visit
                if not laugh or likeness(laugh, voice.laugh) >= voice.laugh_threshold:  # others may laugh too
                    laugh = _blend(laugh, voice.laugh)
                encoded = _moved(old.encoder_speech if speech else (), voice.encoder_speech)
                moved = replace(voice, speech=_moved(speech, voice.speech), encoder_speech=encoded)
                new = replace(old, refreshed=int(now), model=voice.model, mismatched=False, made_by=made_by)
                new = replace(new, speech=moved.packed_speech, laugh=pack(laugh))
            put(connection, new)
        clear_log(connection)
    return new


def undo_visit(connection: Connection, visit: str) -> None:
    """Empty a print that a visit made, and clear a mismatch if its reading was the latest. Consents stand."""
    emptied = "model = '', speech = '', laugh = '', mismatched = 0, made_by = ''"
    connection.execute(f"UPDATE voices SET {emptied} WHERE made_by = ? AND made_by != ''", (visit,))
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
