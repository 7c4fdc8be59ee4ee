import re
import time

import pytest
from msgspec.structs import replace

from laughline.data.period import DAY_S
from laughline_clinic.db.connection import open_clinic, writing
from laughline_clinic.register.changes import changing
from laughline_clinic.register.patients import enrol
from laughline_clinic.review.overviews import refresh
from laughline_clinic.web import users
from laughline_clinic.web.app import create_app
from tests.support.clinics import assign, send
from tests.support.homes import REAL, check, days_ago, live_home

PASSWORD = "three plain words"


class Client:
    """A browser that fills in each form's CSRF token."""

    def __init__(self, app):
        self.http = app.test_client()
        self.get = self.http.get

    def token(self):
        return re.search(r'name="csrf_token" value="(.*?)"', self.get("/login").text)[1]

    def post(self, path, **fields):
        return self.http.post(path, data={"csrf_token": self.token(), **fields})

    def log_in(self, name, password=PASSWORD):
        return self.post("/login", name=name, password=password)


@pytest.fixture
def clinic(database):
    """PD-007 has screened positive, and their device's microphone has died."""
    with open_clinic(database) as engine:
        positive = check("c", time.time() - 4 * DAY_S, pseudonym="f00d", model=REAL.id, score=0.91, score_n=3)
        home = live_home(8, check_every=0, outages=((2, 0, "microphone_dead"),))
        send(engine, replace(home, checks=[positive], models=[REAL]), now=time.time(), version="9.9.9")
        assign(engine, "home-1", "PD-007", days_ago(20), "f00d")
        with changing(engine, "test") as register:
            enrol(register, "PD-007", note="lives by the mill")
        with writing(engine) as connection:
            for role in users.ROLES:
                users.add_user(connection, "test", role, PASSWORD, role)
        refresh(engine, time.time())
        yield engine


@pytest.fixture
def visit(clinic):
    app = create_app(clinic)

    def as_user(name=None):
        client = Client(app)
        assert name is None or client.log_in(name).status_code == 303
        return client

    as_user.app = app
    return as_user
