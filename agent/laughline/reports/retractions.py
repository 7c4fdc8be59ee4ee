"""The FHIR entries that delete from a server what an earlier export put there."""

from laughline.data.snapshot import DeviceSnapshot
from laughline.data.sounds import SCORE
from laughline.reports.observations import SYSTEM, Json, searched, stable_uuid


def deletions(snapshot: DeviceSnapshot, prefix: str) -> dict[str, Json]:
    """Return conditional deletes, by their URL. `prefix` starts the keys of the stay's observations.

    No two of these searches find the same resource, which a transaction forbids.
    """
    urls = [
        f"Observation?identifier={SYSTEM}:observation|{stable_uuid(prefix, check, measure)}"
        for discard in snapshot.discards
        for check, measures in discard.measures.items()
        for measure in (*measures, SCORE.name)
    ]
    for withdrawal in snapshot.withdrawals:
        if withdrawal.scope != "all" or withdrawal.is_namesake:
            continue
        if withdrawal.pseudonym:  # they may have been exported as a patient, or under their pseudonym
            urls.append(_tagged("person", withdrawal.pseudonym))
            urls.append(f"Observation?subject:Patient.{_identifier(withdrawal.pseudonym)}")
            urls.append(f"Patient?{_identifier(withdrawal.pseudonym)}")
        elif snapshot.patient:
            urls += [_tagged("room", snapshot.patient), f"Patient?{_identifier(snapshot.patient)}"]
        else:  # a room that was exported before it was anyone's
            urls.append(_tagged("stay", snapshot.heartbeat.store))
    urls += [f"Patient?{_identifier(code)}" for code in snapshot.former_codes]
    return {url: {"request": {"method": "DELETE", "url": url}} for url in urls}


def with_tag(system: str, code: str) -> str:
    """Return the search for the observations that have a tag."""
    return f"Observation?_tag={system}|{searched(code)}"


def _tagged(name: str, code: str) -> str:
    return with_tag(f"{SYSTEM}:{name}", code)


def _identifier(code: str) -> str:
    return f"identifier={SYSTEM}:patient|{searched(code)}"
