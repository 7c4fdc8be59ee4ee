"""Reads a cohort from devices' study exports, and a table of who is a patient."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from laughline.data.errors import InputError
from laughline.data.sounds import LAUGH
from laughline.data.study import StudyEvent
from laughline.features.settings import CepstralSettings
from laughline.link.study_file import read_study_file
from laughline.models.card import Labels as Origin
from laughline.spreadsheets.reading import name_rows, read_table
from laughline_export.data.cohort import Cohort, fingerprint, require_people
from laughline_export.data.laughs import LaughReader, with_common_inputs
from laughline_export.data.manifest import (
    ALIASES,
    PERSON_COLUMNS,
    only_one,
    read_persons,
    weakest_origin,
)


class _ExportedLaugh(NamedTuple):
    device: str
    elicitation: str
    event: StudyEvent


def read_exports(
    paths: Sequence[Path],
    people: Path,
    reader: LaughReader,
    elicitation: str | None = None,
    origin: Origin = "real",
) -> Cohort:
    """Return the exports' laughs.

    `people` is a manifest with no `path`, and a gap in its `site` is the device.
    """
    table = read_table(people, ["subject", "label"], ALIASES)
    persons = {person.subject.casefold(): person for person in read_persons(table)}
    found = _distinct_laughs(paths, reader.settings)
    source = ", ".join(path.name for path in paths)
    elicitation = only_one(source, "elicitation", {laugh.elicitation for laugh in found}, elicitation)
    found = [laugh for laugh in found if laugh.elicitation == elicitation]
    heard = {laugh.event.pseudonym.casefold(): laugh.event.pseudonym for laugh in found}
    if unknown := sorted(pseudonym for name, pseudonym in heard.items() if name not in persons):
        raise InputError(f"{people}: no row gives the label of {', '.join(unknown[:8])}")
    require_people(people, [person for name, person in persons.items() if name in heard])
    rows, notes = [], table.unused(PERSON_COLUMNS)
    for device, _, event in found:
        person = persons[event.pseudonym.casefold()]
        person = replace(person, site=person.site or device, fingerprint=fingerprint(event.features))
        rows.append((person, reader.without_audio(event.measures, event.features)))
    if silent := [person.row for name, person in persons.items() if name not in heard]:
        notes.append(f"The exports hold no {elicitation} laughs for {name_rows(silent)} of {people.name}.")
    return with_common_inputs(
        Cohort(reader.inputs, rows, source, weakest_origin(table, origin), notes, elicitation)
    )


def _distinct_laughs(paths: Sequence[Path], wanted: CepstralSettings) -> list[_ExportedLaugh]:
    """Return each laugh once, since a later export repeats an earlier one.

    What any file takes back is left out.
    """
    exports = [(path, snapshot) for path in paths for snapshot in read_study_file(path)]
    withdrawals = [each for _, snapshot in exports for each in snapshot.withdrawals if not each.is_namesake]
    discarded = {check for _, snapshot in exports for each in snapshot.discards for check in each.measures}
    found: dict[tuple[float, ...], _ExportedLaugh] = {}
    for path, snapshot in exports:
        if wanted != CepstralSettings(wanted.bank):
            raise InputError(
                f"{path}: its features have other settings, and it has no audio to compute these"
            )
        tasks = {check.id: check.kind for check in snapshot.checks if check.sound is LAUGH}
        for event in snapshot.study_events:
            is_taken_back = event.check_id in discarded or any(map(event.is_covered_by, withdrawals))
            if is_taken_back or event.check_id not in tasks or event.is_unfit_laugh:
                continue
            if len(values := event.features.get(wanted.bank, [])) != len(wanted.names):
                raise InputError(f"{path}: a laugh of {event.pseudonym} lacks some of its features")
            laugh = _ExportedLaugh(
                snapshot.heartbeat.store, tasks[event.check_id].removesuffix("_laugh"), event
            )
            first = found.setdefault(tuple(values), laugh).event
            if first.pseudonym != event.pseudonym:
                raise InputError(f"{path}: one laugh is under both {first.pseudonym} and {event.pseudonym}")
    return [found[key] for key in sorted(found, key=lambda key: (found[key].event.pseudonym, key))]
