"""A nurse's morning, in a real browser, on the demonstration."""

import re
import subprocess

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.commands import LAUGHLINE
from tests.support.environment import program

MARKUP = '<b id="injected">&amp;'


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    command = [*LAUGHLINE, "demo", "--clinic", "--port", "0", "--out", tmp_path_factory.mktemp("demo")]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            browser = playwright.chromium.launch(executable_path=program("chromium"))
            tab = browser.new_page(base_url=url)
            tab.set_default_timeout(90_000)
            expect.set_options(timeout=60_000)
            tab.goto("/")
            assert Axe().run(tab).generate_snapshot() == ""
            tab.get_by_label("Name").fill("clinician")
            tab.get_by_label("Password").fill(server.stdout.readline().split()[-1])
            tab.get_by_role("button", name="Log in").click()
            tab.wait_for_url(f"{url}/")
            yield tab
        finally:
            server.terminate()


def test_a_flag_is_acknowledged_with_a_note_and_leaves_the_queue(tab):
    tab.goto("/")
    clinical, technical = (tab.get_by_role("region", name=name) for name in ("Clinical", "Technical"))
    expect(technical).to_contain_text("No word from the device for 9 days")
    flag = clinical.locator(".group").filter(has_text="SIM-06").get_by_role("listitem")
    flag.get_by_text("Review").click()
    flag.get_by_label("Note").fill(MARKUP)
    flag.get_by_label("Note").press("Enter")  # which only starts a line
    flag.get_by_role("button", name="Acknowledge").click()
    expect(tab.get_by_role("status")).to_contain_text("acknowledged")
    expect(clinical).not_to_contain_text("SIM-06")
    tab.get_by_role("link", name="Acknowledged 1").click()
    tab.get_by_role("link", name="SIM-06").click()
    expect(tab.get_by_role("region", name="Flags")).to_contain_text(f"clinician acknowledged it. {MARKUP}")


def test_a_silent_device_is_not_listed_as_merely_listening(tab):
    tab.goto("/devices")
    expect(tab.get_by_role("row").filter(has_text="Silent")).to_contain_text("home-02")


def test_a_spreadsheet_is_imported_and_its_patient_found_and_given_a_device(tab):
    tab.goto("/patients")
    tab.get_by_text("Import a spreadsheet").click()
    sheet = "Pilot\n\nStudy code;Born;Gender;Notes\nA/1 é;1949;F;next to the mill\n".encode()
    tab.get_by_label("CSV or xlsx file").set_input_files(
        {"name": "p.csv", "mimeType": "text/csv", "buffer": sheet}
    )
    tab.get_by_role("button", name="Import").click()
    expect(tab.get_by_role("status")).to_contain_text("Read 1 patient")
    tab.get_by_label("Search").fill("MILL")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("row")).to_have_count(2)
    tab.get_by_role("link", name="A/1 é").click()
    for name, is_unheard in ("home08", True), ("home-08", False):
        tab.get_by_text("Assign a device", exact=True).click()
        tab.get_by_label("Device's name").fill(name)
        tab.get_by_role("button", name="Assign").click()
        if not is_unheard:
            expect(tab.get_by_role("alert")).to_contain_text("from SIM-08 to A/1 é")
            tab.get_by_role("button", name="Yes, go ahead").click()
        expect(tab.get_by_role("link", name=name)).to_be_visible()
        assert ("check its spelling" in tab.get_by_role("status").inner_text()) == is_unheard
    tab.get_by_role("link", name="Download their data").click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download").click()
    assert download.value.path().read_text().startswith("patient,age,sex,diagnosis,day,")


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/patients",
        "/patient?code=SIM-01",
        "/devices",
        "/devices/home-02",
        "/downloads",
        "/log",
        "/patient/withdraw?code=SIM-01",
        "/help/clinic.md",
    ],
)
def test_a_page_passes_axe_and_reads_on_a_phone_a_tablet_and_paper(tab, path):
    tab.goto(path)
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for media, width in ("print", 695), ("screen", 768), ("screen", 360):
        tab.emulate_media(media=media)
        tab.set_viewport_size({"width": width, "height": 900})
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        boxes = tab.evaluate(
            "[...document.querySelectorAll('text')].map(each => each.getBoundingClientRect().height)"
        )
        assert min(filter(None, boxes), default=11) >= 11
    assert Axe().run(tab).generate_snapshot() == ""
    tab.set_viewport_size({"width": 1200, "height": 900})


def test_the_manuals_tables_stand_apart(tab):
    tab.goto("/help/evidence.md")
    first, second = (table.bounding_box() for table in tab.locator("table").all()[:2])
    assert second["y"] - first["y"] - first["height"] >= 16
