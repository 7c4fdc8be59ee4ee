"""Puts the pages together."""

import secrets
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from flask import Flask, Response, current_app, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import AnonymousUserMixin
from flask_wtf import CSRFProtect
from flask_wtf.csrf import CSRFError
from jinja2 import ChoiceLoader, PackageLoader, StrictUndefined
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError
from werkzeug.exceptions import HTTPException

from laughline.data.consent import PURPOSES
from laughline.data.errors import InputError
from laughline.data.faults import describe_fault
from laughline.data.flags import KINDS
from laughline.data.patients import DIAGNOSES, PARTS, SCALES, STATES
from laughline.data.period import today
from laughline.data.treatments import TREATMENT_KINDS
from laughline.host.logs import log
from laughline.reports.html.cohort import STATUSES
from laughline.reports.html.pages import PAGE_GLOBALS
from laughline_clinic.register.changes import ConfirmationError
from laughline_clinic.web import devices, downloads, login, manual, messages, patient_changes, patients, queue
from laughline_clinic.web import log as log_pages
from laughline_clinic.web.context import is_clinician, seen

MAX_UPLOAD_BYTES = 5 * 2**20
_IDLE = timedelta(minutes=60)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_PAGE_GLOBALS = {
    "KINDS": KINDS,
    "DIAGNOSES": DIAGNOSES,
    "STATUSES": STATUSES,
    "PURPOSES": PURPOSES,
    "SCALES": SCALES,
    "PARTS": PARTS,
    "STATES": STATES,
    "TREATMENT_KINDS": TREATMENT_KINDS,
    "is_clinician": is_clinician,
    "today": today,
    "seen": seen,
}


def create_app(engine: Engine, *, url: str | None = None) -> Flask:
    """Return the app. `url` is the address by which users reach it, if a web server stands in front."""
    app = Flask(__name__, static_folder=None)
    app.config.update(
        DATABASE=engine,
        PUBLIC_URL=url,
        SECRET_KEY=secrets.token_bytes(32),  # never stored, so a restart logs everyone out
        SESSION_COOKIE_NAME="laughline-clinic",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=(url or "").startswith("https:"),
        PERMANENT_SESSION_LIFETIME=_IDLE,
        WTF_CSRF_TIME_LIMIT=None,  # it ends with the session
        WTF_CSRF_SSL_STRICT=False,  # `_refuse_other_sites` checks the Referer instead
        MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES,
    )
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_loader = ChoiceLoader(
        [PackageLoader("laughline_clinic.web"), PackageLoader("laughline.reports.html")]
    )
    app.jinja_env.globals |= PAGE_GLOBALS | _PAGE_GLOBALS
    app.jinja_env.filters["fault"] = describe_fault
    app.jinja_env.filters["moment"] = lambda at: (
        f"{datetime.fromtimestamp(at, UTC).astimezone():%-d %b %Y, %H:%M}"
    )
    messages.attach(app)
    app.before_request(_refuse_other_sites)
    login.protect(app)
    CSRFProtect(app)
    app.before_request(_refuse_nul)
    app.before_request(_note_seen)
    app.register_error_handler(ConfirmationError, _ask)
    app.after_request(_add_headers)
    app.register_error_handler(DBAPIError, _no_database)
    for kind in (InputError, HTTPException):
        app.register_error_handler(kind, _trouble)
    for module in (queue, log_pages, patients, patient_changes, devices, downloads, manual):
        app.register_blueprint(module.pages)
    return app


def _note_seen() -> None:
    """Read the latest change before the page's data, so that a form never claims to have seen more."""
    if request.method == "GET":
        seen()


def _ask(question: ConfirmationError) -> ResponseReturnValue:
    """Show what a change would do, with a form that sends it again."""
    fields = [(name, value) for name, value in request.form.items(multi=True) if name != "csrf_token"]
    if "code" in request.form and request.blueprint == patient_changes.pages.name:
        back = url_for("patients.show", code=request.form["code"])
    elif request.view_args and "name" in request.view_args:
        back = url_for("devices.show", name=request.view_args["name"])
    else:
        back = url_for("log.show")
    return render_template("confirm.html", question=str(question), fields=fields, back=back), 409


def _refuse_other_sites() -> None:
    """Refuse a form that came over TLS from another host's page. nginx may pass on no port, or no host."""
    if request.method != "POST" or not request.is_secure:
        return
    own = {_host_name(request.host_url), _host_name(current_app.config["PUBLIC_URL"])} - {None}
    if _host_name(request.referrer) not in own:
        raise CSRFError


def _host_name(url: str | None) -> str | None:
    try:
        return urlsplit(url or "").hostname
    except ValueError:
        return None


def _refuse_nul() -> None:
    """Refuse a NUL character, which PostgreSQL's text cannot hold."""
    if "\0" in request.path or any("\0" in value for value in request.values.values()):
        raise InputError("the request holds a NUL character")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _trouble(error: Exception) -> ResponseReturnValue:
    status, title, detail = 400, "That could not be done", f"{str(error)[:1].upper()}{str(error)[1:]}."
    if isinstance(error, CSRFError):
        detail = "The form was too old, or came from another site. Load the page again."
    elif isinstance(error, HTTPException):
        status, title, detail = error.code or 500, error.name, error.description or ""
    try:
        return render_template("trouble.html", title=title, detail=detail), status
    except DBAPIError as fault:  # the page looks up who is logged in
        return _no_database(fault)


def _no_database(error: DBAPIError) -> ResponseReturnValue:
    """Say that the database is down, on a page that does not need it."""
    log.error("%s", error.orig)
    page = current_app.jinja_env.get_template("trouble.html").render(
        title="The database does not answer",
        detail="Try again in a few minutes, or ask the technician.",
        current_user=AnonymousUserMixin(),
    )
    return page, 503
