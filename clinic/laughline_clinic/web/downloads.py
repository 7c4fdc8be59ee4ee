"""The exports, as downloads."""

import io
import re
import time
from tempfile import TemporaryFile

from flask import Blueprint, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue

from laughline.analysis.findings import Request
from laughline.data.errors import InputError
from laughline.data.period import ALL_TIME, Period, today
from laughline.reports import csv, fhir
from laughline.reports.dictionary import write_dictionary
from laughline_clinic.register.archive import Archive
from laughline_clinic.review import exports
from laughline_clinic.web.context import clinicians_only, database, day, saw
from laughline_clinic.web.patients import asked_for

FILES = {
    "days.csv": "A row for each patient and day",
    "visits.csv": "A row for each guided check",
    "values.csv": "Every stored value, one in each row",
    "dictionary.csv": "What the measures, their units and the columns mean",
    "fhir.ndjson": "FHIR R4, for a hospital's record system",
}

pages = Blueprint("downloads", __name__)
pages.before_request(clinicians_only(lambda: None))


@pages.get("/downloads")
def index() -> ResponseReturnValue:
    return render_template("downloads.html", files=FILES)


@pages.get("/download")
def download() -> ResponseReturnValue:
    if (name := request.args.get("file", "")) not in FILES:
        abort(404)
    code = asked_for().code if request.args.get("code", "").strip() else None
    first, last = day("from"), day("to")
    if (period := Period(first or ALL_TIME.first, last or ALL_TIME.last)).length < 1:
        raise InputError("the first day is after the last")
    # On disk, since a clinic's export can outgrow memory. The file has no name, and goes when it is closed.
    text = io.TextIOWrapper(TemporaryFile(), encoding="utf-8", newline="")  # noqa: SIM115
    if name == "dictionary.csv":
        write_dictionary(text)
    elif name in ("days.csv", "visits.csv"):
        asked = Request(now=time.time(), first=first, last=last)
        exports.write_table(database(), name.removesuffix(".csv"), asked, text, patient=code)
    else:
        write = csv.write_csv if name == "values.csv" else fhir.write_fhir
        write(exports.every_value(Archive(database(), period=period), patient=code), period, text)
    (file := text.detach()).seek(0)
    saw("a download", patient=code, detail=name)
    parts = ["laughline", re.sub(r"[^\w.-]", "_", code or ""), str(today()), name]
    return send_file(file, as_attachment=True, download_name="-".join(filter(None, parts)), etag=False)
