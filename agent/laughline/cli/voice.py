"""`laughline voice`: the voice prints by which a device knows its residents."""

import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import click

from laughline.cli.state import warn_if_no_state
from laughline.data.period import local_day
from laughline.data.records import Person
from laughline.data.voices import VoicePrint
from laughline.data.wording import count
from laughline.device.store import voices
from laughline.device.store.people import consent_days, consents_of
from laughline.host.settings import Settings
from laughline.models.registry import find_model
from laughline.terminal.options import PATH, echo_json, json_option, settings_options

_PRINT_QUESTION = (
    "A voice print is a list of numbers by which this device knows a voice. It holds no sound and no words, "
    "and it never leaves the device.\nDoes {} agree to one, so that their laughs are counted as theirs?"
)
_SPEECH_QUESTION = (
    "Everyday speech means the minutes spoken, and daily averages of pitch, loudness, pauses and pace. No "
    "words are kept.\nDoes {} also agree that these are taken from their talk, and shown to their clinic?"
)


@click.group()
def voice() -> None:
    """Enrol, list and forget the residents' voice prints."""


@voice.command()
@click.argument("name")
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option(
    "--everyday-speech/--no-everyday-speech",
    default=None,
    help="Whether they also agree that their talk is measured. --yes alone does not answer this.",
)
@click.option(
    "--sounds-alike", is_flag=True, help="They are another person, who sounds like one with a print."
)
@click.option("--yes", "-y", is_flag=True, help="They have agreed to a voice print, so do not ask.")
@settings_options
@json_option
def enrol(
    settings: Settings,
    name: str,
    files: tuple[Path, ...],
    everyday_speech: bool | None,
    sounds_alike: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Make a voice print from recordings of one person alone: their speech, their laughs, or both."""
    from laughline.audio.folders import with_folders_opened
    from laughline.cli.progress import each_file
    from laughline.device.checks.enrolment import Enrolment

    enrolment = Enrolment(settings.state_path, name)
    if not yes:
        click.confirm(_PRINT_QUESTION.format(name), abort=True, err=True)
    list(each_file(with_folders_opened(files), enrolment.hear_file))
    must_ask = everyday_speech is None and not yes
    answer = partial(_agrees, _SPEECH_QUESTION.format(name)) if must_ask else everyday_speech
    stored, other = enrolment.store(sounds_alike=sounds_alike, everyday_speech=answer, now=time.time())
    [entry] = [each for each in _entries(settings) if each["pseudonym"] == stored.pseudonym]
    if as_json:
        echo_json(entry)
        return
    heard = enrolment.heard
    click.echo(f"Heard {heard.speech_s:.0f} s of speech and {count(len(heard.laughs), 'laugh')}.")
    click.echo(_describe(entry))
    if other:
        click.echo(f"! This voice is much like {other.name}'s. A sound that fits both stays the room's.")
    if not stored.laugh:
        click.echo("Their laughs stay the room's until you enrol a recording of them laughing.")


@voice.command("list")
@settings_options
@json_option
def list_prints(settings: Settings, as_json: bool) -> None:
    """List who has a voice print. The print itself is never shown."""
    warn_if_no_state(settings)
    entries = _entries(settings)
    if as_json:
        echo_json(entries)
    else:
        click.echo("\n".join(map(_describe, entries)) or "Nobody has a voice print.")


@voice.command()
@click.argument("name")
@click.option("--everyday-speech-only", is_flag=True, help="Stop measuring their talk, and keep the print.")
@click.option("--yes", "-y", is_flag=True, expose_value=False, hidden=True)  # scripts add it by habit
@settings_options
def forget(settings: Settings, name: str, everyday_speech_only: bool) -> None:
    """Erase a person's voice print. Their statistics stay; `consent withdraw` erases those too."""
    if everyday_speech_only:
        voices.set_everyday_speech(settings.state_path, name, agreed=False, now=time.time())
        click.echo(f"The everyday speech of {name} is no longer measured.")
    else:
        voices.forget(settings.state_path, name, now=time.time())
        click.echo(f"Erased the voice print of {name}. From now on their laughs are the room's.")


def _agrees(question: str) -> bool:
    """Ask a question. No answer is a no, and leaves the first consent standing."""
    click.echo(f"{question} [y/N]: ", nl=False, err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _entries(settings: Settings) -> list[dict[str, Any]]:
    residents = voices.enrolled(settings.state_path)
    model = find_model("voice", settings.state_path) if residents else None
    return [_entry(person, stored, settings, model.id if model else "") for person, stored in residents]


def _entry(person: Person, stored: VoicePrint, settings: Settings, model_id: str) -> dict[str, Any]:
    days = consent_days(consents_of(settings.state_path, person.pseudonym), settings.zone)
    return {
        "pseudonym": person.pseudonym,
        "name": person.name,
        "consented": days.get("voice_print"),
        "speech_consented": days.get("everyday_speech"),
        "refreshed": str(local_day(stored.refreshed, settings.zone)),
        "knows": [kind for kind, vector in (("speech", stored.speech), ("laughs", stored.laugh)) if vector],
        "mismatched": stored.mismatched,
        "outdated": stored.model not in ("", model_id),
    }


def _describe(entry: dict[str, Any]) -> str:
    if not entry["knows"]:
        return f"{entry['pseudonym']}  {entry['name']}: agreed; their next guided check will make the print"
    speech = f"since {entry['speech_consented']}" if entry["speech_consented"] else "off"
    warning = ""
    if entry["mismatched"]:
        warning += "\n! It did not match their last guided check; enrol them again."
    if entry["outdated"]:
        warning += "\n! It was made with another voice model; enrol them again."
    return (
        f"{entry['pseudonym']}  {entry['name']}: a print of their {' and '.join(entry['knows'])} since "
        f"{entry['consented']}, refreshed {entry['refreshed']}; everyday speech {speech}{warning}"
    )
