"""Reads a cohort from devices' study exports, and a table of who is a patient."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from laughline.data.errors import InputError
from laughline.device.store.study_export import ExportedLaugh, StudyExport, read_export
from laughline.features.settings import CepstralSettings
from laughline.models.card import Labels as Origin
from laughline.spreadsheets.reading import name_rows, read_table
from laughline_export.data.cohort import Cohort, fingerprint, require_people
from laughline_export.data.laughs import LaughReader
from laughline_export.data.manifest import (
    ALIASES,
    PERSON_COLUMNS,
    only_one,
    read_persons,
    weakest_origin,
)


def read_exports(
    paths: Sequence[Path],
    people: Path,
    reader: LaughReader,
    elicitation: str | None = None,
    origin: Origin = "real",
) -> Cohort:
    """`people` has the columns of a manifest but for `path`. A gap in `site` is filled with the device."""
    table = read_table(people, ["subject", "label"], ALIASES)
    persons = {person.subject.casefold(): person for person in read_persons(table)}
    found = _distinct_laughs(paths, reader.settings)
    source = ", ".join(path.name for path in paths)
    elicitation = only_one(source, "elicitation", {laugh.elicitation for _, laugh in found}, elicitation)
    found = [(export, laugh) for export, laugh in found if laugh.elicitation == elicitation]
    heard = {laugh.pseudonym.casefold(): laugh.pseudonym for _, laugh in found}
    if unknown := sorted(pseudonym for name, pseudonym in heard.items() if name not in persons):
        raise InputError(f"{people}: no row gives the label of {', '.join(unknown[:8])}")
    require_people(people, [person for name, person in persons.items() if name in heard])
    rows, notes = [], table.unused(PERSON_COLUMNS)
    for export, laugh in found:
        person = persons[laugh.pseudonym.casefold()]
        person = replace(person, site=person.site or export.device, fingerprint=fingerprint(laugh.features))
        rows.append((person, reader.without_audio(laugh.features, laugh.pitch_hz or 0.0, laugh.voiced_share)))
    if silent := [person.row for name, person in persons.items() if name not in heard]:
        notes.append(f"The exports hold no {elicitation} laughs for {name_rows(silent)} of {people.name}.")
    return Cohort(reader.inputs, rows, source, weakest_origin(table, origin), notes, elicitation)


def _distinct_laughs(
    paths: Sequence[Path], wanted: CepstralSettings
) -> list[tuple[StudyExport, ExportedLaugh]]:
    """A device's later export repeats its earlier one, so each laugh is taken once."""
    found: dict[tuple[float, ...], tuple[StudyExport, ExportedLaugh]] = {}
    exports = {path: read_export(path) for path in paths}
    withdrawn = {pseudonym for export in exports.values() for pseudonym in export.withdrawn}
    rejoined = {pseudonym for pseudonym in withdrawn if _has_rejoined(pseudonym, exports.values())}
    for path, export in exports.items():
        if export.settings.get(wanted.bank) != wanted:
            raise InputError(
                f"{path}: its features have other settings, and it has no audio to compute these"
            )
        withdrawn_since = withdrawn - rejoined.intersection(export.withdrawn)
        for laugh in (laugh for laugh in export.laughs if laugh.pseudonym not in withdrawn_since):
            _, first = found.setdefault(tuple(laugh.features[wanted.bank]), (export, laugh))
            if first.pseudonym != laugh.pseudonym:
                raise InputError(f"{path}: one laugh is under both {first.pseudonym} and {laugh.pseudonym}")
    return [found[key] for key in sorted(found, key=lambda key: (found[key][1].pseudonym, key))]


def _has_rejoined(pseudonym: str, exports: Iterable[StudyExport]) -> bool:
    """Whether every export made since a person's withdrawal shares one new laugh of theirs.

    Exports have no date, so one that lacks it may follow a second withdrawal.
    """
    since = [
        {repr(laugh.features) for laugh in export.laughs if laugh.pseudonym == pseudonym}
        for export in exports
        if pseudonym in export.withdrawn
    ]
    return bool(set.intersection(*since))
