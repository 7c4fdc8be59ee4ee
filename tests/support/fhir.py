"""A FHIR server's transactions, as far as the export uses them."""

import json
import re
from urllib.parse import unquote

from fhirclient.models.bundle import Bundle


class FhirServer:
    def __init__(self):
        self.resources = {}  # by fullUrl, which the export makes from the identifier

    def take(self, lines):
        for line in lines.splitlines():
            Bundle(bundle := json.loads(line))
            entries = bundle.get("entry", [])
            deleted = [
                url
                for each in entries
                if "resource" not in each
                for url in self._search(each["request"]["url"])
            ]
            written = {each["fullUrl"]: each["resource"] for each in entries if "resource" in each}
            assert len({*deleted, *written}) == len(deleted) + len(written), "a transaction's entries overlap"
            self.resources = {
                url: each for url, each in self.resources.items() if url not in deleted
            } | written

    def names(self, kind):
        return sorted(
            each["identifier"][0]["value"] for each in self.resources.values() if each["resourceType"] == kind
        )

    def observations(self):
        """Return whose each is: the identifier of its patient, or of its room if it has none."""
        found = [each for each in self.resources.values() if each["resourceType"] == "Observation"]
        return [self._name(each.get("focus", [each["subject"]])[0]) for each in found]

    def _name(self, reference):
        return self.resources[reference["reference"]]["identifier"][0]["value"]

    def _search(self, url):
        kind, parameter, system, value = re.fullmatch(r"(\w+)\?(.*?)=(.*?)\|(.*)", url).groups()
        value = unquote(value)
        for key, each in self.resources.items():
            subject = self.resources.get(each.get("subject", {}).get("reference"), {})
            found = {
                "identifier": each["identifier"],
                "_tag": each.get("meta", {}).get("tag", []),
                "subject:Patient.identifier": subject.get("identifier", []),
            }[parameter]
            codes = {(one["system"], one.get("value", one.get("code"))) for one in found}
            if each["resourceType"] == kind and (system, value) in codes:
                yield key
