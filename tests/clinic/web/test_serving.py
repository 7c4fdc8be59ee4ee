"""The web app behind nginx, with a message that no cookie holds, and with its database down."""

import io
import random
import re
import ssl
from contextlib import ExitStack
from html import unescape
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, Request, build_opener

import pytest

from laughline_clinic.db.connection import open_clinic, writing
from laughline_clinic.web import users
from laughline_clinic.web.app import create_app
from tests.clinic.web.conftest import PASSWORD, Client
from tests.support import servers
from tests.support.commands import LAUGHLINE
from tests.support.environment import ROOT, program
from tests.support.pilot import background


def add_nurse(engine):
    with writing(engine) as connection:
        users.add_user(connection, "test", "nurse", PASSWORD, None)


def test_logging_in_works_behind_nginx_on_another_port_and_not_from_another_site(tmp_path):
    with open_clinic(str(tmp_path / "clinic.db")) as engine:
        add_nurse(engine)
    inner, url = servers.free_port(), f"https://127.0.0.1:{(outer := servers.free_port())}"
    (tmp_path / "s.toml").write_text(f"state_dir = '.'\n[clinic]\nurl = '{url}/'\n")
    location = re.search(r"location / \{.*?\}", (ROOT / "docs/fleet.md").read_text(), re.DOTALL)[0]
    temporary = [f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")]
    with servers.server_folder() as folder:
        certificate = servers.make_certificate(folder, "web")
        (folder / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid pid; error_log stderr notice; events {{}}
            http {{ access_log off; {" ".join(temporary)} server {{
                listen 127.0.0.1:{outer} ssl; ssl_certificate web.crt; ssl_certificate_key web.key;
                {location.replace("8481", str(inner))} }} }}"""
        )
        nginx = program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"
        web = *LAUGHLINE, "clinic", "serve", "--port", inner, "--settings", tmp_path / "s.toml"
        tls = HTTPSHandler(context=ssl.create_default_context(cafile=certificate))
        browser = build_opener(tls, HTTPCookieProcessor(), ProxyHandler({}))
        with (
            background(tmp_path / "nginx.log", *nginx, until="nginx/"),
            background(tmp_path / "web.log", *web, until="The clinic is at"),
        ):
            token = re.search(r'name="csrf_token" value="(.*?)"', browser.open(url).read().decode())[1]
            form = urlencode({"csrf_token": token, "name": "nurse", "password": PASSWORD}).encode()
            with pytest.raises(HTTPError, match="400"):
                browser.open(Request(f"{url}/login", form, {"Referer": "https://elsewhere.example/"}))
            page = browser.open(Request(f"{url}/login", form, {"Referer": f"{url}/login"}))
            assert (page.url, "Log out nurse" in page.read().decode()) == (f"{url}/", True)


def test_a_long_message_is_shown_whole_and_once_and_the_cookie_stays_small(tmp_path):
    rng = random.Random(0)
    titles = ["".join(chr(rng.randrange(0x4E00, 0x9FA5)) for _ in range(30)) for _ in range(100)]
    sheet = f"code,{','.join(titles)}\nP-1{',x' * len(titles)}\n".encode()
    with open_clinic(str(tmp_path / "clinic.db")) as engine:
        add_nurse(engine)
        (nurse := Client(create_app(engine))).log_in("nurse")
        response = nurse.post("/patients/import", file=(io.BytesIO(sheet), "register.csv"))
        assert len(response.headers["Set-Cookie"]) < 1000
        page = unescape(nurse.get(response.location).text)
        assert [title for title in titles if title not in page] == []
        assert titles[0] not in nurse.get(response.location).text


def test_with_postgresql_down_every_page_and_form_says_so():
    with ExitStack() as server, open_clinic(server.enter_context(servers.postgresql("-F"))()) as engine:
        add_nurse(engine)
        nurse, stranger = Client(app := create_app(engine)), Client(app)
        nurse.log_in("nurse")
        own, other = {"csrf_token": nurse.token()}, {"csrf_token": stranger.token()}
        server.close()
        responses = [
            nurse.get("/"),
            nurse.get("/nowhere"),
            nurse.http.post("/patients/import", data=own),
            nurse.http.post("/logout", data=own),
            nurse.http.post("/login", data={}),
            stranger.get("/login"),
            stranger.http.post("/login", data={**other, "name": "nurse", "password": PASSWORD}),
        ]
    assert [(each.status_code, "database does not answer" in each.text) for each in responses] == [
        (503, True)
    ] * len(responses)
