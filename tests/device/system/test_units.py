import configparser
import re
import subprocess
from pathlib import Path

import pytest

from laughline.data.errors import LaughlineError
from laughline.device.system import installation
from laughline.host.settings import load_settings
from tests.support.environment import ROOT, program

UNITS = sorted((ROOT / "systemd").glob("*.service"))


def verify(tmp_path, name, text):
    (tmp_path / name).write_text(re.sub(r"[/\w-]*/opt/laughline/bin/\w+", "/bin/true", text))
    command = [program("systemd-analyze"), "verify", "--recursive-errors=no", tmp_path / name]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("unit", UNITS, ids=lambda unit: unit.name)
def test_systemd_accepts_the_unit_and_would_not_accept_a_misspelt_one(tmp_path, unit):
    result = verify(tmp_path, unit.name, unit.read_text())
    assert result.returncode == 0, result.stderr
    assert verify(tmp_path, unit.name, unit.read_text().replace("Restart=", "Restrat=")).returncode


def test_the_listener_is_confined():
    unit = ROOT / "systemd/laughline.service"
    report = subprocess.check_output(
        [program("systemd-analyze"), "security", "--offline=true", unit], text=True
    )
    assert float(re.search(r"exposure level.*: (\d+\.\d)", report)[1]) <= 2.0
    parsed = configparser.ConfigParser(strict=False)
    parsed.read(unit)
    required = {"Type": "notify", "PrivateNetwork": "yes", "LimitCORE": "0", "MemorySwapMax": "0"}
    required |= {"OOMPolicy": "continue", "LimitMEMLOCK": "infinity"}
    assert {key: parsed["Service"][key] for key in required} == required


def test_only_the_kiosk_reaches_the_service_that_may_change_the_network():
    units = {unit.stem: configparser.ConfigParser(strict=False) for unit in UNITS}
    for unit in UNITS:
        units[unit.stem].read(unit)
    for key, holder in (("User", "laughline-network"), ("SupplementaryGroups", "laughline-kiosk")):
        having = [name for name, unit in units.items() if "laughline-network" in unit["Service"].get(key, "")]
        assert having == [holder]
    assert units["laughline-network"]["Service"]["PrivateNetwork"] == "yes"


def test_install_upgrade_and_remove_keep_settings_and_state(tmp_path):
    program("systemd-sysusers")
    where = {"root": tmp_path, "prefix": Path("/srv/laughline")}
    installation.install([installation.LISTENER, installation.KIOSK], microphone='Mic "A" \\ ñ', **where)
    settings, units = tmp_path / "etc/laughline/laughline.toml", tmp_path / "etc/systemd/system"
    assert load_settings(settings).microphone == 'Mic "A" \\ ñ'
    assert "laughline" in (tmp_path / "etc/passwd").read_text()
    assert "ExecStart=/srv/laughline/bin/laughline listen" in (units / "laughline.service").read_text()
    assert len(list(units.glob("*.wants/laughline*"))) == 3
    drop_ins = sorted((tmp_path / "etc").rglob("[0-9]0-laughline-*"))
    assert {path.name for path in drop_ins} == {path.name for path in ROOT.glob("systemd/[0-9]0-*")}

    settings.write_text(edited := settings.read_text() + "retention_days = 30\n")
    (state := tmp_path / "var/lib/laughline").mkdir(parents=True)
    installation.install([installation.LISTENER], microphone=None, **where)
    with pytest.raises(LaughlineError, match=r"\[fleet\]"):
        installation.install([installation.SYNC], microphone=None, **where)
    installation.remove(purge=False, **where)
    assert (list(units.rglob("laughline*")), settings.read_text(), state.exists()) == ([], edited, True)
    assert not any(path.exists() for path in drop_ins)


def test_a_program_that_the_service_could_not_reach_is_refused(tmp_path):
    with pytest.raises(LaughlineError, match="systemd/install"):
        installation.install(
            [installation.LISTENER], microphone=None, root=tmp_path, prefix=Path("/home/pi/venv")
        )
    assert not list(tmp_path.iterdir())
