"""Whether a device upgrades, when, and whether it keeps the release."""

from importlib.metadata import version

import pytest

from laughline.data.errors import InputError, LaughlineError
from laughline.device.system import diagnosis, installation
from laughline.device.system.upgrades import choice
from laughline.device.system.upgrades.health import judged
from laughline.device.system.upgrades.history import FINISH, UpgradeAttempt, UpgradeHistory
from laughline.host.services import PREFIX
from tests.support.checks import Visit
from tests.support.environment import program
from tests.support.rig import Rig

KEY = "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nmDME\n-----END PGP PUBLIC KEY BLOCK-----\n"


@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [
        (set(), set(), "installed"),
        ({"microphone", "link"}, {"microphone", "link"}, "installed"),
        (set(), {"noise floor", "clock"}, "installed"),
        (set(), {"link", "next upgrade"}, "interrupted"),
        (set(), {"microphone"}, "interrupted"),
        ({"service"}, {"service", "listener"}, "failed"),
        (set(), {"link", "laughline-sync.service"}, "failed"),
        ({"microphone"}, {"doctor"}, "failed"),
    ],
)
def test_a_release_is_blamed_only_for_what_it_broke(before, after, outcome):
    assert judged("0.4.0", failing_before=before, failing_after=after).outcome == outcome


def test_a_bad_release_is_tried_once_and_one_that_is_cut_short_three_times():
    history = UpgradeHistory([UpgradeAttempt("0.4.0", "failed")])
    assert not history.may_try("0.4.0")
    for _ in range(3):
        assert history.may_try("0.4.1")
        history.attempts.append(UpgradeAttempt("0.4.1"))
    assert not history.may_try("0.4.1")


def test_doctor_warns_of_a_release_that_was_undone_until_a_later_one_is_in():
    history = UpgradeHistory([judged("0.4.0+deb13", failing_before=set(), failing_after={"screen"})])
    history.tried_by = version("laughline")
    (finding,) = diagnosis.last_upgrades(history)
    assert (finding.result, finding.fault) == ("warning", "upgrade_undone")
    assert "screen; it waits for a later release" in finding.text
    history.tried_by = "0.2.0"
    assert [each.result for each in diagnosis.last_upgrades(history)] == ["ok"]


def test_a_release_that_was_undone_does_not_hide_that_security_updates_fail():
    history = UpgradeHistory([UpgradeAttempt("0.4.0", "failed")], version("laughline"), trouble="none came")
    assert [each.fault for each in diagnosis.last_upgrades(history)] == ["upgrade_undone", "upgrade_blocked"]


def test_nothing_is_removed_during_an_upgrade(tmp_path):
    program("systemd-sysusers")
    installation.install([installation.LISTENER], microphone=None, root=tmp_path, prefix=PREFIX)
    (tmp_path / "etc/systemd/system" / FINISH).touch()
    with pytest.raises(LaughlineError, match="under way"):
        installation.remove(purge=False, root=tmp_path, prefix=PREFIX)
    assert (tmp_path / "etc/systemd/system" / installation.LISTENER).exists()


def test_the_listener_says_when_a_check_is_under_way(tmp_path):
    rig = Rig(tmp_path)
    rig.run(2)
    assert not rig.ask("state")["is_checking"]
    visit = Visit(rig)
    assert rig.ask("state")["is_checking"]
    rig.ask("check_cancel", id=visit.id, why="closed")
    assert not rig.ask("state")["is_checking"]


def test_upgrades_are_off_until_chosen_and_the_choice_outlasts_an_upgrade(tmp_path):
    def install():
        installation.install([installation.LISTENER], microphone=None, root=tmp_path, prefix=PREFIX)

    def files():
        return {
            path.name for path in tmp_path.glob("etc/**/*") if "upgrade" in path.name or "apt" in path.parts
        }

    program("systemd-sysusers")
    (key := tmp_path / "key.asc").write_text(KEY, "utf-8-sig", newline="\r\n")
    install()
    assert not files()
    with pytest.raises(LaughlineError, match="Debian package"):
        choice.accept(key, tmp_path)

    (tmp_path / "opt/laughline").mkdir(parents=True)
    (marker := tmp_path / "opt/laughline/debian-package").touch()
    (secret := tmp_path / "secret.asc").write_text(KEY + KEY.replace("PUBLIC", "PRIVATE"))
    with pytest.raises(InputError, match="not a public key"):
        choice.accept(secret, tmp_path)
    choice.accept(key, tmp_path)
    (tmp_path / "etc/systemd/system" / choice.NIGHTLY).write_text("of an earlier release")
    install()
    assert "service upgrade" in (tmp_path / "etc/systemd/system" / choice.NIGHTLY).read_text()
    assert (tmp_path / "etc/systemd/system/timers.target.wants" / choice.TIMER).is_symlink()
    assert (tmp_path / "etc/laughline/release-key.asc").read_bytes() == KEY.encode()

    installation.remove(purge=False, root=tmp_path, prefix=PREFIX)
    assert files() == {"apt", "apt.conf.d"}
    assert marker.exists(), "the package's files are apt's to remove"
