"""`laughline mute`, `unmute`, `erase` and `adopt`."""

import re
import time
from functools import partial

import click

from laughline.cli.state import warn_if_no_state
from laughline.cli.status import describe_state
from laughline.device.listener import household
from laughline.device.listener.mute import MAX_MUTE_S
from laughline.device.store import machine
from laughline.device.store.database import holds_state, open_store, require_state
from laughline.device.store.study_export import remembered_exports
from laughline.host.settings import Settings
from laughline.terminal.options import settings_options

_MUTE_SETTINGS = ("state_dir", "trust_clock", "time_zone")  # a typo in another must not block a mute
_UNIT_S = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_PART = re.compile(
    r"(\d+(?:[.,]\d{1,2})?) *(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?) *"
)


def parse_duration(text: str) -> float:
    words = text.strip().lower()
    seconds = sum(float(number.replace(",", ".")) * _UNIT_S[unit[0]] for number, unit in _PART.findall(words))
    if _PART.sub("", words) or not 0 < seconds <= MAX_MUTE_S:
        raise click.BadParameter(f"{text!r} is not a duration such as 30m, 2h or 1h30m, of up to a year")
    return seconds


@click.command()
@click.argument("duration", required=False)
@click.option("--for", "option", metavar="DURATION", help="Such as 30m or 2h. Without it, until `unmute`.")
@partial(settings_options, only=_MUTE_SETTINGS)
def mute(duration: str | None, option: str | None, settings: Settings) -> None:
    """Close the microphone. The mute survives a reboot."""
    warn_if_no_state(settings)
    text = duration if option is None else option
    listener = household.mute(settings, None if text is None else parse_duration(text))
    click.echo("\n".join([f"The device is {describe_state(listener, settings)}.", *listener.problems]))


@click.command()
@settings_options
def unmute(settings: Settings) -> None:
    """Open the microphone again."""
    warn_if_no_state(settings)
    listener = household.unmute(settings)
    state = describe_state(listener, settings)
    click.echo("\n".join([f"Unmuted. The device is {state}.", *listener.problems]))


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@settings_options
def erase(yes: bool, settings: Settings) -> None:
    """Erase everything that the device has heard, and all profiles, checks and study features."""
    if not holds_state(settings.state_path):
        click.echo(f"Nothing is stored in {settings.state_path}, so nothing was erased.")
        return
    if not yes:
        click.confirm(f"Erase everything stored in {settings.state_path}? This cannot be undone.", abort=True)
    exports = [path for path in remembered_exports(settings.state_path) if path.exists()]
    household.erase(settings)
    click.echo("Erased. Reports that were saved elsewhere, and what a clinic has received, are not affected.")
    click.echo("A new stay has begun. A clinic keeps what comes from now on apart, until it is assigned.")
    click.echo(
        "To have a clinic erase a person's data, run `laughline consent withdraw NAME`. It still works."
    )
    for path in exports:
        click.echo(f"This export of study features is still there; delete it if it should go too: {path}")


@click.command()
@click.confirmation_option(
    "--yes",
    "-y",
    prompt="Is this card in the same home as before, and its old computer out of use?",
    help="Do not ask first.",
)
@settings_options
def adopt(settings: Settings) -> None:
    """Say that a memory card in another computer is still in the same home, so that it sends again."""
    require_state(settings.state_path)
    with open_store(settings.state_path) as connection:
        machine.adopt(connection, settings.state_path, time.time())
    click.echo(
        "Adopted. The clinic takes this computer's data as the same home's, and no longer the old one's."
    )
