"""`laughline train voice`."""

from importlib.util import find_spec
from pathlib import Path

import click

from laughline.data.errors import LaughlineError
from laughline_export.cli.distilling import default_data, effort_option
from laughline_export.cli.options import out_option, seed_option


@click.command("voice")
@click.argument("data", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--distil", is_flag=True, help="Rebuild the network too. It needs PyTorch and Resemblyzer.")
@effort_option
@out_option
@seed_option
def train_voice(data: Path | None, distil: bool, effort: float, out: Path, seed: int) -> None:
    """Build the model behind voice prints: set its thresholds, and measure it on people it never heard.

    DATA holds laughs/, bursts/, rooms/, home/ and italian/. The default is $LAUGHLINE_SHARED/data.
    """
    from laughline.models.card import MODEL_FILE
    from laughline.models.registry import SHIPPED
    from laughline_export.voiceprint import training

    if distil and not (find_spec("torch") and find_spec("resemblyzer")):
        raise LaughlineError("--distil needs PyTorch and Resemblyzer: see docs/voice-print.md")
    data = data or default_data()
    out.mkdir(parents=True, exist_ok=True)  # fail before the work, not after it
    if distil:
        network = training.distil_network(data, seed=seed, effort=effort)
    else:
        network = (SHIPPED / "voice" / MODEL_FILE).read_bytes()
    model = training.write_voice_model(data, network, out, seed=seed)
    click.echo(f"Wrote {model.id} to {out}.\n{model.card.evaluation['summary']}")
