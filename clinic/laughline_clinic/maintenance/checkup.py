"""`doctor` at a clinic: its services, database, disk, certificate, last backup, releases and mail."""

import shutil
import socket
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from sqlalchemy import func, select

from laughline.data.errors import LaughlineError
from laughline.data.faults import Finding, Result
from laughline.data.period import DAY_S
from laughline.data.wording import count, day_name, listed
from laughline.host import services
from laughline.host.settings import Settings
from laughline.link.transport import Account
from laughline_clinic.db.connection import DamagedError, open_clinic, sqlite_file
from laughline_clinic.db.copying import require_sound
from laughline_clinic.db.identity import clinic_id, lineage
from laughline_clinic.db.schema import audit
from laughline_clinic.fleet import repository
from laughline_clinic.fleet.certificate import is_named
from laughline_clinic.fleet.setup import CERTIFICATE_FILE, is_installed, setup_dir
from laughline_clinic.intake.exclusion import SecondCollectorError, only_collector
from laughline_clinic.maintenance import nightly
from laughline_clinic.maintenance.backup_file import BACKED_UP
from laughline_clinic.review.mail import check_mail

Outcome = tuple[Result, str]

_CONNECT_S = 10
_MIN_FREE_MB = 500
_RENEW_WITHIN = timedelta(days=180)  # a new certificate means a visit to every home
_MAX_BACKUP_AGE_S = 2 * DAY_S


def examine_clinic(settings: Settings) -> Iterator[Finding]:
    checks = {
        "services": _services,
        "database": _database,
        "disk": _disk,
        "certificate": _certificate,
        "backup": _backup,
        "releases": _releases,
        "mail": _mail,
    }
    for name, check in checks.items():
        try:
            yield Finding(name, *check(settings))
        except (LaughlineError, OSError) as error:
            yield Finding(name, "failed", " ".join(str(error).split()))


def _services(settings: Settings) -> Outcome:
    if is_installed(settings):
        if stopped := [unit for unit in services.CLINIC_UNITS if not services.is_running(unit)]:
            return "failed", f"not running: {listed(stopped)}; see `journalctl -u {stopped[0]}`"
        if services.is_failed(unit := "laughline-nightly.service"):
            return "failed", f"the last nightly backup failed; see `journalctl -u {unit}`"
    account = Account(settings)
    _require_answer("the broker", account, port := account.fleet.port)
    try:
        with only_collector(account):
            return "failed", "no collector is running; start `laughline collect`"
    except SecondCollectorError:
        return "ok", f"the broker answers on port {port}, and the collector is running"


def _require_answer(server: str, account: Account, port: int) -> None:
    """Connect as a device does, but with no login, which would drop the collector's connection."""
    host = account.fleet.broker
    try:
        with socket.create_connection((host, port), _CONNECT_S) as plain:
            account.tls.wrap_socket(plain, server_hostname=host).close()
    except OSError as error:
        raise LaughlineError(f"{server} at {host}:{port} cannot be reached ({error}); restart it") from error


def _database(settings: Settings) -> Outcome:
    try:
        with open_clinic(settings.clinic_database, create=False) as engine, engine.connect() as connection:
            require_sound(connection)
    except DamagedError:
        return "failed", f"it is damaged; restore the latest backup in {nightly.backup_dir(settings)}"
    return "ok", "it can be read"


def _disk(settings: Settings) -> Outcome:
    """Check the fuller of the database's disk and the backups'. A backup needs room for a copy."""
    file = sqlite_file(settings.clinic_database)
    needed_mb = _MIN_FREE_MB + (2 * file.stat().st_size >> 20 if file and file.exists() else 0)
    folders = file.parent if file else settings.state_path, nightly.backup_dir(settings)
    free_mb, folder = min((_free_mb(each), each) for each in folders)
    if free_mb < needed_mb:
        return "failed", f"{folder} has {free_mb:,} MB free, and needs {needed_mb:,}; delete other files"
    return "ok", f"{free_mb:,} MB free"


def _free_mb(folder: Path) -> int:
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    return shutil.disk_usage(nearest).free >> 20


def _certificate(settings: Settings) -> Outcome:
    path, host = setup_dir(settings) / CERTIFICATE_FILE, settings.clinic.host or ""
    if not is_named(pem := path.read_bytes(), host):
        return "failed", f"{path} is damaged, or is not in the name {host}"
    end, now = x509.load_pem_x509_certificate(pem).not_valid_after_utc, datetime.now(UTC)
    if end > now + _RENEW_WITHIN:
        return "ok", f"for {host}, until {day_name(end.date())}"
    advice = f"delete {path}, run `laughline clinic setup`, and add each device again"
    return "warning" if end > now else "failed", f"its last day is {day_name(end.date())}; {advice}"


def _backup(settings: Settings) -> Outcome:
    with open_clinic(settings.clinic_database, create=False) as engine, engine.connect() as connection:
        own = lineage(clinic_id(connection))
        began = connection.scalar(select(func.min(audit.c.at)))
        last = connection.scalar(select(func.max(audit.c.at)).filter_by(action=BACKED_UP))
    now, advice = time.time(), "run `laughline clinic nightly`, which says what is wrong if it fails"
    if now - (last or began or now) > _MAX_BACKUP_AGE_S:
        return "failed", f"none for {count(int((now - (last or began)) // DAY_S), 'day')}; {advice}"
    if others := [each.path for each in nightly.saved(settings) if each.lineage != own]:
        return "warning", (
            f"{others[0]} is an earlier database's. If that one was lost, restore it. Otherwise delete "
            "its backups, which no withdrawal reaches"
        )
    if last is None:
        return "warning", "none yet; run `laughline clinic nightly`"
    made = datetime.fromtimestamp(last).astimezone()
    return "ok", f"the last was made on {day_name(made.date())}, {made:%H:%M}"


def _releases(settings: Settings) -> Outcome:
    if not is_installed(settings):
        return "skipped", "only a clinic that is installed as services offers them"
    if not (offers := repository.offers(repository.FOLDER)):
        with open_clinic(settings.clinic_database, create=False) as engine, engine.connect() as connection:
            if repository.is_lost(connection):
                return "warning", f"none is here; {repository.OFFER_AGAIN}"
        return "skipped", "none has been offered"
    account = Account(settings)
    _require_answer(services.REPOSITORY_UNIT, account, services.repository_port(account.fleet.port))
    others = "the others" if len(offers) > 1 else "all devices"
    return "ok", "; ".join(f"{version} to {name or others}" for name, version in offers.items())


def _mail(settings: Settings) -> Outcome:
    if settings.mail is None:
        return "skipped", "the settings have no [mail] section"
    check_mail(settings.mail)
    return "ok", f"{settings.mail.host} takes mail for {listed(settings.mail.to)}"
