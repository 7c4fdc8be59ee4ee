"""Packs FHIR entries into transaction bundles, each small enough for a server and whole by itself."""

from collections.abc import Iterable, Iterator

from laughline.reports.observations import Json

MAX_ENTRIES = 500


def bundles(devices: Iterable[dict[str, Json]]) -> Iterator[Json]:
    """Pack each device's entries, given by `fullUrl`. A bundle repeats the entries that its own refer to."""
    packed: dict[str, Json] = {}
    for entries in devices:
        for url, entry in entries.items():
            needed = {each: entries[each] for each in _referred_to(entry)} | {url: entry}
            if len(packed) + len(needed.keys() - packed.keys()) > MAX_ENTRIES:
                yield _bundle(packed)
                packed = {}
            packed |= needed
    yield _bundle(packed)


def _referred_to(entry: Json) -> list[str]:
    resource = entry.get("resource", {})
    references = [*resource.get("focus", ()), resource.get("subject"), resource.get("device")]
    return [each["reference"] for each in references if each]


def _bundle(entries: dict[str, Json]) -> Json:
    return {"resourceType": "Bundle", "type": "transaction"} | (
        {"entry": list(entries.values())} if entries else {}
    )
