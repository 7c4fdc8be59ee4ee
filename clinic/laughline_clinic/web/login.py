"""Logging in and out. Every other page needs a login."""

from flask import Blueprint, Flask, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user

from laughline_clinic.db import audit
from laughline_clinic.web import queue, users
from laughline_clinic.web.context import database

_NAME_LIMIT, _ADDRESS_LIMIT = "5 per 15 minutes", "30 per 15 minutes"  # of failed logins
_REFUSED = 401
_REVIEW_FIELDS = ("action", "days", "note", "reviewed", "back")
_MAX_ADDRESS = 1000  # characters. It waits in a cookie

pages = Blueprint("login", __name__)


class LoggedIn(UserMixin):  # type: ignore[misc]
    def __init__(self, user: users.User) -> None:
        self.name, self.role, self.id = user


def protect(app: Flask) -> None:
    LoginManager(app).user_loader(_load)
    # The app holds its limiter, which otherwise is collected.
    limiter = app.extensions["login_limiter"] = Limiter(get_remote_address, app=app, storage_uri="memory://")
    view = log_in
    for limit, key in (_NAME_LIMIT, _typed_name), (_ADDRESS_LIMIT, get_remote_address):
        view = limiter.limit(
            limit,
            key_func=key,
            methods=["POST"],
            deduct_when=lambda response: response.status_code == _REFUSED,
            error_message="There were too many failed logins. Wait 15 minutes, or ask for a new password.",
        )(view)
    app.add_url_rule("/login", "log_in", view, methods=["GET", "POST"])
    app.before_request(_require_login)
    app.register_blueprint(pages)


def log_in() -> ResponseReturnValue:
    if request.method != "POST":
        return _login_page()
    with database().begin() as connection:
        user = users.authenticate(connection, request.form["name"], request.form["password"])
        if user is None:  # what was typed as a name may be a password, so it is not logged
            audit.record(connection, request.remote_addr or "", "failed to log in")
        else:
            audit.record(connection, user.name, "logged in")
    if user is None:
        return _login_page(flag=request.form.get("flag"), failed=True), _REFUSED
    asked_for = session.get("asked_for")
    session.clear()
    session.permanent = True
    login_user(LoggedIn(user))
    if flag := request.form.get("flag"):
        return queue.review(flag)
    return redirect(asked_for or url_for("queue.show"), 303)


def _login_page(*, flag: str | None = None, failed: bool = False) -> str:
    """Render the form. Given a flag, it carries the request's review of it, to be saved after the login."""
    review = {name: request.form[name] for name in _REVIEW_FIELDS if flag and name in request.form}
    with database().connect() as connection:
        has_users = bool(users.list_users(connection))
    return render_template("login.html", failed=failed, has_users=has_users, flag=flag, review=review)


@pages.post("/logout")
def log_out() -> ResponseReturnValue:
    with database().begin() as connection:
        users.end_sessions(connection, current_user.name)  # a copy of the cookie ends too
    logout_user()
    return redirect(url_for("log_in"), 303)


def _typed_name() -> str:
    with database().connect() as connection:
        return users.login_key(connection, request.form.get("name", ""))


def _load(token: str) -> LoggedIn | None:
    with database().connect() as connection:
        return next(map(LoggedIn, users.list_users(connection, session=token)), None)


def _require_login() -> ResponseReturnValue | None:
    if request.endpoint == "log_in" or current_user.is_authenticated:
        return None
    if request.endpoint == "queue.review" and "action" in request.form and request.view_args:
        return _login_page(flag=request.view_args["key"])
    if request.method == "GET" and request.url_rule is not None and len(request.full_path) <= _MAX_ADDRESS:
        session["asked_for"] = request.script_root + request.full_path.removesuffix(
            "?"
        )  # one of the app's own pages
    return redirect(url_for("log_in"), 303)
