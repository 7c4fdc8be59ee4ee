"""The flags that ask staff to say whose something is, or to finish a withdrawal."""

from collections.abc import Iterator
from datetime import date

from sqlalchemy import select

from laughline.data.consent import PURPOSES, stopped_at
from laughline.data.flags import Flag
from laughline.data.period import DAY_S, UNNAMED_ZONE, local_day, zone_named
from laughline.data.snapshot import owner
from laughline.data.wording import count, day_name, listed
from laughline_clinic.db.schema import patients
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.changes import names_code
from laughline_clinic.register.contents import proposed_person
from laughline_clinic.register.placement import Part
from laughline_clinic.register.treatments import read_treatments

_SETUP_DAYS = 3  # from an assignment to a new device's first word
_COPY_SEEN_S = 2 * DAY_S  # a refused device tries again many times a day
_MAX_NAMED = 4  # people


def of_device(archive: Archive, name: str, now: float) -> Iterator[Flag]:
    """Yield the flags of a device that was never heard, has a double, or should be out of use."""
    if name not in archive.stores:
        yield from _never_heard(archive, name, now)
    else:
        yield from _contested(archive, name)
        yield from _out_of_use(archive, name, now)
    for row in archive.refusals:
        if (row.device, row.fault) == (name, "copied_card") and now - row.last_at < _COPY_SEEN_S:
            reason = (
                "Its memory card, or a copy, is sending from another computer, and is refused. Run "
                "`laughline adopt` on that one if the home is to use it from now on, or else `laughline "
                "erase`."
            )
            yield Flag(kind="copied_card", onset=local_day(row.last_at, archive.zone(name)), reason=reason)


def unassigned(part: Part, before: Part | None, *, is_current: bool) -> Iterator[Flag]:
    """Yield the flag of a stay that is nobody's, if it has data or has just begun."""
    stay = part.stay
    if stay.patient or _has_only_patients_checks(part):
        return
    days = part.snapshot.days_with_data()
    if days or (is_current and not stay.ended_for):
        name, onset = part.store.name_of(stay), min(days, default=part.store.days_of(stay).first)
        reason = (
            f"The stay {name} has no patient. It has data of {count(len(days), 'day')}, from "
            f"{day_name(onset)}. Assign it, or close this if it is a walk-up kiosk's or a test."
        )
        if before and before.stay.patient and onset <= (before.stay.first_day or date.min):
            reason += (
                " It began by the day from which its last patient was given the stay before it. If that one "
                "was a test or another home's, give it to nobody."
            )
        yield Flag(kind="unassigned", series=name, onset=onset, reason=reason)


def of_stay(part: Part, code: str, *, has_stopped: bool) -> Iterator[Flag]:
    """Yield what a patient's clinician must settle or know of one stay."""
    stay, name = part.stay, part.store.name_of(part.stay)
    if stay.patient == code:
        yield from _undecided(part, name)
    if guessed := [who for who in stay.people_of(code) if not stay.links[who].is_confirmed]:
        reason = (
            f"An earlier release took person {listed(guessed)} to be the patient, and nobody has confirmed "
            "it. Open the device's page, and confirm or correct that."
        )
        yield Flag(
            kind="unplaced", series=f"{name}/guessed", onset=part.store.days_of(stay).first, reason=reason
        )
    yield from _withdrawals(part, code)
    if not has_stopped:  # or the register knows already
        yield from _stops(part, code)


def of_note(archive: Archive, code: str) -> Iterator[Flag]:
    """Yield a flag for as long as a patient's note names someone who withdrew."""
    if not archive.withdrawn:
        return
    with archive.connect() as connection:
        notes = [connection.scalar(select(patients.c.note).filter_by(code=code)) or ""]
        note = "\n".join(notes + [each.note for each in read_treatments(connection, code)])
    if times := [
        archive.departures[each].at for each in archive.withdrawn if note and names_code(note, each)
    ]:
        onset = local_day(max(times), zone_named(UNNAMED_ZONE))
        reason = (
            f"A note in their details or events names a patient who withdrew on {day_name(onset)}. "
            "Correct it."
        )
        yield Flag(kind="after_withdrawal", onset=onset, reason=reason)


def _never_heard(archive: Archive, name: str, now: float) -> Iterator[Flag]:
    if (waiting := archive.expected.get(name)) is None:
        return
    if (waited := (local_day(now, archive.zone(name)) - waiting.first_day).days) >= _SETUP_DAYS:
        reason = (
            f"No word from it in the {count(waited, 'day')} since it was assigned, on "
            f"{day_name(waiting.first_day)}. Check the spelling of its name."
        )
        yield Flag(kind="silent", onset=waiting.first_day, reason=reason)


def _contested(archive: Archive, name: str) -> Iterator[Flag]:
    doubts = archive.contested(name)
    for store in (each for each in archive.stores[name] if each.id in doubts):
        days = store.days_of(store.stays[0])
        reason = (
            f"Some data waits, because {doubts[store.id]}. It is the stay {store.store_id}, last heard from "
            f"on {day_name(days.last)}. Open the device's page, and say which device or patient it is."
        )
        yield Flag(kind="held", series=store.store_id, onset=days.first, reason=reason)


def _out_of_use(archive: Archive, name: str, now: float) -> Iterator[Flag]:
    # Only the stay that it is in now counts, so that nobody is sent to another patient's home.
    current, retired = archive.current(name, now), archive.retired.get(name, date.max)
    if current.days.last > retired:
        reason = f"It was retired on {day_name(retired)}, yet sent word on {day_name(current.days.last)}."
        yield Flag(kind="retired", onset=retired, reason=reason)
    departure = archive.departures.get(current.stay.patient)
    if departure and name not in archive.expected and not archive.contested(name):
        onset = local_day(departure.at, archive.zone(name))
        reason = (
            f"Its patient left on {day_name(onset)}, and nothing newer that it sends is kept. If it is still "
            "in their home, collect it."
        )
        yield Flag(kind="withdrawn", onset=onset, reason=reason)


def _undecided(part: Part, name: str) -> Iterator[Flag]:
    snapshot, first_seen = part.snapshot, dict[str, int]()
    for row in (*snapshot.consents, *snapshot.checks, *snapshot.events):
        if (who := owner(row)) and who not in part.stay.links:
            at = getattr(row, "at", None) or getattr(row, "hour", 0)
            first_seen[who] = min(at, first_seen.get(who, at))
    if not first_seen:
        return
    people = listed(sorted(first_seen)) if len(first_seen) <= _MAX_NAMED else count(len(first_seen), "person")
    since = day_name(local_day(min(first_seen.values()), snapshot.zone))
    advice = "say who each is"
    if proposed_person(part.store, part.stay, part.people, part.withdrawn):
        advice = "confirm that this is the patient"
    reason = (
        f"Nobody has said who {people} is, so their data has waited since {since}. Open the "
        f"device's page, and {advice}."
    )
    # Each newcomer opens it again.
    series = f"{name}/{max(first_seen, key=first_seen.__getitem__)}"
    yield Flag(
        kind="unplaced",
        series=series,
        onset=local_day(min(first_seen.values()), snapshot.zone),
        reason=reason,
    )


def _withdrawals(part: Part, code: str) -> Iterator[Flag]:
    """Yield the withdrawals of a patient's person, and of the unlinked people who may have been them."""
    stay, device = part.stay, part.store.device
    for each in part.snapshot.withdrawals:
        whose = stay.owner(each.pseudonym) if each.pseudonym in stay.links else stay.patient
        onset = local_day(each.at, part.snapshot.zone)
        if whose == code and each.is_namesake:
            reason = (
                f"On {day_name(onset)}, after {device} was erased, someone withdrew under the name that "
                "person "
                f"{each.pseudonym} had. Nothing of this patient's was deleted. If it was them, withdraw them "
                "here."
            )
            yield Flag(kind="withdrawal", series=f"{each.at}/namesake", onset=onset, reason=reason)
        elif whose == code and each.scope == "all":
            reason = (
                f"A person withdrew consent on {device} on {day_name(onset)}, and their own data is erased. "
                "If that was the patient, withdraw them in the register to erase the rest."
            )
            yield Flag(kind="withdrawal", series=str(each.at), onset=onset, reason=reason)


def _stops(part: Part, code: str) -> Iterator[Flag]:
    for who in part.stay.people_of(code):
        if (ended_at := stopped_at(part.snapshot.consents, who, "checks")) is not None:
            onset = local_day(ended_at, part.snapshot.zone)
            reason = f"They stopped {PURPOSES['checks']} on {day_name(onset)}, and left what they had given."
            yield Flag(kind="withdrawal", series=f"{ended_at}/stop", onset=onset, reason=reason)


def _has_only_patients_checks(part: Part) -> bool:
    """Whether a stay is a study's past checks, of which nothing waits."""
    snapshot = part.snapshot
    is_all_linked = all(each.pseudonym in part.stay.links for each in snapshot.checks)
    return bool(snapshot.checks) and is_all_linked and not (snapshot.hours or snapshot.days)
