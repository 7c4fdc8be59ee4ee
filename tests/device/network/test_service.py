import os

import pytest

from laughline.data.errors import InputError
from laughline.device.network.service import RECONNECT_EVERY_S, NetworkService
from laughline.device.network.stick import NOTE_FILE

FILE = "network: New\npassword: new password"


class Running:
    def __init__(self, *, is_locked=False):
        self._now = 0
        self.service = NetworkService(is_locked=is_locked, seconds=lambda: self._now)

    def after(self, seconds):
        self._now += seconds
        self.service.tick().result()


def test_it_never_gives_up_on_any_network_that_it_knows(air, stick):
    air.add_router("New", "new password")
    (stick / "laughline-wifi.txt").write_text(FILE)
    (running := Running()).after(0)
    (stick / "used-laughline-wifi.txt").unlink()
    for name in ("New", "Old router"):
        air.add_router(name, "refuses while it restarts")
    air.drop()
    for _ in range(20):
        running.after(RECONNECT_EVERY_S)
    assert air.current is None
    air.add_router("New", "new password")
    for _ in range(4):
        running.after(RECONNECT_EVERY_S)
    assert (air.current, len(air.profiles)) == ("New", 2)


def test_a_profile_that_cannot_be_read_does_not_stop_it_reconnecting(air):
    air.drop()
    air.add_unreadable_profile()
    Running().after(RECONNECT_EVERY_S)
    assert air.current == "Old router"


def test_a_stick_that_is_left_in_is_tried_again_only_while_there_is_no_network(air, stick):
    (stick / "laughline-wifi.txt").write_text(FILE)
    (running := Running()).after(0)
    (stick / NOTE_FILE).unlink()
    air.add_router("New", "new password")
    running.after(RECONNECT_EVERY_S)
    assert (air.current, (stick / NOTE_FILE).exists()) == ("Old router", False)
    air.drop()
    running.after(RECONNECT_EVERY_S)
    assert air.current == "New"


def test_a_stick_that_is_left_in_does_not_undo_a_later_choice_after_a_restart(air, stick):
    air.add_router("New", "new password")
    air.add_router("Earlier")
    (earlier := stick / "laughline wifi.txt").write_text("network: Earlier")
    os.utime(earlier, (0, 0))
    (stick / "laughline-wifi.txt").write_text(FILE)
    Running().after(0)
    assert air.current == "New"
    air.join_old_router()
    Running().after(0)
    assert air.current == "Old router"
    assert (stick / "used-laughline-wifi.txt").read_text() == FILE


def test_a_waiting_rooms_device_takes_no_network_from_a_stick_or_its_socket_but_reconnects(air, stick):
    air.add_router("New", "new password")
    (stick / "laughline-wifi.txt").write_text(FILE)
    running = Running(is_locked=True)
    with pytest.raises(InputError, match="walk-up"):
        running.service.answer({"command": "scan"})
    air.drop()
    running.after(RECONNECT_EVERY_S)
    assert (air.current, (stick / NOTE_FILE).exists()) == ("Old router", False)
