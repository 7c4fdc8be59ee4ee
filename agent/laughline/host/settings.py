"""The one TOML file of settings, validated as it is read."""

import os
from collections.abc import Collection
from datetime import datetime, time
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
import platformdirs
from msgspec import Meta, Struct, field

from laughline.data.errors import InputError
from laughline.data.fields import DEVICE_NAME
from laughline.data.sounds import TASKS

SYSTEM_SETTINGS = Path("/etc/laughline/laughline.toml")
SETTINGS_VARIABLE = "LAUGHLINE_SETTINGS"
# In the state folder: a clinic's database, where no other is named, and the account that `join` keeps.
CLINIC_FILE, LINK_FOLDER = "clinic.db", "link"
ACCOUNT_FILE, LINK_FILES = "account.json", {"password_file": "password", "ca_file": "broker.crt"}
LOOPBACK, WEB_PORT = "127.0.0.1", 8481

Address = Annotated[str, Meta(pattern=r"\A[^\s,]+@[^\s,]+\Z")]
ClockTime = Annotated[str, Meta(pattern=r"^([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d)?$")]
Text = Annotated[str, Meta(min_length=1)]


class _SettingsTable(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class QuietHours(_SettingsTable, frozen=True):
    start: ClockTime
    end: ClockTime

    def __post_init__(self) -> None:
        if _clock_time(self.start) == _clock_time(self.end):
            raise ValueError("start and end must differ")

    def __contains__(self, moment: time) -> bool:
        start, end = _clock_time(self.start), _clock_time(self.end)
        return start <= moment < end if start < end else moment >= start or moment < end


def _clock_time(text: str) -> time:
    return time(*map(int, text.split(":")))  # type: ignore[arg-type]


class KioskSettings(_SettingsTable, frozen=True):
    walk_up: bool = False  # participant codes instead of profiles, and no ambient listening
    issued_codes: bool = False  # a new code must be one that the clinic issued, and the clinic is told it
    profiles: list[Annotated[str, Meta(pattern=r"^[^\x00-\x1f]*\w[^\x00-\x1f]*$", max_length=60)]] = []
    language: Annotated[str, Meta(pattern="^(en|es|it)$")] = "en"
    tasks: Annotated[tuple[str, ...], Meta(min_length=1)] = ("vowel", "reading", "laughs")
    check_every_days: Annotated[int, Meta(ge=0, le=366)] = 7  # 0: no check is ever said to be due
    read_aloud: bool = False
    videos: str | None = None
    headphones: bool = False
    study: bool = False  # whether to ask for study consent
    idle_seconds: Annotated[int, Meta(ge=20, le=2_000_000)] = 120  # a browser's timer holds no more
    laughs_wanted: Annotated[int, Meta(ge=1, le=50)] = 5
    laugh_seconds: Annotated[int, Meta(ge=5, le=1800)] = 90

    def __post_init__(self) -> None:
        known = sorted({task.guide for task in TASKS.values()} - {""})
        if len(set(self.tasks).intersection(known)) < len(self.tasks):
            raise ValueError(f"`tasks` may name {', '.join(known)}, each at most once")
        if self.issued_codes and not self.walk_up:
            raise ValueError("`issued_codes` needs `walk_up = true`")


class FleetSettings(_SettingsTable, frozen=True):
    broker: str = ""
    port: Annotated[int, Meta(ge=1, le=65535)] = 8883
    username: Annotated[str, Meta(pattern=DEVICE_NAME)] | None = None  # also its name at the clinic
    password_file: str | None = None
    ca_file: str | None = None
    every_minutes: Annotated[int, Meta(ge=1, le=1440)] = 60
    receipt_seconds: Annotated[int, Meta(ge=1, le=3600)] = 120  # how long to wait for the collector
    clinic_key: str | None = None  # that checks the clinic's rollouts. Without it, none is taken


class ClinicSettings(_SettingsTable, frozen=True):
    database: Text | None = None
    host: Text | None = None  # the name by which devices reach the broker
    setup_dir: Text | None = None  # the broker's files, and the key that signs rollouts
    url: Annotated[str, Meta(pattern=r"^https?://\S+$")] | None = None  # by which users reach the web app
    backup_dir: Text | None = None  # of the nightly backups
    retention_days: Annotated[int, Meta(ge=30, le=36_500)] | None = None


class MailSettings(_SettingsTable, frozen=True):
    to: Annotated[list[Address], Meta(min_length=1)]
    sender: Address
    host: Text = "localhost"
    port: Annotated[int, Meta(ge=1, le=65535)] = 25
    username: Text | None = None
    password_file: Text | None = None


class Settings(_SettingsTable, frozen=True):
    state_dir: Text | None = None
    microphone: Text | None = None
    channel: Annotated[int, Meta(ge=1, le=16)] | None = None  # without it, the one that hears the room
    time_zone: str | None = None
    quiet_hours: list[QuietHours] = field(default_factory=list)
    trust_clock: bool = False  # for a device with a clock battery and no time service
    retention_days: Annotated[int, Meta(ge=1, le=36_500)] = 1825
    kiosk: KioskSettings = KioskSettings()
    fleet: FleetSettings | None = None
    clinic: ClinicSettings = ClinicSettings()
    mail: MailSettings | None = None

    def __post_init__(self) -> None:
        if self.time_zone is not None:
            try:
                ZoneInfo(self.time_zone)
            except (ZoneInfoNotFoundError, ValueError, OSError):
                message = f"`time_zone` {self.time_zone!r} is not a name such as Europe/Madrid"
                raise ValueError(message) from None

    @property
    def state_path(self) -> Path:
        if self.state_dir:
            return Path(self.state_dir).expanduser()
        return platformdirs.user_state_path("laughline")

    @property
    def clinic_database(self) -> str:
        return self.clinic.database or str(self.state_path / CLINIC_FILE)

    @property
    def is_clinic(self) -> bool:
        """Whether these are the settings that `clinic setup` wrote."""
        return self.clinic.setup_dir is not None

    @property
    def zone(self) -> ZoneInfo:
        """The home's time zone: the setting, or else the system's."""
        if self.time_zone is not None:
            return ZoneInfo(self.time_zone)
        import tzlocal

        try:
            return tzlocal.get_localzone()
        except (ZoneInfoNotFoundError, ValueError) as error:
            message = "the system's time zone has no name such as Europe/Madrid; set `time_zone`"
            raise InputError(message) from error

    def is_quiet(self, unix_time: float) -> bool:
        return any(datetime.fromtimestamp(unix_time, self.zone).time() in hours for hours in self.quiet_hours)


def load_settings(
    path: Path | None = None, *, only: Collection[str] | None = None, state_dir: Path | None = None
) -> Settings:
    """Read the first of: the file given, $LAUGHLINE_SETTINGS, the user's file, and the system's.

    With `only`, other keys are passed over, right or wrong.
    """
    settings = _read(path, only)
    if state_dir is not None:
        settings = msgspec.structs.replace(settings, state_dir=str(state_dir))
    return with_joined_account(settings)


def with_joined_account(settings: Settings) -> Settings:
    """Return the settings with the account that `join` kept, in place of any in the settings file."""
    folder = settings.state_path / LINK_FOLDER
    try:
        account = msgspec.json.decode((folder / ACCOUNT_FILE).read_bytes(), type=dict[str, object])
        account |= {key: str(folder / name) for key, name in LINK_FILES.items()}
        fleet = msgspec.to_builtins(settings.fleet or FleetSettings()) | account
        return msgspec.structs.replace(settings, fleet=msgspec.convert(fleet, FleetSettings))
    except (OSError, msgspec.DecodeError):  # nothing about the link may stop the listener, or a mute
        return settings


def _read(path: Path | None, only: Collection[str] | None) -> Settings:
    if path is None and os.environ.get(SETTINGS_VARIABLE):
        path = Path(os.environ[SETTINGS_VARIABLE])
    if path is None:
        usual = (platformdirs.user_config_path("laughline") / "laughline.toml", SYSTEM_SETTINGS)
        path = next(filter(os.path.exists, usual), None)
    if path is None:
        return Settings()
    try:
        table = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"))
        table = {key: value for key, value in table.items() if only is None or key in only}
        settings = msgspec.convert(msgspec.to_builtins(table), Settings)  # TOML's own times become text
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {str(error).replace('`$.', '`')}") from error
    if settings.state_dir is None:
        return settings
    # Every command must find the same folder, wherever it is run from.
    return msgspec.structs.replace(settings, state_dir=str(path.absolute().parent / settings.state_path))
