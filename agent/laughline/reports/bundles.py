"""Packs FHIR entries into transaction bundles, each small enough for a server and whole by itself."""

from collections.abc import Iterable, Iterator

from laughline.reports.observations import Json
from laughline.reports.retractions import with_tag

MAX_ENTRIES = 500


def bundles(devices: Iterable[dict[str, Json]]) -> Iterator[Json]:
    """Pack each device's entries, given by `fullUrl`. A bundle repeats the entries that its own refer to."""
    packed: dict[str, Json] = {}
    for entries in devices:
        for url, entry in entries.items():
            needed = {each: entries[each] for each in _referred_to(entry)} | {url: entry}
            is_full = len(packed) + len(needed.keys() - packed.keys()) > MAX_ENTRIES
            if is_full or _is_deleted_by(packed, entry):
                yield _bundle(packed)
                packed = {}
            packed |= needed
    yield _bundle(packed)


def _is_deleted_by(packed: dict[str, Json], entry: Json) -> bool:
    """Whether a bundle deletes by a resource's tag. One transaction may not delete it and write it too."""
    tags = entry.get("resource", {}).get("meta", {}).get("tag", ())
    return any(with_tag(tag["system"], tag["code"]) in packed for tag in tags)


def _referred_to(entry: Json) -> list[str]:
    resource = entry.get("resource", {})
    references = [*resource.get("focus", ()), resource.get("subject"), resource.get("device")]
    return [each["reference"] for each in references if each]


def _bundle(entries: dict[str, Json]) -> Json:
    return {"resourceType": "Bundle", "type": "transaction"} | (
        {"entry": list(entries.values())} if entries else {}
    )
