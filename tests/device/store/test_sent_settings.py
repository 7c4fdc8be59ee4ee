"""A running listener and touch page follow the settings that a clinic sends."""

from laughline.device.kiosk.app import create_app
from laughline.device.store.rollouts import Rollouts, write_rollouts
from laughline.host.settings import FleetSettings, QuietHours, Settings
from tests.support.rig import Rig


def test_sent_quiet_hours_close_the_microphone_and_their_end_opens_none_that_the_home_closed(tmp_path):
    rig = Rig(tmp_path, "2026-03-10T12:00", fleet=FleetSettings(), quiet_hours=[QuietHours("12:01", "13:00")])
    opened = []
    for sent in ({}, {"quiet_hours": "11:00-14:00"}, {}):
        write_rollouts(tmp_path, Rollouts(settings=sent))
        rig.run(7)
        opened.append(rig.microphone.is_open)
    write_rollouts(tmp_path, Rollouts(settings={"quiet_hours": "01:00-02:00"}))
    rig.run(45)
    assert [*opened, rig.microphone.is_open] == [True, False, True, False]


def test_the_touch_page_changes_its_language_without_a_restart(tmp_path):
    client = create_app(Settings(state_dir=str(tmp_path), fleet=FleetSettings())).test_client()
    assert '<html lang="en"' in client.get("/", follow_redirects=True).text
    write_rollouts(tmp_path, Rollouts(settings={"kiosk.language": "es"}))
    assert '<html lang="es"' in client.get("/", follow_redirects=True).text
