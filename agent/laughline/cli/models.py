"""`laughline models`: which models score, and on what evidence."""

from pathlib import Path
from typing import Any

import click
import msgspec

from laughline.cli.state import warn_if_no_state
from laughline.data.errors import ModelError
from laughline.data.sounds import SOUND_KINDS
from laughline.device.store.models import remove_model, switch_model
from laughline.host.settings import Settings
from laughline.models.card import KINDS, Kind
from laughline.models.registry import SHIPPED, find_model, named_model
from laughline.screening.screener import verify_any_kind
from laughline.terminal.cards import describe_evaluation, describe_model
from laughline.terminal.options import PATH, echo_json, json_option, settings_options

_ABSENT: dict[Kind, str] = {
    "detector": "The detector is missing from this installation; install Laughline again.",
    "voice": "The voice model is missing from this installation; install Laughline again.",
    **{kind.name: kind.no_model_advice for kind in SOUND_KINDS.values()},
    "combined": "No combined model is installed, so the scores of different tasks are shown side by side.",
}


@click.group()
def models() -> None:
    """List, show and install models."""


@models.command("list")
@settings_options
@json_option
def list_models(settings: Settings, as_json: bool) -> None:
    """Say which model of each kind is in use."""
    warn_if_no_state(settings)
    entries = [_entry(kind, settings.state_path) for kind in KINDS]
    if as_json:
        echo_json(entries)
        return
    for entry in entries:
        if entry["id"] is None:
            lines = [entry["reason"]]
        else:
            lines = [
                f"{entry['name']} ({entry['source']}, {entry['id']})",
                describe_evaluation(entry["evaluation"]),
            ]
            lines += [f"! {warning}" for warning in entry["warnings"]]
        click.echo(f"{entry['kind']:<10}" + f"\n{'':<10}".join(lines))


@models.command()
@click.argument("which", metavar="KIND|DIR")
@settings_options
@json_option
def show(settings: Settings, which: str, as_json: bool) -> None:
    """Show the card of the model of a kind that `models list` names, or of a model's folder."""
    kind = which.lower()
    model = find_model(kind, settings.state_path) if kind in KINDS else named_model(Path(which))
    if model is None:
        raise ModelError(_ABSENT[kind])
    if as_json:
        echo_json({"id": model.id, "warnings": model.card.warnings, **msgspec.to_builtins(model.card)})
    else:
        click.echo(describe_model(model))


@models.command("install")
@click.argument("directory", type=PATH, metavar="DIR")
@settings_options
@json_option
def install_model(settings: Settings, directory: Path, as_json: bool) -> None:
    """Verify a model and switch to it. A running listener follows; a refused model changes nothing."""
    model = switch_model(directory, settings.state_path, verify_any_kind)
    if as_json:
        echo_json(_entry(model.card.kind, settings.state_path))
    else:
        click.echo(f"Installed.\n\n{describe_model(model)}")


@models.command()
@click.argument("kind", type=click.Choice(KINDS, case_sensitive=False))
@settings_options
@json_option
def remove(settings: Settings, kind: Kind, as_json: bool) -> None:
    """Remove an installed model, and go back to the shipped one if there is one."""
    if not remove_model(kind, settings.state_path):
        raise ModelError(f"no {kind} model was installed in {settings.state_path}")
    if as_json:
        echo_json(_entry(kind, settings.state_path))
    else:
        click.echo(f"Removed the installed {kind} model.")


def _entry(kind: Kind, state_dir: Path) -> dict[str, Any]:
    try:
        model = find_model(kind, state_dir)
        if model is None:
            return {"kind": kind, "id": None, "reason": _ABSENT[kind]}
        verify_any_kind(model)
    except ModelError as error:
        return {"kind": kind, "id": None, "reason": f"Cannot be used: {error}"}
    return {
        "kind": kind,
        "id": model.id,
        "name": model.card.name,
        "source": "shipped" if model.directory.parent == SHIPPED else "installed",
        "labels": model.card.labels,
        "standing": model.card.standing,
        "evaluation": model.evidence.evaluation,
        "warnings": model.card.warnings,
    }
