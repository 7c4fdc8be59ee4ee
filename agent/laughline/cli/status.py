"""`laughline status`."""

from datetime import datetime

import click

from laughline.cli.state import warn_if_no_state
from laughline.data.records import MIN_EVENTS
from laughline.data.wording import length
from laughline.device.listener.status import Live, Status, StatusScores, read_status
from laughline.host.settings import Settings
from laughline.terminal.options import echo_json, json_option, settings_options


@click.command()
@click.option("--scores", is_flag=True, help="For a clinician: show the screening scores too.")
@json_option
@settings_options
def status(scores: bool, as_json: bool, settings: Settings) -> None:
    """Say whether the device is listening, muted, deaf or not running, and show its totals."""
    warn_if_no_state(settings)
    found = read_status(settings)
    if as_json:
        echo_json(found)
    else:
        click.echo(describe_status(found, settings, with_scores=scores))


def describe_status(status: Status, settings: Settings, *, with_scores: bool) -> str:
    listener, replayed = status.listener, status.replayed
    per_hour = status.laughs_per_hour
    rate = "not enough data for a rate" if per_hour is None else f"{per_hour:.2f} an hour"
    heard = f"{status.heard_laughs} laughs in {length(status.listening_seconds)} of listening; {rate}"
    rows = [("State", describe_state(listener, settings)), ("Heard", heard)]
    gaps = {reason: s for reason, s in status.coverage_seconds.items() if reason != "listening" and s >= 1}
    if gaps:
        unheard = [f"{length(seconds)} {why.replace('_', ' ')}" for why, seconds in gaps.items()]
        rows.append(("Not heard", ", ".join(unheard)))
    if replayed.files:
        rows.append(("Replayed", f"{replayed.laughs} laughs in {length(replayed.seconds)} of audio files"))
    rows += [("Score", describe_scores(scores)) for scores in status.scores if with_scores]
    if status.no_score_reason:
        rows.append(("Score", f"none. {status.no_score_reason}"))
    if not listener.clock_trusted and status.state != "not_running":
        rows.append(("Clock", "not synchronised: hours are marked, and time spent switched off is unknown"))
    rows += [("Problem", problem) for problem in status.problems]
    return "\n".join(f"{label:10} {text}" for label, text in rows)


def describe_state(listener: Live, settings: Settings) -> str:
    if listener.mute is not None:
        until = "until `laughline unmute`"
        if listener.mute.seconds is not None and not listener.clock_trusted:
            until = f"for {length(listener.mute.seconds)}; with the clock unset, a restart begins that again"
        elif listener.mute.until is not None:
            until = f"until {datetime.fromtimestamp(listener.mute.until, settings.zone):%Y-%m-%d %H:%M}"
        return f"not running, and muted {until}" if listener.state == "not_running" else f"muted {until}"
    if listener.state == "listening":
        return f"listening to {listener.microphone!r}"
    if listener.state == "muted":
        return "closed for quiet hours" if listener.reason == "quiet_hours" else "closed until a check begins"
    return f"deaf: {listener.detail}" if listener.state == "deaf" else listener.state.replace("_", " ")


def describe_scores(scores: StatusScores) -> str:
    value = f"not enough data (it takes {MIN_EVENTS} laughs)"
    if scores.interval is not None:
        value = f"{scores.mean:.2f} (95% interval {scores.interval[0]:.2f} to {scores.interval[1]:.2f})"
    source = "replayed files" if scores.source == "replay" else repr(scores.microphone)
    return " ".join([f"{value}, n = {scores.n}, from {source}, by {scores.model}.", *scores.warnings])
