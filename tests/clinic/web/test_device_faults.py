import time

from laughline.data.snapshot import DeviceSnapshot
from laughline_clinic.register.archive import Archive
from tests.support.clinics import send


def test_a_devices_page_puts_its_faults_into_words(clinic, visit):
    client = visit("technician")
    assert "found wrong" not in client.get("/devices/home-1").text
    send(
        clinic,
        DeviceSnapshot(heartbeat=Archive(clinic).heartbeat("home-1")),
        now=time.time(),
        at=time.time(),
        faults=["not_enabled", "from_the_future"],
    )
    page = client.get("/devices/home-1").text
    assert "The listener will not start after a restart." in page
    assert "<code>sudo systemctl enable laughline</code>" in page
    assert "The device reports from_the_future." in page
