"""The findings of a device's home, and of a patient across their devices."""

from dataclasses import replace as changed

from msgspec.structs import replace
from sqlalchemy import Connection, select

from laughline.analysis.findings import Findings, Request
from laughline.analysis.pools import Pool
from laughline.data.patients import PARKINSONS
from laughline.data.snapshot import DeviceSnapshot, joined, owner
from laughline.data.visits import FILES_MICROPHONE
from laughline_clinic.db.schema import checks, patients
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.patients import read_ratings
from laughline_clinic.register.placement import Part
from laughline_clinic.register.treatments import read_treatments

# The lists that a microphone heard, each with its field for a person.
_HEARD = {
    "hours": None,
    "checks": "pseudonym",
    "days": "subject",
    "abstentions": "subject",
    "events": "subject",
}


def home_parts(archive: Archive, name: str, request: Request) -> list[Part]:
    """Return the stay that a device was in on the period's last day, and its patient's others there."""
    current = archive.current(name, request.now, request.last).stay
    return [
        part
        for part in archive.parts(name)
        if part.stay == current or (current.patient and part.stay.patient == current.patient)
    ]


def home_findings(archive: Archive, name: str, request: Request, person: str | None = None) -> Findings:
    """Return the findings of one of a device's homes. Given a person, other people are left out."""
    parts = home_parts(archive, name, request)
    snapshot = joined([part.snapshot for part in parts])
    if person is not None:
        snapshot = snapshot.of_person(person)
    # Use the latest heartbeat, so that a stay which has ended does not read as a silent device.
    beat = replace(snapshot.heartbeat, at=archive.heartbeat(name).at)
    codes = {
        who: f"Patient {link.patient}"
        for part in parts
        for who, link in part.stay.links.items()
        if link.patient
    }
    owners = {who: part.stay.owner(who) for part in parts for who in ("", *part.people)}
    request = _with_register(archive, changed(request, names=codes), owners, [name])
    return Findings(replace(snapshot, heartbeat=beat), request, by_file=archive.by_file(name))


def patient_findings(
    archive: Archive, code: str, request: Request, home: Findings | None = None
) -> Findings | None:
    """Return None if nothing of a patient's has arrived.

    If `home` holds just their rows, what was worked out for it serves.
    """
    if not (snapshots := archive.of_patient(code)):
        return None
    whole = replace(joined([_as_one_person(each) for each in snapshots]), patient=code)
    has_device = any(
        archive.current(each.device, request.now, request.last).stay.patient == code for each in snapshots
    )
    named = changed(request, names={code: f"Patient {code}"})
    found = Findings(
        whole,
        _with_register(archive, named, {"": code, code: code}, [each.device for each in snapshots]),
        by_file=archive.by_file(whole.device),
        is_monitored=has_device and code not in archive.departures,
    )
    if home is not None and _is_judged_alike(home, found) and _is_all_of(home, snapshots):
        found.every_day = home.every_day
        found.rates = {_as_patients(pool, home.device, code): daily for pool, daily in home.rates.items()}
        found.trends = [
            each._replace(pool=_as_patients(each.pool, home.device, code)) for each in home.trends
        ]
    return found


def _with_register(archive: Archive, request: Request, owners: dict[str, str], devices: list[str]) -> Request:
    """Add what the clinic knows. `owners` has the patient of each pseudonym, and of "" for the room."""
    codes = set(owners.values())
    with archive.connect() as connection:
        query = select(patients.c.code).where(patients.c.code.in_(codes), patients.c.diagnosis == PARKINSONS)
        diagnosed = set(connection.scalars(query))
        # Treatments apply to every series, so only where all of them are one patient's.
        only = codes.pop() if len(codes) == 1 else ""
        return changed(
            request,
            diagnosed={who for who, code in owners.items() if code in diagnosed},
            treatments=read_treatments(connection, only) if only else (),
            ratings=read_ratings(connection, patient=only)[only] if only else (),
            arrivals=_arrivals(connection, [each.id for name in devices for each in archive.stores[name]]),
        )


def _arrivals(connection: Connection, stores: list[int]) -> dict[str, float]:
    """Return when each check with an untrusted clock was received."""
    query = select(*checks.c["id", "received_at"]).where(
        checks.c.store.in_(stores), ~checks.c.clock_trusted, checks.c.received_at.is_not(None)
    )
    return {row.id: row.received_at for row in connection.execute(query)}


def _as_one_person(snapshot: DeviceSnapshot) -> DeviceSnapshot:
    """Put a patient's code in place of their pseudonyms, and each device's name beside its microphones."""
    microphones = {row.microphone for name in _HEARD for row in getattr(snapshot, name)}
    own = {each: _microphone_of(snapshot.device, each) for each in microphones}
    lists = {}
    for name, person in _HEARD.items():
        rows = [replace(row, microphone=own[row.microphone]) for row in getattr(snapshot, name)]
        lists[name] = [
            replace(row, **{person: snapshot.patient}) if person and getattr(row, person) else row
            for row in rows
        ]
    consents = [replace(each, pseudonym=each.pseudonym and snapshot.patient) for each in snapshot.consents]
    return replace(snapshot, consents=consents, **lists)


def _as_patients(pool: Pool, device: str, code: str) -> Pool:
    return replace(pool, microphone=_microphone_of(device, pool.microphone), subject=pool.subject and code)


def _microphone_of(device: str, microphone: str) -> str:
    """Name a microphone with its device, since two devices' may be alike in name."""
    return microphone if microphone in ("", FILES_MICROPHONE) else f"{microphone} of {device}"


def _is_judged_alike(home: Findings, patient: Findings) -> bool:
    return (
        (home.heartbeat, home.is_monitored) == (patient.heartbeat, patient.is_monitored)
        and home.new_baselines == patient.new_baselines
        and bool(home.request.diagnosed) == bool(patient.request.diagnosed)
    )


def _is_all_of(home: Findings, snapshots: list[DeviceSnapshot]) -> bool:
    """Whether the snapshots are one store's, and have every row of the home and at most one person."""
    theirs, *others = snapshots
    people = {owner(row) for row in (*theirs.checks, *theirs.days, *theirs.events)} - {"", None}
    is_same = all(getattr(theirs, name) == getattr(home.history, name) for name in _HEARD)
    return is_same and theirs.device == home.device and not others and len(people) <= 1
