"""Keeps other web pages on the device from using the kiosk, and the kiosk from loading anything of theirs."""

import re

from flask import Flask, Response, abort, request

# Any other name may be a stranger's, made to resolve to this device.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "microphone=(), camera=()",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def protect(app: Flask) -> None:
    app.before_request(_refuse_foreigners)
    app.after_request(_add_headers)


def _refuse_foreigners() -> None:
    host = request.headers.get("Host", "")
    if not _OWN_HOST.fullmatch(host) or request.origin not in (None, f"http://{host}"):
        abort(403)
    is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if is_foreign and request.endpoint != "home.show":  # a link may lead to the home screen
        abort(403)


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
